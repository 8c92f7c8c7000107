#include "runtime/self_test.h"

#include "base/error.h"
#include "base/log.h"
#include "plan/gemm/launch.h"
#include "runtime/execute.h"

#include <CL/cl_half.h>
#include <stdlib.h>
#include <string.h>

// The operands are square, and large enough to fill every stage of any tile and leave an edge.
// After each come some columns that must stay zero.
enum { SIDE = 520, ELEMENTS = SIDE * (SIDE + 128) };
enum { TEST_SCRATCH = 8 << 20 };
// The split format gets factors with a leading part and a remainder. The product of the remainders
// is missing from its own, which also shows that the plain kernel did not run in their place.
enum { SPLIT_A = 4096 + 1, SPLIT_B = 8192 + 3, SPLIT_PRODUCT = SPLIT_A * SPLIT_B - 3 };

// Each operand is a sign for its row or column times a sign for k. So a sum can be foretold without
// forming it, and stays small enough for bf16, yet one misplaced element changes it.
static int sign_of(uint32_t salt, uint32_t index) {
  uint32_t bits = (index + salt * SIDE) * 2654435761u;
  bits = (bits ^ bits >> 15) * 2246822519u;
  return bits >> 31 ? -1 : 1;
}
static int a_value(uint32_t i, uint32_t p) { return sign_of(0, i) * sign_of(1, p); }
static int b_value(uint32_t j, uint32_t p) { return sign_of(2, j) * sign_of(3, p); }

static void encode(anyblas_type type, int value, char *to) {
  const float as_float = (float)value;
  const double as_double = value;
  const cl_half as_half = cl_half_from_float(as_float, CL_HALF_RTE);
  if (type == ANYBLAS_I8)
    *to = (char)value;
  else if (type == ANYBLAS_I32)
    memcpy(to, &value, 4);
  else if (type == ANYBLAS_F16)
    memcpy(to, &as_half, 2);
  else if (type == ANYBLAS_BF16)
    memcpy(to, (const char *)&as_float + 2, 2);
  else if (is_double(type))
    memcpy(to, &as_double, 8);
  else
    memcpy(to, &as_float, 4);
}

static int product_value(uint32_t i, uint32_t j) { return sign_of(0, i) * sign_of(2, j); }

// The image of a buffer that holds scale * value(i, j), or null.
static char *host_image(const view *v, int scale, int (*value)(uint32_t, uint32_t)) {
  const int64_t size = type_size(v->type);
  char *image = calloc(ELEMENTS, (size_t)size);
  for (uint32_t i = 0; image && i < SIDE; i++)
    for (uint32_t j = 0; j < SIDE; j++)
      encode(v->type, scale * value(i, j),
             image + (v->offset + i * v->row_stride + j * v->col_stride) * size);
  return image;
}

static anyblas_status upload(const device_state *s, view *v, int scale,
                             int (*value)(uint32_t, uint32_t)) {
  char *image = host_image(v, scale, value);
  if (!image) return ab_host_out_of_memory();
  cl_int code = CL_SUCCESS;
  v->buffer = clCreateBuffer(s->context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR,
                             (size_t)(ELEMENTS * type_size(v->type)), image, &code);
  free(image);
  return code ? ab_driver_failed(code, "clCreateBuffer") : ANYBLAS_OK;
}

static anyblas_status compare(cl_command_queue queue, const view *c, int scale) {
  int sum = 0;
  for (uint32_t p = 0; p < SIDE; p++) sum += sign_of(1, p) * sign_of(3, p);
  const size_t bytes = (size_t)(ELEMENTS * type_size(c->type));
  char *expected = host_image(c, scale * sum, product_value), *found = malloc(bytes);
  anyblas_status status = expected && found ? ANYBLAS_OK : ab_host_out_of_memory();
  if (expected && found) {
    const cl_int code =
        clEnqueueReadBuffer(queue, c->buffer, CL_TRUE, 0, bytes, found, 0, NULL, NULL);
    if (code)
      status = ab_driver_failed(code, "clEnqueueReadBuffer");
    else if (memcmp(expected, found, bytes) != 0)
      status = ab_fail(ANYBLAS_BUILD_FAILED, CL_SUCCESS, "", "a GEMM kernel failed its self-test");
  }
  free(expected);
  free(found);
  return status;
}

static anyblas_status multiply(device_state *s, const step *tested, cl_command_queue queue,
                               const view v[3]) {
  solver_hints same_choice = {2,
                              {{PROBLEM_GEMM, tested->choice, (1u << MAX_PARAMETERS) - 1},
                               {PROBLEM_GEMM, .choice.solver = &ab_gemm_words}}};
  // Slices of k would take another kernel. Their count is a mainloop's last parameter.
  same_choice.list[0].choice.values[parameter_count(tested->choice.solver) - 1] = 1;
  const anyblas_type format = tested->kernel->self_test.a_type;
  const plan_setting setting = {.device = &s->facts,
                                .hints = &same_choice,
                                .scratch_limit = TEST_SCRATCH,
                                .math = format == PACKED_SPLIT  ? MATH_SPLIT
                                        : format == PACKED_TF32 ? MATH_TF32
                                                                : MATH_PLAIN};
  const problem product = ab_gemm_problem(ONE, v[0], ab_transposed(v[1]), ZERO, v[2], 1);
  planner plan;
  chain commands = {.queue = queue, .in_order = true};
  retry_kind retry = NO_RETRY;
  anyblas_status status = ab_make_plan(&plan, &setting, &product);
  if (!status) status = ab_execute(s, &s->pool, &plan, &commands, false, &retry);
  if (commands.last) clReleaseEvent(commands.last);
  ab_free_plan(&plan);
  return retry == RETRY_OTHER_KERNEL ? ANYBLAS_BUILD_FAILED : status;
}

static view square(anyblas_type type, bool transposed, bool aligned) {
  view v = ab_dense_view(type, SIDE, SIDE, SIDE);
  v.offset = aligned ? 0 : 1;
  return transposed ? ab_transposed(v) : v;
}

static anyblas_status test_in(device_state *s, cl_command_queue queue, const step *tested) {
  const gemm_class *of = &tested->kernel->self_test;
  const bool splits = of->a_type == PACKED_SPLIT;
  const anyblas_type type = of->a_type == PACKED_I8        ? ANYBLAS_I8
                            : is_packed_format(of->a_type) ? ANYBLAS_F32
                                                           : of->a_type;
  view v[3] = {square(type, of->a_along_k, of->inputs_aligned),
               square(type, of->b_along_k, of->inputs_aligned),
               square(splits ? ANYBLAS_F32 : of->output_type, false, of->output_aligned)};
  anyblas_status status = upload(s, &v[0], splits ? SPLIT_A : 1, a_value);
  if (!status) status = upload(s, &v[1], splits ? SPLIT_B : 1, b_value);
  if (!status) status = upload(s, &v[2], 1, product_value);
  if (!status) status = multiply(s, tested, queue, v);
  if (!status) status = compare(queue, &v[2], splits ? SPLIT_PRODUCT : 1);
  for (int i = 0; i < 3; i++)
    if (v[i].buffer) clReleaseMemObject(v[i].buffer);
  return status;
}

anyblas_status ab_self_test(const device_state *s, const step *tested) {
  ab_log("self-testing %s", tested->kernel->key.files->entry);
  device_state *apart = NULL;
  cl_command_queue queue = NULL;
  TRY(ab_create_private_state(s, &apart, &queue));
  const anyblas_status status = test_in(apart, queue, tested);
  clFinish(queue);
  ab_release_state(apart);
  return status;
}
