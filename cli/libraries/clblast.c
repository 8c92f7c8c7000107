/* CLBlast, on the same device and queue as anyblas. */
#include "libraries/library.h"

#include <ctype.h>
#include <dlfcn.h>

enum { CROSS_CORRELATION = 151, CONVOLUTION = 152, NOT_IMPLEMENTED = -1024 };

static void *clblast;

static ffi_type *two_floats[] = {&ffi_type_float, &ffi_type_float, NULL};
static ffi_type *two_doubles[] = {&ffi_type_double, &ffi_type_double, NULL};
static ffi_type float2_type = {sizeof(cl_float2), _Alignof(cl_float2), FFI_TYPE_STRUCT, two_floats};
static ffi_type double2_type = {sizeof(cl_double2), _Alignof(cl_double2), FFI_TYPE_STRUCT,
                                two_doubles};
static ffi_type *const scalar_types[] = {[ANYBLAS_F32] = &ffi_type_float,
                                         [ANYBLAS_F64] = &ffi_type_double,
                                         [ANYBLAS_C32] = &float2_type,
                                         [ANYBLAS_C64] = &double2_type};

static bool open_library(const struct device *device, struct loaded *loaded, struct text *why) {
  (void)device;
  clblast = dlopen("libclblast.so.1", RTLD_NOW);
  if (!clblast) return REFUSE(why, "%s", dlerror());
  loaded->about =
      text_of("with the parameters that it ships, %s", foreign_file(clblast, "CLBlastSgemm").chars);
  if (dlsym(clblast, "anyblas_version"))
    loaded->handicap = text_of("this is anyblas's drop-in, not CLBlast");
  return true;
}

static void push_operand(struct binding *binding, enum symbol name) {
  const struct problem *problem = binding->problem;
  const struct operand *operand = &problem->operands[name];
  bool is_listed = problem->c.routine->traits & LISTED_BATCH;
  foreign_push_pointer(&binding->call, binding->buffers[name]);
  if (is_listed) {
    size_t *offsets = binding_list(binding, sizeof *offsets);
    for (int64_t item = 0; item < problem->items; item++)
      offsets[item] = (size_t)(operand->offset + item * operand->batch_stride);
    foreign_push_pointer(&binding->call, offsets);
  } else {
    foreign_push_size(&binding->call, operand->offset);
  }
  push_spacing(binding, name, foreign_push_size);
  if (problem->c.batch && !is_listed) foreign_push_size(&binding->call, operand->batch_stride);
}

static void push_scalar(struct binding *binding, enum symbol which) {
  anyblas_type type;
  const void *scalar = binding_scalar(binding, which, &type);
  if (binding->problem->c.routine->traits & LISTED_BATCH) {
    void *scalars = binding_list(binding, anyblas_type_size(type));
    for (int64_t item = 0; item < binding->problem->items; item++)
      number_store(type, scalars, item, number_load(type, scalar, 0));
    foreign_push_pointer(&binding->call, scalars);
  } else {
    foreign_push(&binding->call, scalar_types[type], scalar);
  }
}

static void push_window(struct foreign_call *call, const struct blas_case *c) {
  const int64_t sizes[] = {c->k,        c->m,       c->n,      c->filter, c->filter,
                           c->pad,      c->pad,     c->stride, c->stride, c->dilation,
                           c->dilation, c->filters, c->images};
  size_t count = COUNT_OF(sizes) - (routine_takes(c->routine, FILTER_COUNT) ? 0 : 2);
  foreign_push_int(call, c->flip ? CONVOLUTION : CROSS_CORRELATION);
  for (size_t i = 0; i < count; i++) foreign_push_size(call, sizes[i]);
}

static bool bind(struct binding *binding) {
  const struct blas_case *c = &binding->problem->c;
  struct foreign_call *call = &binding->call;
  struct text name = routine_classic_name(c->routine, c->type);
  /* Its half-precision routines sum in half, which is not the same work. */
  if (!*name.chars || is_16_bit(c->type) || c->output_type != c->type || case_increment(c, X) < 0 ||
      case_increment(c, Y) < 0 || case_increment(c, Z) < 0 || !problem_fits_int(binding->problem))
    return false;

  for (const enum symbol *parameter = c->routine->form->parameters; *parameter; parameter++) {
    if (cblas_constant(c, *parameter))
      foreign_push_int(call, cblas_constant(c, *parameter));
    else if (*parameter == ALPHA || *parameter == BETA)
      push_scalar(binding, *parameter);
    else if (*parameter == WINDOW)
      push_window(call, c);
    else if (is_size(*parameter))
      push_sizes(binding, *parameter, foreign_push_size);
    else if (is_operand(*parameter) && *parameter != RESULT)
      push_operand(binding, *parameter);
    /* A result comes before the inputs. */
    if (*parameter == N && routine_takes(c->routine, RESULT)) push_operand(binding, RESULT);
  }
  if (c->batch) {
    foreign_push_size(call, c->batch);
    text_append(&name, c->routine->traits & LISTED_BATCH ? "Batched" : "StridedBatched");
  }
  foreign_push_pointer(call, &binding->device->queue);
  foreign_push_pointer(call, NULL);
  char *type_letter = name.chars + (c->routine->traits & INDEX_RESULT ? 1 : 0);
  *type_letter = (char)toupper((unsigned char)*type_letter);
  return foreign_prepare(call, binding->stand_in ? binding->stand_in : clblast,
                         text_of("CLBlast%s", name.chars).chars, &ffi_type_sint);
}

static bool run(struct binding *binding, struct text *why) {
  int status = (int)foreign_invoke(&binding->call).integer;
  binding->is_stub = status == NOT_IMPLEMENTED;
  return status == 0 || REFUSE(why, "status %d", status);
}

const struct library library_clblast = {.name = "CLBlast",
                                        .memory = &opencl_memory,
                                        .variables = {"CLBLAST_"},
                                        .open = open_library,
                                        .bind = bind,
                                        .run = run};
