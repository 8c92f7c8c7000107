// The arguments of the kernels in this folder: see lib/params.h.

// A panel is a few columns of a matrix, from their place on the diagonal down.
typedef struct panel_params {
  view_params a;
  view_params factors; // the panel's pivots, or its tau
  pointer_params info, board;
  cl_long rows, cols, batch, groups_an_item;
  cl_long first;  // its first column within the matrix
  cl_long blocks; // if not 0, potrf takes this many diagonal blocks of each item, and no other row
} panel_params;

// What a group can post on the board in one round, in words of 32 bits.
enum { BOARD_KEY_WORDS = 4, BOARD_ROW_WORDS = 256 };

// A pipeline's board has a margin before each column, and keeps them aligned. These count elements.
#define PIPELINE_MARGIN 32
#define PIPELINE_PITCH(rows)                                                                       \
  (((rows) + 2 * PIPELINE_MARGIN - 1) / PIPELINE_MARGIN * PIPELINE_MARGIN)

typedef struct laswp_params {
  view_params a, pivots;
  pointer_params info;
  cl_long rows, cols, first, count, skip_from, skipped;
  cl_long batch, workers_an_item, cols_a_worker;
  cl_int is_backward, has_info, is_staircase;
} laswp_params;

typedef struct reflect_params {
  view_params a, tau, c;
  cl_long rows, count, is_adjoint;
} reflect_params;

// How a norm merges magnitudes.
enum { MERGE_MAX, MERGE_SUM, MERGE_SQUARES };

typedef struct norm_params {
  view_params a, result;
  cl_long rows, cols, result_rows, result_cols;
  cl_int down, across; // the merge within a column, and that of the columns' results
} norm_params;

// The scalars with which a driver steers its later steps: see lapack/outcome.cl.
enum { SUCCEEDED, FAILED, A_NORM, B_NORM, A_SCALE, B_SCALE, B_UNSCALE, X_UNSCALE, OUTCOME_SCALARS };

typedef struct outcome_params {
  view_params a;
  pointer_params info, scalars;
  cl_long order;
  cl_int checks_diagonal, has_norms;
} outcome_params;
