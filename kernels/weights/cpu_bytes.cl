// A few tokens on a CPU that cannot look weights up in a register. Codes become signed bytes, a run
// at a time, and pass through private memory, since a load widens them at no further cost. Rows are
// taken as in cpu.cl.

#define BYTES_AHEAD 1024
#define RUNS_A_STEP 8 // their scales fill a vector

#ifdef SCALES_EACH_PIECE
#define SCALES_A_RUN 2
#else
#define SCALES_A_RUN 1
#endif

// One token's sums are scaled, not its weights. A minimum then multiplies the token's total over
// its run, which all rows share.
#if TILE_N == 1 && defined(HAS_MINIMUM)
#define TOTALS_RUNS
#endif

typedef union {
  float8 vectors[SCALES_A_RUN];
  float numbers[SCALES_A_RUN * RUNS_A_STEP];
} factors;

// One step of one row.
typedef struct {
  union {
    codes runs[RUNS_A_STEP];
    char8 quarters[RUNS_A_STEP][4];
  };
  factors scales, minima;
} stage;

INLINE codes values_of(block b, int run) {
  const codes c = codes_of(b, 2 * run) & CODE_MASK;
#ifdef CODES_ARE_E2M1
  return looked_up((char16)(0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12), c);
#else
  return less_zero(c, CODE_ZERO);
#endif
}

// A factor of eight pieces, `gap` apart.
#define EIGHT(of, b, first, gap)                                                                   \
  (float8)(of(b, first), of(b, first + gap), of(b, first + 2 * gap), of(b, first + 3 * gap),       \
           of(b, first + 4 * gap), of(b, first + 5 * gap), of(b, first + 6 * gap),                 \
           of(b, first + 7 * gap))

// Were the stage not volatile, compilers would keep it in registers, and shuffle those.
INLINE void fill_stage(global const uchar *from, int runs, volatile stage *s) {
#if PREFETCH
  UNROLL
  for (int i = 0; i < runs / RUNS_A_BLOCK * BLOCK_BYTES; i += 64)
    __builtin_prefetch(from + i + BYTES_AHEAD, 0, 3);
#endif
#if RUNS_A_BLOCK == 1
  UNROLL
  for (int run = 0; run < runs; run++) {
    const block b = {from + run * BLOCK_BYTES};
    s->runs[run] = values_of(b, 0);
    s->scales.numbers[run] = scale_of(b, 0);
#if defined(HAS_MINIMUM) || defined(SCALES_EACH_PIECE)
#error "a block of one run is staged with one scale only"
#endif
  }
#else
  // What shares a load is worked out before any of it is stored.
  const block b = {from};
  float8 scales[SCALES_A_RUN];
  UNROLL
  for (int v = 0; v < SCALES_A_RUN; v++) scales[v] = EIGHT(scale_of, b, 8 * v, 2 / SCALES_A_RUN);
#ifdef HAS_MINIMUM
  s->minima.vectors[0] = EIGHT(minimum_of, b, 0, 2);
#endif
  UNROLL
  for (int v = 0; v < SCALES_A_RUN; v++) s->scales.vectors[v] = scales[v];
  UNROLL
  for (int first = 0; first < RUNS_A_STEP; first += 4) {
    codes values[4];
    UNROLL
    for (int i = 0; i < 4; i++) values[i] = values_of(b, first + i);
    UNROLL
    for (int i = 0; i < 4; i++) s->runs[first + i] = values[i];
  }
#endif
}

// Where TILE_M rows and TILE_N tokens have got to. Past an edge, the last one serves again.
typedef struct {
  global const uchar *rows[TILE_M], *tokens[TILE_N];
} lines;

INLINE void add_run(const lines *at, const stage *stages, int run, float8 *sums) {
  float8 each[TILE_M]; // one token's sums since the last scale, or several tokens' weights
  UNROLL
  for (int q = 0; q < 4; q++) {
    UNROLL
    for (int t = 0; t < TILE_N; t++) {
      const float8 x = load_lanes(B_TYPE, at->tokens[t], run * RUN + 8 * q);
      UNROLL
      for (int r = 0; r < TILE_M; r++) {
        const float8 values = convert_float8(convert_int8(stages[r].quarters[run][q]));
        const float scale = stages[r].scales.numbers[run * SCALES_A_RUN + q * SCALES_A_RUN / 4];
#if TILE_N == 1
        each[r] = q % (4 / SCALES_A_RUN) ? values * x + each[r] : values * x;
        if ((q + 1) % (4 / SCALES_A_RUN) == 0) sums[r] += scale * each[r];
#else
#ifdef HAS_MINIMUM
        if (t == 0) each[r] = values * scale - stages[r].minima.numbers[run];
#else
        if (t == 0) each[r] = values * scale;
#endif
        sums[t * TILE_M + r] += each[r] * x;
#endif
      }
    }
  }
}

