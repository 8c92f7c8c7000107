// The arguments of the kernels in this folder: see lib/params.h.

typedef struct map_params {
  view_params y, x, u, v, w; // as many as the operation takes
  alpha_beta_params scalars;
  cl_long rows, cols;
  cl_long patches_down, patches_across, patch_rows, patch_cols;
  cl_int as_scal, full_product;                 // see `job` in operations.cl
  cl_int is_contiguous;                         // of map_lines: whether vectors can be loaded whole
  cl_int log2_items_down, steps_across, unused; // of map_patches
} map_params;

typedef struct givens_params {
  pointer_params a, b, c, s;
} givens_params;

typedef struct modified_givens_params {
  view_params d1, d2, x1, y1, param;
} modified_givens_params;

// The fields are those of `axis` in src/blas/window.h.
typedef struct axis_params {
  cl_long size, taps, places, origin, stride, dilation;
} axis_params;

// For unfolding, and for folding.
typedef struct unfold_params {
  view_params image, columns;
  axis_params y, x;
  cl_long pixels, first_place, places, taps, groups_down, groups_across;
} unfold_params;

typedef struct convolve_params {
  view_params image, filters;
  pointer_params result;
  fusion_params fusion;
  axis_params y, x;
  cl_long channels, filter_count, elements;
} convolve_params;
