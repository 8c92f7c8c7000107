// The arguments of the kernel in this folder: see lib/params.h.

// The bits of `option`.
enum { BY_MAGNITUDE = 1, SMALLEST = 2, ONE_BASED = 4, LONG_INDEX = 8 };

typedef struct reduce_params {
  view_params x, y, result;
  pointer_params partials;
  number_params addend;
  cl_long length, stretch;
  cl_int partial_count, writes_partials, reads_partials;
  cl_int is_contiguous, option, result_type;
} reduce_params;
