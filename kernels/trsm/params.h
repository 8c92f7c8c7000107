// The arguments of the kernels in this folder: see lib/params.h.

typedef struct triangle_params {
  view_params a, b;
  view_params source; // of trmm_repair
  number_params alpha;
  cl_long order, cols, groups_an_item, cols_a_group;
  cl_long block_rows; // that a group of trmm_direct or trmm_repair takes
} triangle_params;
