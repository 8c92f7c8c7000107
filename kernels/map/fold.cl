// Adds to each pixel the elements of the columns that unfolding takes from it. Gathering them needs
// no atomics, and rounds once.

KERNEL(fold, unfold_params) {
  MASK_TRAPS;
  const axis y = open_axis(params.y), x = open_axis(params.x);
  const view columns = OPEN_VIEW(columns, X_TYPE, 0), image = OPEN_VIEW(image, X_TYPE, 0);
  const index_t first = (GROUP_INDEX * GROUP_SIZE + LOCAL_INDEX) * RUN;
  index_t channel = first / x.size / y.size, row = first / x.size % y.size, col = first % x.size;

  for (index_t at = first; at < min(first + RUN, (index_t)params.pixels); at++) {
    long_sum sum = start_sum(load_number(X_TYPE, image.base, at));
    for (index_t tap_y = 0; tap_y < y.taps; tap_y++) {
      const index_t place_y = place_of(y, row, tap_y);
      for (index_t tap_x = 0; tap_x < x.taps && place_y >= 0; tap_x++) {
        const index_t place_x = place_of(x, col, tap_x);
        const index_t tap = (channel * y.taps + tap_y) * x.taps + tap_x;
        if (place_x >= 0) add_term(&sum, plain_element(columns, place_y * x.places + place_x, tap));
      }
    }
    store_number(X_TYPE, image.base, at, sum_value(sum));
    if (++col == x.size) col = 0, row++;
    if (row == y.size) row = 0, channel++;
  }
}
