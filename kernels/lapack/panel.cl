// What the panel kernels share.

// A group of one work-item needs no barrier.
#if GROUP_SIZE > 1
#define GROUP_BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define GROUP_BARRIER
#endif

// With BY_COLUMNS, the compiler knows that columns are contiguous.
INLINE view with_known_stride(view a) {
  if (BY_COLUMNS) a.row_stride = 1;
  return a;
}

#define OPEN_PANEL(item) with_known_stride(OPEN_VIEW(a, NUMBER_TYPE, item))

INLINE number get(view a, index_t row, index_t col) {
  return load_number(NUMBER_TYPE, a.base, plain_address(a, row, col));
}

INLINE void put(view a, index_t row, index_t col, number x) {
  store_number(NUMBER_TYPE, a.base, plain_address(a, row, col), x);
}

// `failure` counts the panel's columns from 1, and is 0 if there was none. The first one stays.
#define REPORT(item, failure)                                                                      \
  report((global int *)OPEN_POINTER(info, I32, item), (int)params.first, failure)

INLINE void report(global int *info, int first, int failure) {
  if (first == 0)
    *info = failure;
  else if (failure && *info == 0)
    *info = first + failure;
}

// A real quotient is rounded correctly, so that rows which are multiples of others cancel.
INLINE number divide_closely(number x, number by) {
#if NUMBER_TYPE == F32
  return quotient(x, by);
#else
  return divide(x, by);
#endif
}
