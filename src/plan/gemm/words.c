// Products of types that the mainloops do not know. kernels/gemm/words.cl packs each input into
// words that lie along k, and a mainloop takes those as it takes f16, with another instruction:
//
//   i8     four elements a word
//   tf32   a float, rounded to 11 bits
//   split  a scaled float as two halves: 16 leading parts, then their 16 remainders
//
// Not every input can be split, and the host must not wait to find out. So both the split product
// and the plain one are enqueued, and kernels/gemm/verdict.cl lets one of them run.
#include "plan/gemm/blocks.h"

enum { GROUP, LINES };
enum { CHUNK_BYTES = 16, CHUNKS_AN_ITEM = 8, LINE_GRAIN_BYTES = 128 };
enum { NOTES = 3 }; // on a split line: its scale, and its counts of tiny and of small elements
// Short of these, packing floats costs more than it saves. They are estimates. A shallow plain sum
// is also more accurate than a split one.
enum { LEAST_SIDE = 512, LEAST_DEPTH = 256 };
static const int64_t LEAST_WORK = (int64_t)1 << 31;

word_format ab_word_format(const planner *p, const gemm_problem *g) {
  if (g->a.type == ANYBLAS_I8) return WORDS_I8;
  if (real_type(g->a.type) != ANYBLAS_F32 || g->gate.type || g->has_table) return NO_WORDS;
  // Split words bring scales of their own.
  return p->setting.float_words == WORDS_SPLIT && has_scales(&g->fusion) ? NO_WORDS
                                                                         : p->setting.float_words;
}

static int parts_of(anyblas_type type) { return is_complex(type) ? 2 : 1; }

static bool suits(const planner *p, const problem *whole) {
  const gemm_problem *g = &whole->gemm;
  const device_facts *device = p->setting.device;
  const word_format format = ab_word_format(p, g);
  if (format == WORDS_I8) return !device->is_cpu && !device->slow_local_memory;
  const int parts = parts_of(g->a.type);
  return format && ab_has_matrix_unit(p, ANYBLAS_F16) &&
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
  word_format format;
  bool doubles_lines; // a complex A
  int64_t lines, items;
  int64_t halves; // in a line of words
  int64_t pitch;
} packing;

static packing packing_of(word_format format, const view *v, bool is_a, int64_t lines, int64_t k,
                          int64_t batch) {
  const bool doubles = is_a && is_complex(v->type);
  const int64_t grain = format == WORDS_SPLIT ? 4 * CHUNK_BYTES : CHUNK_BYTES;
  const int64_t bytes = round_up(k * type_size(v->type), grain);
  return (packing){format,
                   doubles,
                   doubles ? 2 * lines : lines,
                   v->batch_stride ? batch : 1,
                   bytes / 2,
                   round_up(bytes, LINE_GRAIN_BYTES) / 2};
}

static bool holds_words(const planner *p, const view *v) {
  return v->type == ANYBLAS_I8 && v->rows % CHUNK_BYTES == 0 &&
         ab_columns_aligned(p, v, CHUNK_BYTES);
}

static int64_t bytes_to_pack(const planner *p, const view *v, packing as) {
  if (holds_words(p, v)) return 0;
  return ab_scratch_needed(ANYBLAS_F16, as.pitch, as.lines, as.items) +
         (as.format == WORDS_SPLIT ? ab_scratch_needed(ANYBLAS_F32, as.lines, NOTES, as.items) : 0);
}

typedef struct packed {
  view words, notes; // the notes of split words have a row for each line
  int64_t items;
} packed;

static const char *pack(planner *p, const view *v, packing as, const int values[], packed *to) {
  static const kernel_files files = {
      "gemm_words", {"lib/number.cl", "lib/view.cl", "gemm/sums.cl", "gemm/words.cl"}};
  *to = (packed){.items = as.items};
  if (holds_words(p, v)) {
    to->words = ab_columns_as(*v, ANYBLAS_F16);
    return NULL;
  }
  TRY_PLAN(ab_take_scratch(p, ANYBLAS_F16, as.pitch, as.lines, as.items, &to->words));
  to->words.rows = as.halves;
  const bool splits = as.format == WORDS_SPLIT, along_k = v->row_stride == 1;
  if (splits) TRY_PLAN(ab_take_scratch(p, ANYBLAS_F32, as.lines, NOTES, as.items, &to->notes));
  if (splits && 12L * values[GROUP] > p->setting.device->local_bytes)
    return "its groups exceed local memory";

  // A line is split by one group, which must first find its largest element.
  const int64_t chunks = as.halves * 2 / CHUNK_BYTES / (splits ? 2 : 1);
  const int64_t span = splits ? chunks : (int64_t)values[GROUP] / values[LINES] * CHUNKS_AN_ITEM;
  const int64_t down = ceil_div(as.lines, values[LINES]), along = ceil_div(chunks, span);
  step *s = ab_begin_step(p, &files, down * along * as.items, values[GROUP]);
  ab_define_parameters(s);
  ab_define_product_types(s, v->type, ANYBLAS_F16);
  ab_define(s, "words", as.format);
  ab_define(s, "doubles_lines", as.doubles_lines);
  ab_define(s, "along_k", along_k);
  ab_define(s, "whole_runs",
            as.format != WORDS_I8 && ab_columns_aligned(p, v, longest_run(v->type)));
  const view by_lines = ab_transposed(*v);
  ab_pass_input(s, &by_lines);
  ab_pass_output(s, &to->words);
  ab_pass_output(s, splits ? &to->notes : &to->words);
  ab_pass_long8(s, (int64_t[8]){as.lines, v->rows, chunks, down, along, span});
  return ab_end_step(p, s);
}

