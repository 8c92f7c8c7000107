// gemm_words converts each input to a packed format, whose lines (A's rows, B's columns) lie along
// k:
//
//   PACKED_I8     bytes, padded to a multiple of 16
//   PACKED_TF32   floats, rounded to 11 bits
//   PACKED_SPLIT  scaled floats as two halves each: 16 leading parts, then their 16 remainders
//
// A matrix unit takes 32 bytes of each line whatever their format, so the 16-bit mainloops serve
// with only another instruction.
//
// Not every input can be split, and the host must not wait to find out. So both the split product
// and the plain one are enqueued, and kernels/gemm/split_check.cl lets one of them run.
#include "plan/gemm/align.h"
#include "plan/gemm/blocks.h"

enum { GROUP, LINES };
enum { CHUNK_BYTES = 16, MOST_CHUNKS_AN_ITEM = 8, ITEMS_A_UNIT = 2048, LINE_GRAIN_BYTES = 128 };
enum { NOTES = 3 }; // on a split line: its scale, and its counts of tiny and of small elements
// Short of these, packing floats costs more than it saves. They are estimates. A shallow plain sum
// is also more accurate than a split one.
enum { LEAST_SIDE = 512, LEAST_DEPTH = 256 };
static const int64_t LEAST_WORK = (int64_t)1 << 31;

anyblas_type ab_packed_format(const planner *p, const gemm_problem *g) {
  if (g->a.type == ANYBLAS_I8) return PACKED_I8;
  if (real_type(gemm_input_type(g)) != ANYBLAS_F32 || g->predicate.type || is_listed(&g->a) ||
      is_grouped(g))
    return 0;
  if (p->setting.math == MATH_TF32) return PACKED_TF32;
  // The split format brings scales of its own.
  return p->setting.math == MATH_SPLIT && !has_scales(&g->fusion) ? PACKED_SPLIT : 0;
}

static int parts_of(anyblas_type type) { return is_complex(type) ? 2 : 1; }

static bool suits(const planner *p, const problem *whole) {
  const gemm_problem *g = &whole->gemm;
  const device_facts *device = p->setting.device;
  const anyblas_type format = ab_packed_format(p, g);
  if (format == PACKED_I8)
    return !device->is_cpu && !device->slow_local_memory && !ab_is_small_gemm(p, whole);
  const int parts = parts_of(g->a.type);
  return format && ab_has_tensor_cores(p, ANYBLAS_F16) &&
         min64(g->c.rows, g->c.cols) >= LEAST_SIDE && g->a.cols >= LEAST_DEPTH &&
         ab_gemm_work(g) >= LEAST_WORK / parts / parts;
}

static bool suggest(const planner *p, const problem *whole, int rank, int values[]) {
  (void)p;
  values[GROUP] = 512 >> rank;
  values[LINES] = (int)min64(whole->gemm.a.type == ANYBLAS_I8 ? 32 : 16, values[GROUP]);
  return values[GROUP] > 0;
}

// ---- One input. Here its lines are columns, so A comes transposed.

typedef struct packing {
  anyblas_type format;
  bool doubles_lines; // a complex A
  int64_t lines, items;
  int64_t depth, pitch; // of a line, in elements of the format
} packing;

static packing packing_of(anyblas_type format, const view *v, bool is_a, int64_t lines, int64_t k,
                          int64_t batch) {
  const bool doubles = is_a && is_complex(v->type);
  const int64_t grain = format == PACKED_SPLIT ? 4 * CHUNK_BYTES : CHUNK_BYTES;
  const int64_t bytes = round_up(k * parts_of(v->type) * type_size(format), grain);
  return (packing){format,
                   doubles,
                   doubles ? 2 * lines : lines,
                   v->batch_stride ? batch : 1,
                   bytes / type_size(format),
                   round_up(bytes, LINE_GRAIN_BYTES) / type_size(format)};
}

static bool is_packed_already(const planner *p, const view *v) {
  return v->type == ANYBLAS_I8 && v->rows % CHUNK_BYTES == 0 &&
         ab_columns_aligned(p, v, CHUNK_BYTES);
}

