// The arguments of the kernels in this folder: see lib/params.h.

// Slices of k start on multiples of this, which no mainloop's tile straddles.
enum { DEPTH_GRAIN = 64 };

// Which input of gemm_cpu is C itself.
enum { NONE_IN_PLACE, A_IN_PLACE, B_IN_PLACE };
// What gemm_small must make of its inputs. For the last two it adds the transposed product too.
enum { PLAIN_INPUTS, STRUCTURED_A, STRUCTURED_B, RANK_2K, HERMITIAN_RANK_2K };

// What a work-item loads of the slices before it waits: see slices.cl.
enum { JOINED_BYTES_AT_ONCE = 128 };

// The fields are those of column_groups in src/blas/gemm.h.
typedef struct groups_params {
  pointer_params counts;
  cl_long first, count, first_col;
} groups_params;

// For every mainloop.
typedef struct gemm_params {
  view_params a, b, c; // B is transposed
  alpha_beta_params scalars;
  fusion_params fusion;
  pointer_params predicate;
  groups_params column_groups;
  cl_long m, n, k, slice_depth, slices, joins_slices;
  cl_long tiles_down, tiles_across, band_tiles;

  pointer_params work; // scratch, an item for each group
  // Of a mainloop whose groups each take tile after tile.
  cl_long tiles, groups, batch;
  cl_long input_kind;  // of gemm_small
  cl_long maps_output; // of gemm_hopper: whether the copy engine can write C
  // Of gemm_cpu. The last two are offsets into a group's scratch.
  cl_long in_place, tile_m, tile_n, b_panels, partial_sums;
  // Of weights_direct. B has `sources` columns if there are indices; else that is negative.
  pointer_params indices;
  cl_long sources;
} gemm_params;

typedef struct join_params {
  view_params slices, c;
  alpha_beta_params scalars;
  fusion_params fusion;
  pointer_params predicate;
  groups_params column_groups;
  cl_long m, n, slice_count, groups_an_item;
} join_params;

// A line is a row of A or a column of B.
typedef struct pack_params {
  view_params from, packed, notes;
  cl_long lines, k, chunks; // the last are of 16 bytes, in one packed line
  cl_long groups_down, groups_along, chunks_a_group;
} pack_params;

typedef struct split_check_params {
  view_params a_notes, b_notes;
  pointer_params predicates;
  cl_long a_lines, a_items, b_lines, b_items, k;
} split_check_params;

// One input of gemm_align, with contiguous columns. It has no groups if it needs no copy.
enum { ALIGNED_COLUMNS = 8 };
typedef struct align_input_params {
  pointer_params from, to;
  cl_long from_ld, to_ld, rows, copy_rows, cols, groups, groups_down, groups_across,
      log2_items_down;
} align_input_params;

typedef struct align_params {
  align_input_params a, b;
} align_params;
