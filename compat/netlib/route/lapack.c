#include "netlib/route/lapack.h"

#include "common/routines.gen.h"
#include "netlib/route/host_blas.h"

#include <string.h>

// A call ends with lwork, if it has a workspace, and info.
static int lwork_word(const lapack_call *c) { return c->entry->word_count - 2; }
static int info_word(const lapack_call *c) { return c->entry->word_count - 1; }

static bool has_workspace(const lapack_call *c) {
  return c->arguments->routine->traits & HAS_WORKSPACE;
}

static int64_t lwork_of(const lapack_call *c) {
  return integer_at(pointer_in(c->raw->words[lwork_word(c)]), c->integer_bytes);
}

bool is_workspace_query(const lapack_call *c) { return has_workspace(c) && lwork_of(c) == -1; }

static int64_t least_workspace(const arguments *a) {
  const int64_t shorter = a->sizes[SIZE_MIN_MN], k = a->sizes[SIZE_K];
  if (a->routine == &routine_gels) return shorter + (shorter > k ? shorter : k);
  return a->sizes[side_of(a) == ANYBLAS_RIGHT ? SIZE_M : SIZE_N];
}

// Only the routines of QR have these, and all of those have a workspace.
static bool keeps_rules_of_qr(const arguments *a) {
  const routine *r = a->routine;
  if (a->options[OPTION_TRANS_A] == (is_complex_call(a) ? TRANSPOSE : CONJUGATE_TRANSPOSE))
    return false;
  if (r == &routine_orgqr || r == &routine_ungqr)
    return a->sizes[SIZE_M] >= a->sizes[SIZE_N] && a->sizes[SIZE_N] >= a->sizes[SIZE_K];
  return !a->options[OPTION_SIDE] || a->sizes[SIZE_K] <= a->sizes[shape_of(a, 0)[0]];
}

// The device would skip a pivot that names no row, which the host would not.
static bool are_rows(const lapack_call *c, const char *pivots) {
  const int64_t order = c->arguments->sizes[SIZE_N];
  for (int64_t i = 0; i < order; i++) {
    const int64_t row = integer_at(pivots + i * c->integer_bytes, c->integer_bytes);
    if (row < 1 || row > order) return false;
  }
  return true;
}

bool is_valid_lapack_call(const lapack_call *c) {
  const arguments *a = c->arguments;
  if (has_workspace(c) && (lwork_of(c) < least_workspace(a) || !keeps_rules_of_qr(a))) return false;
  for (int i = 0; i < a->routine->operand_count; i++) {
    const operand_rule *rule = &a->routine->operands[i];
    if (rule->element == INTEGER && rule->access == INPUT && !are_rows(c, a->operands[i].memory))
      return false;
  }
  return true;
}

// The device has written the low halves, and none of its integers is negative.
static void clear_high_halves(const arguments *a) {
  for (int i = 0; i < a->routine->operand_count; i++) {
    const operand_rule *rule = &a->routine->operands[i];
    if (rule->element != INTEGER || rule->access == INPUT) continue;
    int32_t *halves = a->operands[i].memory;
    for (int64_t j = lines_of(a, i).count - 1; j >= 0; j--) halves[2 * j + 1] = 0;
  }
}

// Every call leaves the best size of the workspace in its first element, as a query does.
static void query_workspace(const lapack_call *c, host_function host) {
  const int64_t query = -1;
  int64_t info = 0;
  raw_call copy = *c->raw;
  copy.words[lwork_word(c)] = (intptr_t)&query;
  copy.words[info_word(c)] = (intptr_t)&info;
  const intptr_t *w = copy.words;
  typedef intptr_t word;
  is_probing = true;
  ((void (*)(word, word, word, word, word, word, word, word, word, word, word, word, word, word,
             word))host)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11],
                         w[12], w[13], w[14]);
  is_probing = false;
}

void complete_lapack_call(const lapack_call *c, host_function host) {
  if (c->integer_bytes == 8) clear_high_halves(c->arguments);
  if (c->entry->parameters[info_word(c)].kind == FOR_THE_HOST)
    memset(pointer_in(c->raw->words[info_word(c)]), 0, (size_t)c->integer_bytes);
  if (has_workspace(c)) query_workspace(c, host);
}