static int64_t bytes_to_pack(const planner *p, const view *v, packing as) {
  if (is_packed_already(p, v)) return 0;
  return ab_scratch_needed(as.format, as.pitch, as.lines, as.items) +
         (as.format == PACKED_SPLIT ? ab_scratch_needed(ANYBLAS_F32, as.lines, NOTES, as.items)
                                    : 0);
}

typedef struct packed {
  view lines, notes; // the notes on a split input have a row for each line
  int64_t items;
  alignment pending; // of bytes that lie along k already
} packed;

static const char *pack(planner *p, const view *v, packing as, const int values[], packed *to) {
  static const kernel_files files = {"gemm_pack",
                                     {"gemm/params.h", "gemm/sums.cl", "gemm/pack.cl"}};
  *to = (packed){.items = as.items};
  if (is_packed_already(p, v)) {
    to->lines = ab_columns_as(*v, PACKED_I8);
    return NULL;
  }
  TRY_PLAN(ab_take_scratch(p, as.format, as.pitch, as.lines, as.items, &to->lines));
  to->lines.rows = as.depth;
  if (as.format == PACKED_I8 && ab_can_align(p, v)) {
    to->pending = (alignment){*v, to->lines, as.items};
    return NULL;
  }
  const bool splits = as.format == PACKED_SPLIT, along_k = v->row_stride == 1;
  if (splits) TRY_PLAN(ab_take_scratch(p, ANYBLAS_F32, as.lines, NOTES, as.items, &to->notes));
  if (splits && 12L * values[GROUP] > p->setting.device->local_bytes)
    return "its groups exceed local memory";

  // A line is split by one group, which must first find its largest element.
  const int64_t chunks = as.depth * type_size(as.format) / CHUNK_BYTES / (splits ? 2 : 1);
  const int64_t down = ceil_div(as.lines, values[LINES]), sharers = values[GROUP] / values[LINES];
  const int64_t items_at_once = ITEMS_A_UNIT * (int64_t)p->setting.device->compute_units;
  const int64_t each =
      clamp64(chunks * as.lines * as.items / items_at_once, 1, MOST_CHUNKS_AN_ITEM);
  const int64_t span = splits ? chunks : sharers * each, along = ceil_div(chunks, span);
  step_draft *s = ab_begin_step(p, &files, down * along * as.items, values[GROUP]);
  ab_define_parameters(s);
  ab_define_product_types(s, v->type, as.format, ANYBLAS_F32);
  ab_define(s, "doubles_lines", as.doubles_lines);
  ab_define(s, "along_k", along_k);
  ab_define(s, "whole_packets",
            as.format != PACKED_I8 && ab_columns_aligned(p, v, longest_packet(v->type)));
  s->cycles = cycles_to_stream(as.format, 3 * (double)(as.depth * as.lines * as.items));
  const view by_lines = ab_transposed(*v), in_pairs = ab_columns_as(to->lines, RAW16);
  const pack_params params = {.from = ab_input(s, "from", &by_lines),
                              .packed = ab_output(s, "packed", &in_pairs),
                              .notes = ab_output(s, "notes", splits ? &to->notes : &in_pairs),
                              .lines = as.lines,
                              .k = v->rows,
                              .chunks = chunks,
                              .groups_down = down,
                              .groups_along = along,
                              .chunks_a_group = span};
  return ab_end_step(p, s, &params, sizeof params);
}

// ---- One block

static block_bytes measure(const planner *p, const gemm_problem *g, block b) {
  const anyblas_type format = ab_packed_format(p, g);
  const view a = ab_transposed(g->a);
  return (block_bytes){bytes_to_pack(p, &a, packing_of(format, &a, true, b.m, b.k, b.batch)),
                       bytes_to_pack(p, &g->b, packing_of(format, &g->b, false, b.n, b.k, b.batch)),
                       is_complex(a.type) ? ab_scratch_needed(a.type, b.m, b.n, b.batch) : 0};
}

