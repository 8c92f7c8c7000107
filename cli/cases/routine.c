#include "cases/routine.h"

#include "check/equations.h"

#include <stdio.h>
#include <string.h>

/* ---- Level 1 --------------------------------------------------------------------------------- */

static const struct form rotg = {
    .sizes = "",
    .parameters = {X1, Y1, COSINE, SINE},
    .operands = {[X1] = {TRANSFORMED, ONE, ONE},
                 [Y1] = {TRANSFORMED, ONE, ONE},
                 [COSINE] = {WRITTEN, ONE, ONE},
                 [SINE] = {WRITTEN, ONE, ONE}},
    .equation = equation_rotg,
};
static const struct form rotmg = {
    .sizes = "",
    .parameters = {D1, D2, X1, Y1, PARAM},
    .operands = {[D1] = {TRANSFORMED, ONE, ONE},
                 [D2] = {TRANSFORMED, ONE, ONE},
                 [X1] = {TRANSFORMED, ONE, ONE},
                 [Y1] = {READ, ONE, ONE},
                 [PARAM] = {WRITTEN, FIVE, ONE}},
    .equation = equation_rotmg,
    .prepare = prepare_rotmg,
};
static const struct form rot = {
    .sizes = "n",
    .parameters = {N, X, Y, ALPHA, BETA},
    .operands = {[X] = {TRANSFORMED, N, ONE}, [Y] = {TRANSFORMED, N, ONE}},
    .alpha = 0.6,
    .beta = 0.8,
    .equation = equation_rot,
};
static const struct form rotm = {
    .sizes = "n",
    .parameters = {N, X, Y, PARAM},
    .operands = {[X] = {UPDATED, N, ONE}, [Y] = {UPDATED, N, ONE}, [PARAM] = {READ, FIVE, ONE}},
    .equation = equation_rotm,
    .prepare = prepare_rotm,
};
static const struct form swap = {
    .sizes = "n",
    .parameters = {N, X, Y},
    .operands = {[X] = {UPDATED, N, ONE}, [Y] = {UPDATED, N, ONE}},
    .equation = equation_swap,
};
static const struct form scal = {
    .sizes = "n",
    .parameters = {N, ALPHA, X},
    .operands = {[X] = {TRANSFORMED, N, ONE}},
    .alpha = -1, /* at 1, libraries return at once */
    .equation = equation_axpby,
};
static const struct form copy = {
    .sizes = "n",
    .parameters = {N, X, Y},
    .operands = {[X] = {READ, N, ONE}, [Y] = {WRITTEN, N, ONE}},
    .equation = equation_axpby,
};
static const struct form axpy = {
    .sizes = "n",
    .parameters = {N, ALPHA, X, Y},
    .operands = {[X] = {READ, N, ONE}, [Y] = {UPDATED, N, ONE}},
    .beta = 1,
    .equation = equation_axpby,
};
static const struct form axpby = {
    .sizes = "n",
    .parameters = {N, ALPHA, X, BETA, Y},
    .operands = {[X] = {READ, N, ONE}, [Y] = {BETA_SCALED, N, ONE}},
    .beta = 0.5,
    .equation = equation_axpby,
};
static const struct form dot = {
    .sizes = "n",
    .parameters = {N, X, Y, RESULT},
    .operands = {[X] = {READ, N, ONE}, [Y] = {READ, N, ONE}, [RESULT] = {WRITTEN, ONE, ONE}},
    .equation = equation_dot,
};
static const struct form sdsdot = {
    .sizes = "n",
    .parameters = {N, ALPHA, X, Y, RESULT},
    .operands = {[X] = {READ, N, ONE}, [Y] = {READ, N, ONE}, [RESULT] = {WRITTEN, ONE, ONE}},
    .equation = equation_dot,
};

#define REDUCTION                                                                                  \
  .sizes = "n", .parameters = {N, X, RESULT},                                                      \
  .operands = {[X] = {READ, N, ONE}, [RESULT] = {WRITTEN, ONE, ONE}}
