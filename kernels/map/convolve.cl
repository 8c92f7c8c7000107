// The convolution that needs no scratch: a work-item sums one element of the result.

KERNEL(convolve, convolve_params) {
  MASK_TRAPS;
  const axis y = open_axis(params.y), x = open_axis(params.x);
  const index_t channels = (index_t)params.channels, filter_count = (index_t)params.filter_count;
  const index_t at = GROUP_INDEX * GROUP_SIZE + LOCAL_INDEX, places = y.places * x.places;
  if (at >= (index_t)params.elements) return;
  const index_t place = at % places, filter = at / places % filter_count,
                item = at / places / filter_count;
  const view image = OPEN_VIEW(image, A_TYPE, item), filters = OPEN_VIEW(filters, B_TYPE, 0);

  sum_t sum = 0, total = 0;
  for (index_t channel = 0, tap = 0; channel < channels; channel++)
    for (index_t tap_y = 0; tap_y < y.taps; tap_y++)
      for (index_t tap_x = 0; tap_x < x.taps; tap_x++, tap++) {
        const number pixel = pixel_at(image, y, x, channel, pixel_of(y, place / x.places, tap_y),
                                      pixel_of(x, place % x.places, tap_x));
        sum = add_product(pixel, plain_element(filters, tap, filter), sum);
        if (tap % TERMS_A_CARRY == TERMS_A_CARRY - 1) carry(&total, &sum);
      }
  const fusion fused = OPEN_FUSION(item);
  const number product = product_term(fused, place, filter, from_real(1), total + sum);
  store_number(OUTPUT_TYPE, OPEN_POINTER(result, OUTPUT_TYPE, 0), at,
               with_bias_and_activation(fused, place, filter, product));
}