// `predicates` gets that of the split product, then that of the plain one.
static const char *check_split(planner *p, const packed *a, const packed *b, int group,
                               view *predicates) {
  static const kernel_files files = {"gemm_split_check", {"gemm/params.h", "gemm/split_check.cl"}};
  if (16L * group > p->setting.device->local_bytes) return "its groups exceed local memory";
  TRY_PLAN(ab_take_scratch(p, ANYBLAS_F32, 2, 1, 1, predicates));
  step_draft *s = ab_begin_step(p, &files, 1, group);
  ab_define_arithmetic(s, ANYBLAS_F32);
  const split_check_params params = {.a_notes = ab_input(s, "a_notes", &a->notes),
                                     .b_notes = ab_input(s, "b_notes", &b->notes),
                                     .predicates =
                                         ab_output_pointer(s, "predicates", pointer_to(predicates)),
                                     .a_lines = a->notes.rows,
                                     .a_items = a->items,
                                     .b_lines = b->notes.rows,
                                     .b_items = b->items,
                                     .k = a->lines.rows};
  ab_note_index(s, max64(a->notes.rows * a->items, b->notes.rows * b->items));
  return ab_end_step(p, s, &params, sizeof params);
}

// The real product has two rows for each of C's, so it is made aside, and then read as complex.
static const char *multiply_complex(planner *p, const gemm_problem *g, gemm_problem real) {
  view sums;
  TRY_PLAN(ab_take_scratch(p, g->c.type, g->c.rows, g->c.cols, g->batch, &sums));
  real.alpha = ONE;
  real.beta = ZERO;
  real.c = ab_columns_as(sums, ANYBLAS_F32);
  TRY_PLAN(ab_plan(p, ab_fused_gemm_problem(&real)));
  gemm_problem predicated = *g;
  predicated.predicate = real.predicate;
  return ab_join_slices(p, &predicated, &sums, 1);
}

static const char *multiply(planner *p, const gemm_problem *g, const void *context) {
  const int *values = context;
  const anyblas_type format = ab_packed_format(p, g);
  const view a_lines = ab_transposed(g->a);
  const int64_t k = g->a.cols;
  packed a, b;
  TRY_PLAN(
      pack(p, &a_lines, packing_of(format, &a_lines, true, g->c.rows, k, g->batch), values, &a));
  TRY_PLAN(pack(p, &g->b, packing_of(format, &g->b, false, g->c.cols, k, g->batch), values, &b));
  TRY_PLAN(ab_align_inputs(p, &a.pending, &b.pending));
  gemm_problem on_packed = *g;
  on_packed.a = ab_transposed(a.lines);
  on_packed.b = b.lines;

  if (format == PACKED_SPLIT) {
    view predicates;
    TRY_PLAN(check_split(p, &a, &b, values[GROUP], &predicates));
    on_packed.predicate = pointer_to(&predicates);
    on_packed.fusion.vectors[ROW_SCALE] = pointer_to(&a.notes);
    on_packed.fusion.vectors[COL_SCALE] = pointer_to(&b.notes);
    gemm_problem plain = *g;
    plain.predicate = on_packed.predicate;
    plain.predicate.offset++;
    TRY_PLAN(ab_plan(p, ab_fused_gemm_problem(&plain)));
  }
  return is_complex(g->a.type) ? multiply_complex(p, g, on_packed)
                               : ab_plan(p, ab_fused_gemm_problem(&on_packed));
}

static const char *plan(planner *p, const problem *whole, const int values[]) {
  const gemm_problem *g = &whole->gemm;
  if (!ab_packed_format(p, g)) return "it takes i8, or f32 and c32 in another math mode than plain";
  if (!are_streamable(g)) return "an input must be packed first";
  if (values[LINES] > values[GROUP]) return "it has more lines than work-items";
  return ab_plan_in_blocks(
      p, g, &(block_recipe){measure, multiply, values, ab_room_for_blocks(p), .most_aspect = 0.5});
}

const solver ab_gemm_words = {
    .name = "gemm_words",
    .parameters = {{"group", 1, 1024, POWER_OF_TWO}, {"lines", 1, 128, POWER_OF_TWO}},
    .suits = suits,
    .suggest = suggest,
    .plan = plan,
    .is_exclusive = true};