static const struct form nrm2 = {REDUCTION, .equation = equation_nrm2};
static const struct form asum = {REDUCTION, .equation = equation_asum};
static const struct form sum = {REDUCTION, .equation = equation_sum};
static const struct form iamax = {REDUCTION, .equation = equation_iamax, .prepare = prepare_iamax};

/* ---- Level 2 --------------------------------------------------------------------------------- */

static const struct form gemv = {
    .sizes = "mn",
    .parameters = {LAYOUT, TRANS_A, M, N, BAND, ALPHA, A, X, BETA, Y},
    .operands = {[A] = {READ, OP_ROWS, OP_COLS},
                 [X] = {READ, OP_COLS, ONE},
                 [Y] = {BETA_SCALED, OP_ROWS, ONE}},
    .structured = A,
    .equation = equation_gemv,
};
static const struct form symv = {
    .sizes = "n",
    .parameters = {LAYOUT, UPLO, N, BAND, ALPHA, A, X, BETA, Y},
    .operands = {[A] = {READ, N, N}, [X] = {READ, N, ONE}, [Y] = {BETA_SCALED, N, ONE}},
    .structured = A,
    .equation = equation_gemv,
};

#define TRIANGLE_AND_VECTOR                                                                        \
  .sizes = "n", .parameters = {LAYOUT, UPLO, TRANS_A, DIAG, N, BAND, A, X},                        \
  .operands = {[A] = {READ, N, N}, [X] = {TRANSFORMED, N, ONE}}, .structured = A
static const struct form trmv = {TRIANGLE_AND_VECTOR, .equation = equation_trmm};
static const struct form trsv = {TRIANGLE_AND_VECTOR, .equation = equation_trsm};

static const struct form ger = {
    .sizes = "mn",
    .parameters = {LAYOUT, M, N, ALPHA, X, Y, A},
    .operands = {[X] = {READ, M, ONE}, [Y] = {READ, N, ONE}, [A] = {UPDATED, M, N}},
    .beta = 1,
    .equation = equation_ger,
};
static const struct form syr = {
    .sizes = "n",
    .parameters = {LAYOUT, UPLO, N, ALPHA, X, A},
    .operands = {[X] = {READ, N, ONE}, [A] = {UPDATED, N, N}},
    .structured = A,
    .beta = 1,
    .equation = equation_syr,
};
static const struct form syr2 = {
    .sizes = "n",
    .parameters = {LAYOUT, UPLO, N, ALPHA, X, Y, A},
    .operands = {[X] = {READ, N, ONE}, [Y] = {READ, N, ONE}, [A] = {UPDATED, N, N}},
    .structured = A,
    .beta = 1,
    .equation = equation_syr2,
};

/* ---- Level 3 --------------------------------------------------------------------------------- */

static const struct form gemm = {
    .sizes = "mnk",
    .parameters = {LAYOUT, TRANS_A, TRANS_B, M, N, K, ALPHA, A, B, BETA, C},
    .operands = {[A] = {READ, M, K}, [B] = {READ, K, N}, [C] = {BETA_SCALED, M, N}},
    .flops = 2,
    .depth = K,
    .equation = equation_gemm,
};

#define FUSED_VECTORS(rows, cols)                                                                  \
  [ROW_SCALE] = {READ, rows, ONE}, [COL_SCALE] = {READ, cols, ONE},                                \
  [ROW_BIAS] = {READ, rows, ONE}, [COL_BIAS] = {READ, cols, ONE}
static const struct form gemm_fused = {
    .sizes = "mnk",
    .parameters = {LAYOUT, TRANS_A, TRANS_B, M, N, K, ALPHA, A, B, BETA, C, EPILOGUE},
    .operands =
        {[A] = {READ, M, K}, [B] = {READ, K, N}, [C] = {BETA_SCALED, M, N}, FUSED_VECTORS(M, N)},
    .flops = 2,
    .depth = K,
    .equation = equation_gemm_fused,
};

