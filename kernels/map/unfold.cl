// columns(place, tap) = the pixel under that tap, for a range of places. A group takes RUN places
// for each work-item, and TAPS taps.

#define TAPS 8

// Fills elements `at` to `end` of the columns from neighbouring places along one row.
INLINE void unfold_row(view image, view columns, axis y, axis x, index_t channel, index_t row,
                       index_t col, index_t at, index_t end) {
  const bool row_within = is_within(y, row);
  while (at < end) {
    const bool within = row_within && x.stride == 1 && col >= 0 && col + LANE_NUMBERS <= x.size;
    if (at + LANE_NUMBERS <= end && (within || !row_within)) {
      const index_t from = (channel * y.size + row) * x.size + col;
      store_lanes(X_TYPE, columns.base, at,
                  within
                      ? conjugate_lanes_if(image.conjugated, load_lanes(X_TYPE, image.base, from))
                      : (lanes)0);
      at += LANE_NUMBERS, col += LANE_NUMBERS;
    } else {
      store_number(X_TYPE, columns.base, at, pixel_at(image, y, x, channel, row, col));
      at++, col += x.stride;
    }
  }
}

KERNEL(unfold, unfold_params) {
  MASK_TRAPS;
  const axis y = open_axis(params.y), x = open_axis(params.x);
  const index_t first_place = (index_t)params.first_place, places = (index_t)params.places,
                taps = (index_t)params.taps;
  const index_t groups_down = (index_t)params.groups_down,
                groups_across = (index_t)params.groups_across;
  const index_t patch = GROUP_INDEX / groups_down, item = patch / groups_across;
  const index_t top = ((GROUP_INDEX - patch * groups_down) * GROUP_SIZE + LOCAL_INDEX) * RUN;
  const index_t left = (patch - item * groups_across) * TAPS;
  if (top >= places) return;
  const view image = OPEN_VIEW(image, X_TYPE, item), columns = OPEN_VIEW(columns, X_TYPE, item);
  const index_t place_y = (first_place + top) / x.places,
                place_x = first_place + top - place_y * x.places;
  index_t channel = left / x.taps / y.taps, tap_y = left / x.taps % y.taps, tap_x = left % x.taps;

#if RUN == 1
  number taken[TAPS];
  UNROLL
#endif
  for (int t = 0; t < TAPS; t++) {
#if RUN == 1
    taken[t] = pixel_at(image, y, x, channel, left + t < taps ? pixel_of(y, place_y, tap_y) : -1,
                        pixel_of(x, place_x, tap_x));
#else
    const index_t start = plain_address(columns, top, left + t),
                  end = start + min((index_t)RUN, places - top);
    for (index_t at = start, down = place_y, along = place_x; at < end && left + t < taps; down++) {
      const index_t row_end = min(end, at + x.places - along);
      unfold_row(image, columns, y, x, channel, pixel_of(y, down, tap_y), pixel_of(x, along, tap_x),
                 at, row_end);
      at = row_end, along = 0;
    }
#endif
    if (++tap_x == x.taps) tap_x = 0, tap_y++;
    if (tap_y == y.taps) tap_y = 0, channel++;
  }
#if RUN == 1
  UNROLL
  for (int t = 0; t < TAPS; t++)
    if (left + t < taps)
      store_number(X_TYPE, columns.base, plain_address(columns, top, left + t), taken[t]);
#endif
}
