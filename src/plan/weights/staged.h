// What the solvers that stage weights in local memory share: see kernels/weights/chunks.cl.
#pragma once

#include "plan/weights/launch.h"

#define STAGED_FILES                                                                               \
  "atoms/nvidia_ring.cl", "atoms/nvidia_lines.cl", "atoms/nvidia_permute.cl",                      \
      "weights/staged_reader.cl", "weights/block.cl", FORMAT_FILE, "weights/chunks.cl"
#define MMA_FILES                                                                                  \
  GEMM_FILES, STAGED_FILES, "atoms/nvidia_codes.cl", "weights/runs.cl", "weights/one_token.cl"

enum { CHUNK = 256 };

// Whether A's rows are whole chunks that start on multiples of 16 bytes, as in most models.
static inline bool has_whole_chunks(const view *a) {
  return a->cols % CHUNK == 0 &&
         (a->offset | a->row_stride | a->batch_stride) * type_size(a->type) % 16 == 0;
}

static inline int64_t chunk_alignment(const view *a) {
  if (!is_blocks(a->type)) return 16;
  const int64_t bits =
      has_whole_chunks(a) ? stored_length(a->type, CHUNK) | 16 : block_alignment(a->type);
  return bits & -bits;
}

// The bytes from one line of a stage to the next, such that the lines of a load lie in different
// banks.
static inline int64_t line_pitch(const view *a, int64_t chunks) {
  const int64_t bytes = stored_length(a->type, chunks * CHUNK) * type_size(a->type);
  return is_blocks(a->type) ? 16 * (ceil_div(bytes + 16 - chunk_alignment(a), 16) | 1) : bytes + 32;
}

static inline const char *check_stageable(const planner *p, const gemm_problem *g) {
  if (p->setting.device->ptx_level < 80 || p->setting.portable)
    return "it needs an NVIDIA GPU of compute capability 8.0 or later";
  if (g->a.type == ANYBLAS_F32) return "it takes no weights of f32";
  if (g->a.cols >= 1 << 30) return "its rows are too long";
  return ab_check_runs(p, g);
}

// `second_pair` is that of kernels/weights/staged_reader.cl.
static inline gemm_params staged_params(step_draft *s, const gemm_problem *g, tiling t,
                                        int64_t chunks, int second_pair) {
  ab_define(s, "line_pitch", line_pitch(&g->a, chunks));
  ab_define(s, "chunk_alignment", chunk_alignment(&g->a));
  ab_define(s, "ends_within_chunk", !has_whole_chunks(&g->a) && block_length(g->a.type) < CHUNK);
  ab_define(s, "second_pair", second_pair);
  s->kernel.self_test = ab_weights_class(g);
  s->kernel.self_test.is_of_weights = true;
  s->kernel.self_test.inputs_aligned = has_whole_chunks(&g->a);
  return ab_weights_params(s, g, &s->kernel.self_test, t);
}