static const struct form gemmt = {
    .sizes = "nk",
    .parameters = {LAYOUT, UPLO, TRANS_A, TRANS_B, N, K, ALPHA, A, B, BETA, C},
    .operands = {[A] = {READ, N, K}, [B] = {READ, K, N}, [C] = {BETA_SCALED, N, N}},
    .structured = C,
    .flops = 2,
    .depth = K,
    .equation = equation_gemm,
};
static const struct form symm = {
    .sizes = "mn",
    .parameters = {LAYOUT, SIDE, UPLO, M, N, ALPHA, A, B, BETA, C},
    .operands =
        {[A] = {READ, SIDE_ORDER, SIDE_ORDER}, [B] = {READ, M, N}, [C] = {BETA_SCALED, M, N}},
    .structured = A,
    .flops = 2,
    .depth = SIDE_ORDER,
    .equation = equation_gemm,
};
static const struct form syrk = {
    .sizes = "nk",
    .parameters = {LAYOUT, UPLO, TRANS_A, N, K, ALPHA, A, BETA, C},
    .operands = {[A] = {READ, N, K}, [C] = {BETA_SCALED, N, N}},
    .structured = C,
    .flops = 2,
    .depth = K,
    .equation = equation_syrk,
};
static const struct form syr2k = {
    .sizes = "nk",
    .parameters = {LAYOUT, UPLO, TRANS_A, N, K, ALPHA, A, B, BETA, C},
    .operands = {[A] = {READ, N, K}, [B] = {READ, N, K}, [C] = {BETA_SCALED, N, N}},
    .structured = C,
    .shares_transpose = true,
    .flops = 4,
    .depth = K,
    .equation = equation_syr2k,
};

#define TRIANGLE_AND_MATRIX                                                                        \
  .sizes = "mn", .parameters = {LAYOUT, SIDE, UPLO, TRANS_A, DIAG, M, N, ALPHA, A, B},             \
  .operands = {[A] = {READ, SIDE_ORDER, SIDE_ORDER}, [B] = {TRANSFORMED, M, N}}, .structured = A,  \
  .flops = 1, .depth = SIDE_ORDER
static const struct form trmm = {TRIANGLE_AND_MATRIX, .equation = equation_trmm};
static const struct form trsm = {TRIANGLE_AND_MATRIX, .equation = equation_trsm};

/* ---- Extensions ------------------------------------------------------------------------------ */

static const struct form had = {
    .sizes = "n",
    .parameters = {N, ALPHA, X, Y, BETA, Z},
    .operands = {[X] = {READ, N, ONE}, [Y] = {READ, N, ONE}, [Z] = {BETA_SCALED, N, ONE}},
    .equation = equation_had,
};
static const struct form omatcopy = {
    .sizes = "mn",
    .parameters = {LAYOUT, TRANS_A, M, N, ALPHA, A, B},
    .operands = {[A] = {READ, OP_ROWS, OP_COLS}, [B] = {WRITTEN, OP_ROWS, OP_COLS}},
    .equation = equation_omatcopy,
};

/* For a window, m, n and k are the image's height, width and channels. */
static const struct form im2col = {
    .sizes = "mnk",
    .parameters = {WINDOW, IMAGE, COLUMNS},
    .operands = {[IMAGE] = {READ, ALL_PIXELS, ONE}, [COLUMNS] = {WRITTEN, ALL_PATCHES, ONE}},
    .equation = equation_im2col,
};
static const struct form col2im = {
    .sizes = "mnk",
    .parameters = {WINDOW, COLUMNS, IMAGE},
    .operands = {[COLUMNS] = {READ, ALL_PATCHES, ONE}, [IMAGE] = {UPDATED, ALL_PIXELS, ONE}},
    .beta = 1,
    .equation = equation_col2im,
};
static const struct form convgemm = {
    .sizes = "mnk",
    .parameters = {WINDOW, IMAGE_COUNT, IMAGE, FILTER_COUNT, FILTERS, RESPONSES},
    .operands = {[IMAGE] = {READ, ALL_PIXELS, ONE},
                 [FILTERS] = {READ, ALL_WEIGHTS, ONE},
                 [RESPONSES] = {WRITTEN, ALL_RESPONSES, ONE}},
    .flops = 2,
    .depth = PATCH,
    .equation = equation_convgemm,
};

