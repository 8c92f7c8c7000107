/* The words of a case, and the field that each one sets. */
#ifndef CLI_CASE_WORDS_H
#define CLI_CASE_WORDS_H

#include "cases/case.h"

#define MAX_COUNT (INT64_C(1) << 40)
#define FIELD(name) offsetof(struct blas_case, name)

/* Pairs of words that set a bool. */
static const struct choice {
  const char *off, *on;
  size_t field;
  enum symbol parameter; /* that the routine must take */
} choices[] = {
    {"left", "right", FIELD(right), SIDE},
    {"upper", "lower", FIELD(lower), UPLO},
    {"non-unit", "unit", FIELD(unit), DIAG},
    {"no-flip", "flip", FIELD(flip), WINDOW},
    {"col-major", "row-major", FIELD(row_major), LAYOUT},
    {"no-row-scale", "row-scale", FIELD(has_fused[0]), EPILOGUE},
    {"no-col-scale", "col-scale", FIELD(has_fused[1]), EPILOGUE},
    {"no-row-bias", "row-bias", FIELD(has_fused[2]), EPILOGUE},
    {"no-col-bias", "col-bias", FIELD(has_fused[3]), EPILOGUE},
};

/* Words that set a constant of the library's. The first for a field is its default. */
static const struct keyword {
  const char *word;
  size_t field;
  uint32_t value;
} keywords[] = {
    {"math=plain", FIELD(math), ANYBLAS_MATH_PLAIN},
    {"math=split", FIELD(math), ANYBLAS_MATH_SPLIT},
    {"math=tf32", FIELD(math), ANYBLAS_MATH_TF32},
    {"act=none", FIELD(activation), 0},
    {"act=relu", FIELD(activation), ANYBLAS_RELU},
    {"act=gelu", FIELD(activation), ANYBLAS_GELU},
    {"act=gelu-tanh", FIELD(activation), ANYBLAS_GELU_TANH},
};

/* Words of the form name=integer. */
static const struct setting {
  const char *name;
  size_t field;
  enum symbol parameter;
  int64_t least, usual;
} settings[] = {
    {"band", FIELD(band), BAND, 0, 32},
    {"kl", FIELD(kl), BAND, 0, 32},
    {"ku", FIELD(ku), BAND, 0, 32},
    {"filter", FIELD(filter), WINDOW, 1, 3},
    {"filters", FIELD(filters), FILTER_COUNT, 1, 64},
    {"images", FIELD(images), IMAGE_COUNT, 1, 1},
    {"pad", FIELD(pad), WINDOW, 0, 0},
    {"stride", FIELD(stride), WINDOW, 1, 1},
    {"dilation", FIELD(dilation), WINDOW, 1, 1},
    {"batch", FIELD(batch), NONE, 1, 0},
    {"offset", FIELD(offset), NONE, 0, 0},
    {"ldpad", FIELD(ld_padding), LAYOUT, 0, 0},
    {"inc", FIELD(increment), X, -MAX_COUNT, 1},
    {"offset_a", FIELD(own[A].offset), A, 0, 0},
    {"offset_b", FIELD(own[B].offset), B, 0, 0},
    {"offset_c", FIELD(own[C].offset), C, 0, 0},
    {"offset_x", FIELD(own[X].offset), X, 0, 0},
    {"offset_y", FIELD(own[Y].offset), Y, 0, 0},
    {"offset_z", FIELD(own[Z].offset), Z, 0, 0},
    {"ldpad_a", FIELD(own[A].ld_padding), A, 0, 0},
    {"ldpad_b", FIELD(own[B].ld_padding), B, 0, 0},
    {"ldpad_c", FIELD(own[C].ld_padding), C, 0, 0},
    {"inc_x", FIELD(own[X].increment), X, -MAX_COUNT, 1},
    {"inc_y", FIELD(own[Y].increment), Y, -MAX_COUNT, 1},
    {"inc_z", FIELD(own[Z].increment), Z, -MAX_COUNT, 1},
};

static inline void *field_at(const struct blas_case *c, size_t field) { return (char *)c + field; }

static inline size_t size_field(char letter) {
  return letter == 'm' ? FIELD(m) : letter == 'n' ? FIELD(n) : FIELD(k);
}

static inline anyblas_type usual_output(anyblas_type type) {
  return type == ANYBLAS_I8 ? ANYBLAS_I32 : type;
}

#endif
