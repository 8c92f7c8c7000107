#include "netlib/route/entry_point.h"

#include "netlib/route/traffic.h"

#include <string.h>

const entry_point *find_entry_point(const char *name) {
  for (int i = 0; i < 2 * ENTRIES_PER_INTERFACE; i++)
    if (strcmp(entry_points[i].name, name) == 0) return &entry_points[i];
  return NULL;
}

// A Fortran option is a letter, in either case. An unknown one gives 0.
static int option_of_letter(option which, char letter) {
  static const struct {
    char letters[4];
    int first_value;
  } spellings[OPTION_COUNT] = {[OPTION_SIDE] = {"LR", LEFT},
                               [OPTION_UPLO] = {"UL", UPPER},
                               [OPTION_TRANS_A] = {"NTC", NO_TRANSPOSE},
                               [OPTION_TRANS_B] = {"NTC", NO_TRANSPOSE},
                               [OPTION_DIAG] = {"NU", NON_UNIT}};
  for (int i = 0; spellings[which].letters[i]; i++)
    if ((letter & ~0x20) == spellings[which].letters[i]) return spellings[which].first_value + i;
  return 0;
}

static int64_t integer_in(const entry_point *entry, intptr_t word, int bytes) {
  if (entry->is_fortran) return integer_at(pointer_in(word), bytes);
  return bytes == 8 ? word : (int32_t)word;
}

static double part_of(anyblas_type type, const void *number, int part) {
  return is_single(type) ? ((const float *)number)[part] : ((const double *)number)[part];
}

arguments read_arguments(const entry_point *entry, raw_call *call, int integer_bytes) {
  arguments a = {entry->routine, entry->type, .one_based = entry->is_fortran};
  if (entry->is_fortran && entry->routine->level > 1) a.options[OPTION_LAYOUT] = COLUMN_MAJOR;
  const intptr_t *word = call->words;
  real *by_value = call->reals;
  for (const parameter *p = entry->parameters; p->kind != NO_MORE; p++) {
    anyblas_scalar *scalar = p->index ? &a.beta : &a.alpha;
    switch (p->kind) {
    case AN_OPTION:
      a.options[p->index] = entry->is_fortran
                                ? option_of_letter(p->index, *(const char *)pointer_in(*word))
                                : (int)*word;
      word++;
      break;
    case A_SIZE: a.sizes[p->index] = integer_in(entry, *word++, integer_bytes); break;
    case A_STEP: a.operands[p->index].step = integer_in(entry, *word++, integer_bytes); break;
    case A_REAL_SCALAR:
      scalar->re = part_of(a.type, entry->is_fortran ? pointer_in(*word++) : by_value++, 0);
      break;
    case A_COMPLEX_SCALAR:
      scalar->re = part_of(a.type, pointer_in(*word), 0);
      scalar->im = part_of(a.type, pointer_in(*word++), 1);
      break;
    case AN_OPERAND:
      a.operands[p->index] = (placement){pointer_in(*word++), 0, 1};
      // Of 64-bit integers, the device gets the low halves.
      if (a.routine->operands[p->index].element == INTEGER)
        a.operands[p->index].step = integer_bytes / 4;
      break;
    case FOR_THE_HOST: word++; break;
    case AN_OPERAND_BY_VALUE: a.operands[p->index] = (placement){by_value++, 0, 1}; break;
    default: a.operands[p->index] = (placement){&call->result, 0, 1};
    }
  }
  const int64_t n = a.sizes[SIZE_N], m = has_size(&a, SIZE_M) ? a.sizes[SIZE_M] : n;
  a.sizes[SIZE_MIN_MN] = m < n ? m : n;
  a.sizes[SIZE_MAX_MN] = m < n ? n : m;
  return a;
}
