// The arguments of the kernels in this folder: see lib/params.h.

typedef struct trsv_params {
  view_params a, x;
  pointer_params board; // of trsv_relay
  cl_long order, rows_a_group;
  cl_long by_rows; // whether A's rows are contiguous
} trsv_params;
