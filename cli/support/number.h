/* The element types on the host. Every value is widened to a complex double. */
#ifndef CLI_NUMBER_H
#define CLI_NUMBER_H

#include <anyblas.h>
#include <complex.h>
#include <stdbool.h>

typedef double complex number;

struct type_facts {
  const char *name;
  char letter;             /* that starts its classic BLAS names, if there is one */
  anyblas_type real;       /* of one part */
  anyblas_type arithmetic; /* of scalars and sums */
  double epsilon;
  double smallest; /* normal number */
};

extern const struct type_facts types[ANYBLAS_I32 + 1];

static inline bool is_complex(anyblas_type type) { return types[type].real != type; }
static inline bool is_16_bit(anyblas_type type) {
  return type == ANYBLAS_F16 || type == ANYBLAS_BF16;
}
static inline bool is_integer(anyblas_type type) {
  return type == ANYBLAS_I8 || type == ANYBLAS_I32;
}

number number_load(anyblas_type type, const void *array, int64_t index);
void number_store(anyblas_type type, void *array, int64_t index, number value);

#endif
