#include "netlib/exported.h"

#include "common/routines.gen.h"
#include "netlib/errors.h"
#include "netlib/gemmtr.h"
#include "netlib/host.h"

// Few BLAS libraries have gemmtr yet, and LAPACK calls it on small blocks too.
static bool is_made_of_gemm(const binding *b) {
  return !b->host && b->entry->routine == &routine_gemmt && host_gemm(b->entry->type);
}

// The host judges the arguments that it gets, since it may take more than the reference does. But
// only the reference calls a program's own cblas_xerbla.
static void bind_to_host(exported_function *f) {
  binding *b = &f->binding;
  const host_function host = find_host_function(b->name);
  b->host = host;
  b->blas = host_library();
  f->handling =
      host && (b->entry->is_fortran || !program_has_cblas_xerbla()) ? LEFT_TO_HOST : CHECKED_HERE;
}

// The reference's quick returns. What remains of Level 1 with no elements still sets a result.
static bool settle_empty_call(arguments *a) {
  const routine *r = a->routine;
  const bool runs_backward = r->traits & FORWARD_ONLY && a->operands[r->operand_count - 1].step < 1;
  if (has_size(a, SIZE_M) && a->sizes[SIZE_M] == 0) return true;
  if (!has_size(a, SIZE_N) || (a->sizes[SIZE_N] > 0 && !runs_backward)) return false;
  a->sizes[SIZE_N] = 0;
  return r->operands[0].storage != ELEMENTS;
}

static bool check_and_serve(binding *b, raw_call *call, host_turn *turn) {
  arguments a = read_arguments(b->entry, call, sizeof(int));
  if (a.routine->level > 1 && report_bad_argument(b->name, &a)) return true;
  if (b->host) return serve(b, call, turn);
  if (settle_empty_call(&a)) {
    tally_call(b->name, "nowhere: nothing to do");
  } else if (!is_made_of_gemm(b)) {
    serve_without_host(b->entry, &a, host_absence());
  } else if (!serve(b, call, turn)) {
    gemmtr_by_host_gemm(&a);
    end_host_turn(turn);
  }
  return true;
}

bool serve_exported(exported_function *f, raw_call *call, host_turn *turn) {
  if (f->handling == NOT_YET_BOUND) bind_to_host(f);
  if (f->handling == CHECKED_HERE) return check_and_serve(&f->binding, call, turn);
  *turn = (host_turn){0};
  return !passes_by(f->binding.entry, call) && serve(&f->binding, call, turn);
}