static const struct form convgemm_fused = {
    .sizes = "mnk",
    .parameters = {WINDOW, IMAGE_COUNT, IMAGE, FILTER_COUNT, FILTERS, RESPONSES, EPILOGUE},
    .operands = {[IMAGE] = {READ, ALL_PIXELS, ONE},
                 [FILTERS] = {READ, ALL_WEIGHTS, ONE},
                 [RESPONSES] = {WRITTEN, ALL_RESPONSES, ONE},
                 FUSED_VECTORS(FILTER_COUNT, STOPS)},
    .flops = 2,
    .depth = PATCH,
    .equation = equation_convgemm,
};

/* ---- The routines ---------------------------------------------------------------------------- */

enum {
  FLOAT = 1 << ANYBLAS_F32,
  REAL = 1 << ANYBLAS_F16 | 1 << ANYBLAS_BF16 | FLOAT | 1 << ANYBLAS_F64,
  COMPLEX = 1 << ANYBLAS_C32 | 1 << ANYBLAS_C64,
  ANY = REAL | COMPLEX,
  BYTES = 1 << ANYBLAS_I8
};

const struct routine routines[] = {
    {"rotg", &rotg, .types = ANY},
    {"rotmg", &rotmg, .types = REAL},
    {"rot", &rot, ANY, .traits = REAL_ALPHA | REAL_BETA, .classic = "srot drot csrot zdrot"},
    {"rotm", &rotm, .types = REAL},
    {"swap", &swap, .types = ANY},
    {"scal", &scal, .types = ANY},
    {"scal_real", &scal, COMPLEX, .traits = REAL_ALPHA | DOUBLE_ALPHA,
     .classic = "- - csscal zdscal"},
    {"copy", &copy, .types = ANY},
    {"axpy", &axpy, .types = ANY},
    {"axpby", &axpby, .types = ANY},
    {"dot", &dot, .types = REAL},
    {"dotu", &dot, .types = COMPLEX},
    {"dotc", &dot, COMPLEX, .traits = CONJUGATES},
    {"dsdot", &dot, FLOAT, .traits = DOUBLE_RESULT, .classic = "dsdot"},
    {"sdsdot", &sdsdot, FLOAT, .traits = FLOAT_ALPHA, .classic = "sdsdot"},
    {"nrm2", &nrm2, ANY, .traits = REAL_RESULT, .classic = "snrm2 dnrm2 scnrm2 dznrm2"},
    {"asum", &asum, ANY, .traits = REAL_RESULT, .classic = "sasum dasum scasum dzasum"},
    {"sum", &sum, ANY, .classic = "ssum dsum"}, /* scsum and dzsum are other functions */
    {"iamax", &iamax, ANY, .traits = INDEX_RESULT, .classic = "isamax idamax icamax izamax"},
    {"iamin", &iamax, ANY, .traits = INDEX_RESULT | SEEKS_SMALLEST,
     .classic = "isamin idamin icamin izamin"},
    {"imax", &iamax, ANY, .traits = INDEX_RESULT | SEEKS_BY_VALUE, .classic = "ismax idmax"},
    {"imin", &iamax, ANY, .traits = INDEX_RESULT | SEEKS_BY_VALUE | SEEKS_SMALLEST,
     .classic = "ismin idmin"},

    {"gemv", &gemv, ANY, .traits = STRIDED_BATCH},
    {"gbmv", &gemv, ANY, .storage = BANDED},
    {"symv", &symv, REAL, SYMMETRIC, .storage = FULL},
    {"sbmv", &symv, REAL, SYMMETRIC, .storage = BANDED},
    {"spmv", &symv, REAL, SYMMETRIC, .storage = PACKED},
    {"hemv", &symv, COMPLEX, HERMITIAN, .storage = FULL},
    {"hbmv", &symv, COMPLEX, HERMITIAN, .storage = BANDED},
    {"hpmv", &symv, COMPLEX, HERMITIAN, .storage = PACKED},
    {"trmv", &trmv, ANY, TRIANGULAR, .storage = FULL},
    {"tbmv", &trmv, ANY, TRIANGULAR, .storage = BANDED},
    {"tpmv", &trmv, ANY, TRIANGULAR, .storage = PACKED},
    {"trsv", &trsv, ANY, TRIANGULAR, .storage = FULL},
    {"tbsv", &trsv, ANY, TRIANGULAR, .storage = BANDED},
    {"tpsv", &trsv, ANY, TRIANGULAR, .storage = PACKED},
    {"ger", &ger, .types = REAL},
    {"geru", &ger, .types = COMPLEX},
    {"gerc", &ger, COMPLEX, .traits = CONJUGATES},
    {"syr", &syr, REAL, SYMMETRIC, .storage = FULL},
    {"spr", &syr, REAL, SYMMETRIC, .storage = PACKED},
    {"her", &syr, COMPLEX, HERMITIAN, FULL, .traits = CONJUGATES | REAL_ALPHA},
    {"hpr", &syr, COMPLEX, HERMITIAN, PACKED, .traits = CONJUGATES | REAL_ALPHA},
    {"syr2", &syr2, REAL, SYMMETRIC, .storage = FULL},
    {"spr2", &syr2, REAL, SYMMETRIC, .storage = PACKED},
    {"her2", &syr2, COMPLEX, HERMITIAN, FULL, .traits = CONJUGATES},
    {"hpr2", &syr2, COMPLEX, HERMITIAN, PACKED, .traits = CONJUGATES},

    {"gemm", &gemm, ANY | BYTES, .traits = STRIDED_BATCH},
    {"gemmt", &gemmt, ANY, .structure = SYMMETRIC},
    {"symm", &symm, ANY, .structure = SYMMETRIC},
    {"hemm", &symm, COMPLEX, .structure = HERMITIAN},
    {"syrk", &syrk, ANY, .structure = SYMMETRIC},
    {"herk", &syrk, COMPLEX, HERMITIAN, .traits = CONJUGATES | REAL_ALPHA | REAL_BETA},
    {"syr2k", &syr2k, ANY, .structure = SYMMETRIC},
    {"her2k", &syr2k, COMPLEX, HERMITIAN, .traits = CONJUGATES | REAL_BETA},
    {"trmm", &trmm, ANY, .structure = TRIANGULAR},
    {"trsm", &trsm, ANY, TRIANGULAR, .traits = STRIDED_BATCH},

    {"gemm_batched", &gemm, ANY, .traits = LISTED_BATCH, .classic = "sgemm dgemm cgemm zgemm"},
    {"axpy_batched", &axpy, ANY, .traits = LISTED_BATCH, .classic = "saxpy daxpy caxpy zaxpy"},
    {"had", &had, .types = ANY},
    {"omatcopy", &omatcopy, ANY, .traits = CONVERTS},
    {"im2col", &im2col, .types = ANY},
    {"col2im", &col2im, .types = ANY},
    {"convgemm", &convgemm, .types = REAL | BYTES},
    {"gemm_fused", &gemm_fused, REAL | BYTES, .traits = STRIDED_BATCH},
    {"convgemm_fused", &convgemm_fused, .types = REAL | BYTES},
};
const size_t routine_count = COUNT_OF(routines);

bool routine_takes(const struct routine *routine, enum symbol parameter) {
  if (parameter == BAND) return routine->storage == BANDED;
  for (const enum symbol *taken = routine->form->parameters; *taken; taken++)
    if (*taken == parameter) return true;
  return false;
}

struct text routine_classic_name(const struct routine *routine, anyblas_type type) {
  if (!routine_has_type(routine, type) || !types[type].letter) return (struct text){""};
  if (!routine->classic) return text_of("%c%s", types[type].letter, routine->name);
  char names[4][16] = {""};
  sscanf(routine->classic, "%15s %15s %15s %15s", names[0], names[1], names[2], names[3]);
  return text_of("%s", is_16_bit(type) ? "" : names[type - ANYBLAS_F32]);
}

const struct routine *routine_find(const char *name, anyblas_type *type) {
  for (const struct routine *routine = routines; routine < routines + routine_count; routine++) {
    *type = 0;
    if (!strcmp(name, routine->name)) return routine;
    for (*type = ANYBLAS_F16; *name && *type <= ANYBLAS_C64; ++*type)
      if (!strcmp(name, routine_classic_name(routine, *type).chars)) return routine;
  }
  return NULL;
}
