// Compiling ahead: each routine is called with ANYBLAS_COMPILE_ONLY, in its common forms.
#include "base/error.h"
#include "routines/call.h"
#include "runtime/own_queue.h"

#include <string.h>

// What `names` asks for. A routine may be named more than once, as in "sgemm dgemm".
typedef struct selection {
  unsigned types; // a type_bit() for each that is named on its own
  struct {
    bool is_named, is_batch;
    unsigned types; // that its classic names stand for
  } routines[ROUTINE_COUNT];
  bool names_routines;
} selection;

static anyblas_status read_names(const char *names, selection *chosen) {
  static const char gaps[] = " \t\r\n,";
  for (size_t length = 0; *(names += strspn(names, gaps)); names += length) {
    length = strcspn(names, gaps);
    char word[64] = "";
    for (size_t i = 0; i < length && i < sizeof word - 1; i++)
      word[i] = (char)(names[i] >= 'A' && names[i] <= 'Z' ? names[i] - 'A' + 'a' : names[i]);
    const struct named_routine found = ab_find_routine(word);
    if (ab_find_type(word) && !is_opaque(ab_find_type(word))) {
      chosen->types |= type_bit(ab_find_type(word));
    } else if (found.routine) {
      const ptrdiff_t index = found.routine - ab_routines;
      chosen->names_routines = true;
      chosen->routines[index].is_named |= !found.type;
      chosen->routines[index].is_batch |= found.is_batch;
      chosen->routines[index].types |= found.type ? type_bit(found.type) : 0;
    } else {
      return ab_fail(ANYBLAS_BAD_ARGUMENT, CL_SUCCESS, "names",
                     "\"%.*s\" is neither a routine nor a type", (int)length, names);
    }
  }
  return ANYBLAS_OK;
}

// Each bit of `form` chooses between two ways to call. Most forms lead to the same kernel.
enum { FORMS = 8 };

static struct blas_case common_case(const struct routine *routine, anyblas_type type, int64_t order,
                                    int form) {
  struct blas_case c = ab_usual_case(routine, type);
  c.m = c.n = c.k = order;
  c.band = c.kl = c.ku = 16;
  if (routine_takes(routine, ALPHA)) c.alpha = 2;
  if (routine_takes(routine, BETA)) c.beta = 2;
  if (routine_takes(routine, WINDOW))
    c.m = c.n = 32, c.k = c.filters = order / 16, c.pad = 1;
  else if (!routine_takes(routine, LAYOUT))
    c.n = order * order;
  if (routine_takes(routine, TRANS_A) && form & 1)
    c.transposes[0] = only_transpose(routine) == 'c' ? 'c' : 't';
  if (routine_takes(routine, TRANS_B) && form & 2) c.transposes[1] = 't';
  c.right = routine_takes(routine, SIDE) && form & 2;
  c.lower = routine_takes(routine, UPLO) && form & 4;
  if (routine_takes(routine, NORM)) c.norm = (anyblas_norm)(form & 3);
  if (routine_takes(routine, EPILOGUE)) {
    c.has_fused[(form & 4 ? COL_BIAS : ROW_BIAS) - ROW_SCALE] = true;
    if (type == ANYBLAS_I8) c.output_type = ANYBLAS_F32;
  }
  return c;
}

static anyblas_status compile_case(const struct blas_case *c, cl_command_queue queue) {
  const struct problem problem = ab_lay_out(c);
  const anyblas_call call = {.queue = queue, .flags = ANYBLAS_COMPILE_ONLY};
  struct native_arguments arguments;
  const anyblas_status status = ab_bind_arguments(&arguments, &problem, NULL)
                                    ? arguments.function(&arguments, &call)
                                    : ab_host_out_of_memory();
  ab_release_arguments(&arguments);
  return status == ANYBLAS_UNSUPPORTED ? ANYBLAS_OK : status; // the device may lack the type
}

static anyblas_status compile_routine(const struct routine *routine, anyblas_type type,
                                      bool is_batch, const own_queue *on) {
  // Only a GPU's kernels change with the size.
  for (int64_t order = 256; order <= (on->is_gpu ? 4096 : 256); order *= 4)
    for (int form = 0; form < FORMS; form++) {
      struct blas_case c = common_case(routine, type, order, form);
      if (!(routine->traits & LISTED_BATCH)) TRY(compile_case(&c, on->queue));
      c.batch = 2;
      if (is_batch || routine->traits & LISTED_BATCH) TRY(compile_case(&c, on->queue));
    }
  return ANYBLAS_OK;
}

static anyblas_status compile_selection(const selection *chosen, const own_queue *on) {
  for (int i = 0; i < ROUTINE_COUNT; i++) {
    const struct routine *routine = &ab_routines[i];
    const bool is_wanted =
        chosen->names_routines ? chosen->routines[i].is_named : is_compiled_unnamed(routine);
    const unsigned usual = routine->types,
                   accepted = chosen->names_routines ? routine->accepted_types : usual;
    const unsigned types = chosen->routines[i].types | (!is_wanted      ? 0
                                                        : chosen->types ? chosen->types & accepted
                                                                        : usual);
    for (anyblas_type type = 1; type <= LAST_TYPE; type++)
      if (types & type_bit(type))
        TRY(compile_routine(routine, type, chosen->routines[i].is_batch, on));
  }
  return ANYBLAS_OK;
}

anyblas_status anyblas_fill_cache(cl_device_id device, const char *names) {
  selection chosen = {0};
  TRY(read_names(names ? names : "", &chosen));
  own_queue on;
  anyblas_status status = ab_open_own_queue(device, &on);
  if (!status) status = compile_selection(&chosen, &on);
  ab_close_own_queue(&on);
  return status;
}
