#include "plan/map/launch.h"

const family ab_map_family = {"map",
                              {&ab_map_tiles, &ab_map_squares, &ab_map_patches, &ab_map_lines}};