// ---- One block

static block_bytes measure(const planner *p, const gemm_problem *g, block b) {
  const word_format format = ab_word_format(p, g);
  const view a = ab_transposed(g->a);
  return (block_bytes){bytes_to_pack(p, &a, packing_of(format, &a, true, b.m, b.k, b.batch)),
                       bytes_to_pack(p, &g->b, packing_of(format, &g->b, false, b.n, b.k, b.batch)),
                       is_complex(a.type) ? ab_scratch_needed(a.type, b.m, b.n, b.batch) : 0};
}

// `gates` gets that of the split product, then that of the plain one.
static const char *judge(planner *p, const packed *a, const packed *b, int group, view *gates) {
  static const kernel_files files = {"gemm_verdict",
                                     {"lib/number.cl", "lib/view.cl", "gemm/verdict.cl"}};
  if (16L * group > p->setting.device->local_bytes) return "its groups exceed local memory";
  TRY_PLAN(ab_take_scratch(p, ANYBLAS_F32, 2, 1, 1, gates));
  step *s = ab_begin_step(p, &files, 1, group);
  ab_define(s, "number_type", ANYBLAS_F32);
  ab_pass_input(s, &a->notes);
  ab_pass_input(s, &b->notes);
  ab_pass_output(s, gates);
  ab_pass_long8(s,
                (int64_t[8]){a->notes.rows, a->items, b->notes.rows, b->items, a->words.rows / 2});
  ab_note_index(s, max64(a->notes.rows * a->items, b->notes.rows * b->items));
  return ab_end_step(p, s);
}

// The real product has two rows for each of C's, so it is made aside, and then read as complex.
static const char *multiply_complex(planner *p, const gemm_problem *g, gemm_problem real) {
  view sums;
  TRY_PLAN(ab_take_scratch(p, g->c.type, g->c.rows, g->c.cols, g->batch, &sums));
  real.alpha = ONE;
  real.beta = ZERO;
  real.c = ab_columns_as(sums, ANYBLAS_F32);
  TRY_PLAN(ab_plan(p, ab_fused_gemm_problem(&real)));
  gemm_problem gated = *g;
  gated.gate = real.gate;
  return ab_join_slices(p, &gated, &sums, 1);
}

static const char *multiply(planner *p, const gemm_problem *g, const int values[]) {
  const word_format format = ab_word_format(p, g);
  const view a_lines = ab_transposed(g->a);
  const int64_t k = g->a.cols;
  packed a, b;
  TRY_PLAN(
      pack(p, &a_lines, packing_of(format, &a_lines, true, g->c.rows, k, g->batch), values, &a));
  TRY_PLAN(pack(p, &g->b, packing_of(format, &g->b, false, g->c.cols, k, g->batch), values, &b));
  gemm_problem on_words = *g;
  on_words.words = format;
  on_words.a = ab_transposed(a.words);
  on_words.b = b.words;

  if (format == WORDS_SPLIT) {
    view gates;
    TRY_PLAN(judge(p, &a, &b, values[GROUP], &gates));
    on_words.gate = anchor_of(&gates);
    on_words.fusion.vectors[ROW_SCALE] = anchor_of(&a.notes);
    on_words.fusion.vectors[COL_SCALE] = anchor_of(&b.notes);
    gemm_problem plain = *g;
    plain.gate = on_words.gate;
    plain.gate.offset++;
    TRY_PLAN(ab_plan(p, ab_fused_gemm_problem(&plain)));
  }
  return is_complex(g->a.type) ? multiply_complex(p, g, on_words)
                               : ab_plan(p, ab_fused_gemm_problem(&on_words));
}

static const char *plan(planner *p, const problem *whole, const int values[]) {
  const gemm_problem *g = &whole->gemm;
  if (!ab_word_format(p, g)) return "it takes i8, or f32 and c32 in another math mode than plain";
  if (!are_streamable(g)) return "an input must be packed first";
  if (values[LINES] > values[GROUP]) return "it has more lines than work-items";
  return ab_plan_in_blocks(p, g, &(block_recipe){measure, multiply, ab_room_for_blocks(p), 0.5},
                           values);
}

const solver ab_gemm_words = {
    .name = "gemm_words",
    .parameters = {{"group", 1, 1024, POWER_OF_TWO}, {"lines", 1, 128, POWER_OF_TWO}},
    .suits = suits,
    .suggest = suggest,
    .plan = plan};