// `runs` is a constant.
INLINE void add_step(lines *at, int runs, const float8 *run_totals, float8 *sums) {
  stage stages[TILE_M];
  UNROLL
  for (int r = 0; r < TILE_M; r++) {
    fill_stage(at->rows[r], runs, &stages[r]);
    at->rows[r] += runs / RUNS_A_BLOCK * BLOCK_BYTES;
  }
#pragma unroll 1
  for (int run = 0; run < runs; run++) add_run(at, stages, run, sums);
#ifdef TOTALS_RUNS
  UNROLL
  for (int r = 0; r < TILE_M; r++) sums[r] -= stages[r].minima.vectors[0] * *run_totals;
#endif
  UNROLL
  for (int t = 0; t < TILE_N; t++) at->tokens[t] += runs * RUN * SIZE_OF(B_TYPE);
}

INLINE float total_of(float8 x) {
  const float4 four = x.lo + x.hi;
  const float2 two = four.lo + four.hi;
  return two.x + two.y;
}

INLINE global const uchar *token_start(const job *j, index_t col) {
  return j->b.base + (long)(min(col, j->n - 1) * j->b.row_stride + j->k_begin) * SIZE_OF(B_TYPE);
}

// Apart from the kernel, whose body PoCL compiles three times.
static __attribute__((noinline)) void multiply_rows(const job *j, index_t row, index_t row_step,
                                                    index_t col, const float8 *run_totals) {
  lines at;
  UNROLL
  for (int r = 0; r < TILE_M; r++)
    at.rows[r] = j->a.base + (long)(min(row + r * row_step, j->m - 1) * j->a.row_stride) +
                 (long)(j->k_begin / BLOCK_LENGTH) * BLOCK_BYTES;
  UNROLL
  for (int t = 0; t < TILE_N; t++) at.tokens[t] = token_start(j, col + t);
  float8 sums[TILE_M * TILE_N];
  UNROLL
  for (int e = 0; e < TILE_M * TILE_N; e++) sums[e] = 0;
  int runs = (j->k_end - j->k_begin) / RUN;
  for (; runs >= RUNS_A_STEP; runs -= RUNS_A_STEP) add_step(&at, RUNS_A_STEP, run_totals++, sums);
#if RUNS_A_BLOCK == 1
  for (; runs > 0; runs--) add_step(&at, 1, run_totals, sums);
#endif
  float totals[TILE_M * TILE_N];
  UNROLL
  for (int e = 0; e < TILE_M * TILE_N; e++) totals[e] = total_of(sums[e]);
  for (int e = 0; e < TILE_M * TILE_N; e++)
    write_sum(j, row + e % TILE_M * row_step, col + e / TILE_M, totals[e]);
}

KERNEL(weights_cpu_bytes, gemm_params) {
  MASK_TRAPS;
  const index_t rows = (index_t)params.tile_m, tokens = (index_t)params.tile_n;
  // Oclgrind cannot run what a returned struct becomes, if its address is passed on.
  const job opened = OPEN_JOB(GROUP_INDEX, rows, tokens), j = opened;
  if (j.idle) return;
  union {
    float8 vectors[MOST_DEPTH / RUN / 8];
    float numbers[MOST_DEPTH / RUN];
  } run_totals;
  for (index_t col = j.col; col < min(j.n, j.col + tokens); col += TILE_N) {
#ifdef TOTALS_RUNS
    for (int run = 0; run < (j.k_end - j.k_begin) / RUN; run++) {
      float8 sum = 0;
      UNROLL
      for (int q = 0; q < 4; q++)
        sum += load_lanes(B_TYPE, token_start(&j, col), run * RUN + 8 * q);
      run_totals.numbers[run] = total_of(sum);
    }
#endif
    for (index_t row = j.row; row < min(j.m, j.row + rows / TILE_M); row++)
      multiply_rows(&j, row, rows / TILE_M, col, run_totals.vectors);
  }
}
