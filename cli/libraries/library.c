/* What the libraries' calls have in common. */
#include "libraries/library.h"

#include <assert.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *find_variable(const char *prefix) {
  for (char **variable = environ; *variable; variable++)
    if (!strncmp(*variable, prefix, strlen(prefix)) && strchr(*variable, '=')) return *variable;
  return NULL;
}

bool library_open(const struct library *library, const struct device *device, struct loaded *loaded,
                  struct text *why) {
  struct text ignored = {""};
  for (const char *const *prefix = library->variables; *prefix; prefix++)
    for (const char *variable; (variable = find_variable(*prefix));) {
      char *name = copy_of(variable);
      *strchr(name, '=') = 0;
      text_append(&ignored, " %s", name);
      unsetenv(name);
      free(name);
    }
  *loaded = (struct loaded){0};
  if (!library->open(device, loaded, why)) return false;
  if (*ignored.chars)
    text_append(&loaded->settings, "\nignored in the environment:%s", ignored.chars);
  return true;
}

void *binding_list(struct binding *binding, size_t entry_size) {
  assert(binding->list_count < COUNT_OF(binding->lists));
  void *list = allocate((size_t)binding->problem->items, entry_size);
  binding->lists[binding->list_count++] = list;
  return list;
}

void binding_free_lists(struct binding *binding) {
  while (binding->list_count) free(binding->lists[--binding->list_count]);
  if (binding->state) binding->release_state(binding->state);
  binding->state = NULL;
}

void *binding_scalar(struct binding *binding, enum symbol which, anyblas_type *type) {
  const struct blas_case *c = &binding->problem->c;
  *type = c->output_type == ANYBLAS_I32 ? ANYBLAS_I32 : types[c->type].arithmetic;
  if (c->routine->traits & (which == ALPHA ? REAL_ALPHA : REAL_BETA)) *type = types[*type].real;
  void *scalar = &binding->scalars[which == BETA];
  number_store(*type, scalar, 0, which == ALPHA ? c->alpha : c->beta);
  return scalar;
}

static int cblas_transpose(char letter) { return letter == 'n' ? 111 : letter == 't' ? 112 : 113; }

int cblas_constant(const struct blas_case *c, enum symbol parameter) {
  switch (parameter) {
  case LAYOUT: return c->row_major ? 101 : 102;
  case TRANS_A: return cblas_transpose(c->transposes[0]);
  case TRANS_B: return cblas_transpose(c->transposes[1]);
  case UPLO: return c->lower ? 122 : 121;
  case DIAG: return c->unit ? 132 : 131;
  case SIDE: return c->right ? 142 : 141;
  default: return 0;
  }
}

void push_sizes(struct binding *binding, enum symbol parameter,
                void (*push)(struct foreign_call *, int64_t)) {
  const struct blas_case *c = &binding->problem->c;
  if (parameter != BAND) {
    push(&binding->call, problem_extent(binding->problem, parameter));
  } else if (c->routine->storage == BANDED && c->routine->structure == GENERAL) {
    push(&binding->call, c->kl);
    push(&binding->call, c->ku);
  } else if (c->routine->storage == BANDED) {
    push(&binding->call, c->band);
  }
}

void push_spacing(struct binding *binding, enum symbol name,
                  void (*push)(struct foreign_call *, int64_t)) {
  const struct operand *operand = &binding->problem->operands[name];
  if (is_vector(name)) push(&binding->call, operand->increment);
  if (is_matrix(name) && operand->storage != PACKED) push(&binding->call, operand->ld);
}

void *operand_pointer(const struct binding *binding, enum symbol name, int64_t item) {
  const struct operand *operand = &binding->problem->operands[name];
  size_t elements = (size_t)(operand->offset + item * operand->batch_stride);
  return (char *)binding->buffers[name] + elements * anyblas_type_size(operand->type);
}

bool problem_fits_int(const struct problem *problem) {
  FOR_EACH_OPERAND(name, problem) {
    const struct operand *operand = &problem->operands[name];
    if (operand->ld > INT_MAX || operand->rows > INT_MAX || operand->cols > INT_MAX) return false;
  }
  return problem->items <= INT_MAX;
}
