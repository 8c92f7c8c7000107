/* anyblas takes the operands and scalars of the classic signature, in the same order. Its
 * descriptors carry the rest. */
#include "libraries/library.h"

#include <dlfcn.h>

/* An ABI passes a struct of this size by its size and alignment alone, whatever it holds. */
static ffi_type *opaque_fields[] = {&ffi_type_uint64, NULL};
#define OPAQUE_STRUCT(type)                                                                        \
  { sizeof(type), _Alignof(type), FFI_TYPE_STRUCT, opaque_fields }
static ffi_type scalar_type = OPAQUE_STRUCT(anyblas_scalar);
static ffi_type vector_type = OPAQUE_STRUCT(anyblas_vector);
static ffi_type matrix_type = OPAQUE_STRUCT(anyblas_matrix);
static ffi_type window_type = OPAQUE_STRUCT(anyblas_window);

static anyblas_matrix matrix_of(const struct operand *operand, cl_mem buffer) {
  anyblas_matrix a = (operand->row_major ? anyblas_row_major : anyblas_col_major)(
      operand->type, buffer, operand->rows, operand->cols);
  if (operand->storage == BANDED) a = anyblas_banded(a, operand->kl, operand->ku);
  if (operand->structure != GENERAL) a = operand->lower ? anyblas_lower(a) : anyblas_upper(a);
  if (operand->unit) a = anyblas_unit_diagonal(a);
  if (operand->transpose == 't') a = anyblas_transposed(a);
  if (operand->transpose == 'c') a = anyblas_adjoint(a);
  a.batch_stride = operand->batch_stride;
  return anyblas_placed(a, operand->offset, operand->ld);
}

static anyblas_vector vector_of(const struct operand *operand, cl_mem buffer) {
  anyblas_vector x =
      anyblas_strided(operand->type, buffer, operand->rows, operand->offset, operand->increment);
  x.batch_stride = operand->batch_stride;
  return x;
}

static void push_epilogue(struct binding *binding) {
  anyblas_epilogue *e = &binding->epilogue;
  anyblas_vector *vectors[] = {&e->row_scale, &e->col_scale, &e->row_bias, &e->col_bias};
  FOR_EACH_OPERAND(name, binding->problem) {
    if (is_fused(name))
      *vectors[name - ROW_SCALE] =
          vector_of(&binding->problem->operands[name], binding->buffers[name]);
  }
  e->activation = binding->problem->c.activation;
  foreign_push_pointer(&binding->call, e);
}

static void push_operand(struct binding *binding, enum symbol name) {
  const struct problem *problem = binding->problem;
  const struct operand *operand = &problem->operands[name];
  if (is_matrix(name)) {
    anyblas_matrix a = matrix_of(operand, binding->buffers[name]);
    foreign_push(&binding->call, &matrix_type, &a);
  } else {
    anyblas_vector x = vector_of(operand, binding->buffers[name]);
    foreign_push(&binding->call, &vector_type, &x);
  }
  if (problem->c.routine->traits & LISTED_BATCH) {
    int64_t *offsets = binding_list(binding, sizeof *offsets);
    for (int64_t item = 0; item < problem->items; item++)
      offsets[item] = item * operand->batch_stride;
    foreign_push_pointer(&binding->call, offsets);
  }
}

static void push_scalar(struct binding *binding, number value) {
  unsigned traits = binding->problem->c.routine->traits;
  anyblas_scalar scalar = anyblas_complex(creal(value), cimag(value));
  if (traits & LISTED_BATCH) {
    anyblas_scalar *scalars = binding_list(binding, sizeof *scalars);
    for (int64_t item = 0; item < binding->problem->items; item++) scalars[item] = scalar;
    foreign_push_pointer(&binding->call, scalars);
  } else if (traits & FLOAT_ALPHA) {
    foreign_push(&binding->call, &ffi_type_float, &(float){(float)scalar.re});
  } else if (traits & DOUBLE_ALPHA) {
    foreign_push(&binding->call, &ffi_type_double, &scalar.re);
  } else {
    foreign_push(&binding->call, &scalar_type, &scalar);
  }
}

static void push_window(struct foreign_call *call, const struct blas_case *c) {
  anyblas_window window = {.channels = c->k, .height = c->m, .width = c->n};
  window.filter_height = window.filter_width = c->filter;
  window.pad_y = window.pad_x = c->pad;
  window.stride_y = window.stride_x = c->stride;
  window.dilation_y = window.dilation_x = c->dilation;
  window.flags = c->flip ? ANYBLAS_FLIP_FILTER : 0;
  foreign_push(call, &window_type, &window);
}

static struct text function_name(const struct blas_case *c) {
  bool is_strided = c->batch && c->routine->traits & STRIDED_BATCH;
  return text_of("anyblas_%s%s", c->routine->name, is_strided ? "_strided_batched" : "");
}

static bool bind(struct binding *binding) {
  const struct blas_case *c = &binding->problem->c;
  struct foreign_call *call = &binding->call;
  for (const enum symbol *parameter = c->routine->form->parameters; *parameter; parameter++)
    switch (*parameter) {
    case SIDE: foreign_push_int(call, c->right ? ANYBLAS_RIGHT : ANYBLAS_LEFT); break;
    case ALPHA: push_scalar(binding, c->alpha); break;
    case BETA: push_scalar(binding, c->beta); break;
    case WINDOW: push_window(call, c); break;
    case EPILOGUE: push_epilogue(binding); break;
    case IMAGE_COUNT: foreign_push_int64(call, c->images); break;
    case FILTER_COUNT: foreign_push_int64(call, c->filters); break;
    default:
      if (is_operand(*parameter)) push_operand(binding, *parameter);
    }
  if (c->batch) foreign_push_int64(call, c->batch);
  binding->options.flags |= c->math;
  binding->options.queue = binding->device->queue;
  binding->options.solver = *c->solver ? c->solver : NULL;
  foreign_push_pointer(call, &binding->options);
  return foreign_prepare(call, RTLD_DEFAULT, function_name(c).chars, &ffi_type_sint);
}

static bool run(struct binding *binding, struct text *why) {
  return foreign_invoke(&binding->call).integer == ANYBLAS_OK ||
         REFUSE(why, "%s", anyblas_last_error()->message);
}

static bool open_library(const struct device *device, struct loaded *loaded, struct text *why) {
  (void)device, (void)why;
  loaded->about =
      text_of("%s, %s", anyblas_version(), foreign_file(RTLD_DEFAULT, "anyblas_gemm").chars);
  return true;
}

const struct library library_anyblas = {
    .name = "anyblas", .memory = &opencl_memory, .open = open_library, .bind = bind, .run = run};

anyblas_status plan_problem(const struct device *device, const struct problem *problem,
                            uint32_t flags, anyblas_report *report, struct text *why) {
  struct binding binding = {device, problem,
                            .options = {.flags = flags | ANYBLAS_PLAN_ONLY, .report = report}};
  anyblas_status status = ANYBLAS_UNSUPPORTED;
  if (bind(&binding))
    status = run(&binding, why) ? ANYBLAS_OK : anyblas_last_error()->status;
  else
    *why = text_of("libanyblas %s has no %s", anyblas_version(), function_name(&problem->c).chars);
  binding_free_lists(&binding);
  return status;
}
