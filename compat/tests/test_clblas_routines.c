// Every BLAS function of clBLAS: its result beside Netlib's, its events, and its status codes.
#include "support.h"

#include <clBLAS.h>

#include <string.h>

// ---- The arguments of the next call

typedef struct operand {
  array data;
  cl_mem buffer;
  size_t offset;
  int step;
} operand;

static anyblas_type type;
static size_t m, n, k, kl, ku;
static operand operands[6], *const a = operands, *const b = a + 1, *const c = a + 2,
                                   *const x = a + 3, *const y = a + 4, *const result = a + 5;
static clblasOrder layout;
static clblasSide side;
static clblasUplo uplo;
static clblasTranspose trans, trans_b;
static clblasDiag diag;
static double complex z_alpha, z_beta;
static cl_uint queue_count, wait_count;
static cl_command_queue queues[3];
static cl_event *wait_list, events[3];

enum { ELEMENTS = 100 };

static bool is_double(void) { return type == ANYBLAS_F64 || type == ANYBLAS_C64; }

// A's elements are units, so that solves are exact wherever its diagonal lies.
static void draw_arguments(anyblas_type of_type, anyblas_type of_result) {
  const double complex units[] = {1, -1, I, -I};
  type = of_type;
  for (operand *o = a; o <= result; o++) {
    o->data = new_array(o == result ? of_result : type, ELEMENTS, UNWRITTEN);
    for (int i = 0; i < ELEMENTS; i++)
      o->data.values[i] = o == result ? 77
                          : o == a    ? units[random_below(is_complex_type(type) ? 4 : 2)]
                                      : small_integer(type);
    upload(&o->data);
    *o = (operand){o->data, o->data.buffer, (size_t)(o - a) + 1, 7 + (int)(o - a)};
  }
  m = 4, n = 5, k = 3, kl = 1, ku = 2;
  x->step = 2, y->step = -3;
  layout = (clblasOrder)random_below(2), side = (clblasSide)random_below(2);
  uplo = (clblasUplo)random_below(2), diag = (clblasDiag)random_below(2);
  trans = (clblasTranspose)random_below(3), trans_b = (clblasTranspose)random_below(3);
  z_alpha = is_complex_type(type) ? CMPLX(2, 1) : 2;
  z_beta = is_complex_type(type) ? CMPLX(-3, 2) : -3;
  queue_count = 1, queues[0] = test_queue;
  wait_count = 0, wait_list = NULL;
  memset(events, 0, sizeof events);
}

static void free_arguments(void) {
  for (operand *o = a; o <= result; o++) free_array(&o->data);
}

// ---- Calling clBLAS in the type of the moment, and Netlib in double complex

#define WITH_SCALARS(function, real_type, scalar_type, make, ...)                                  \
  __extension__({                                                                                  \
    __attribute__((unused)) const real_type real_alpha = 2, real_beta = -3;                        \
    __attribute__((unused)) const scalar_type alpha = make(2, 1), beta = make(-3, 2);              \
    function(__VA_ARGS__, queue_count, queues, wait_count, wait_list, events);                     \
  })
#define REAL_PART(re, im) re
#define IN_REAL(s, d, ...)                                                                         \
  (is_double() ? WITH_SCALARS(clblas##d, double, double, REAL_PART, __VA_ARGS__)                   \
               : WITH_SCALARS(clblas##s, float, float, REAL_PART, __VA_ARGS__))
#define IN_COMPLEX(c, z, ...)                                                                      \
  (is_double() ? WITH_SCALARS(clblas##z, double, cl_double2, doubleComplex, __VA_ARGS__)           \
               : WITH_SCALARS(clblas##c, float, cl_float2, floatComplex, __VA_ARGS__))
#define IN_ANY(s, d, c, z, ...)                                                                    \
  (is_complex_type(type) ? IN_COMPLEX(c, z, __VA_ARGS__) : IN_REAL(s, d, __VA_ARGS__))
#define IN_ALL(stem, ...) IN_ANY(S##stem, D##stem, C##stem, Z##stem, __VA_ARGS__)

#define AT(o) (o)->buffer, (o)->offset
#define VEC(o) AT(o), (o)->step
#define MAT(o) AT(o), (size_t)(o)->step
#define HOST(o) ((o)->data.values + (o)->offset)
#define STEPPED(o) HOST(o), (o)->step
#define LAYOUT (layout == clblasRowMajor ? CblasRowMajor : CblasColMajor)
#define SIDE (side == clblasLeft ? CblasLeft : CblasRight)
#define UPLO (uplo == clblasUpper ? CblasUpper : CblasLower)
#define DIAG (diag == clblasUnit ? CblasUnit : CblasNonUnit)
#define OP(t)                                                                                      \
  ((t) == clblasNoTrans ? CblasNoTrans : (t) == clblasTrans ? CblasTrans : CblasConjTrans)
#define TRIANGLE layout, uplo, trans, diag
#define HOST_TRIANGLE LAYOUT, UPLO, OP(trans), DIAG
#define TRANSPOSED (trans ? clblasTrans : clblasNoTrans)
#define ADJOINT (trans ? clblasConjTrans : clblasNoTrans)

// A routine's function makes clBLAS's call, or Netlib's.
#define ROUTINE(name, call, oracle)                                                                \
  static int name(bool on_host) {                                                                  \
    if (!on_host) return call;                                                                     \
    oracle;                                                                                        \
    return 0;                                                                                      \
  }

static void rotm_on_host(void) {
  double param[5];
  for (int i = 0; i < 5; i++) param[i] = creal(HOST(result)[i]);
  cblas_drotm(n, (double *)HOST(x), 2 * x->step, (double *)HOST(y), 2 * y->step, param);
}

// clang-format off
ROUTINE(swap, IN_ALL(swap, n, VEC(x), VEC(y)), cblas_zswap(n, STEPPED(x), STEPPED(y)))
ROUTINE(scal, IN_ALL(scal, n, alpha, VEC(x)), cblas_zscal(n, &z_alpha, STEPPED(x)))
ROUTINE(scal_real, IN_COMPLEX(Csscal, Zdscal, n, real_alpha, VEC(x)), cblas_zdscal(n, 2, STEPPED(x)))
ROUTINE(copy, IN_ALL(copy, n, VEC(x), VEC(y)), cblas_zcopy(n, STEPPED(x), STEPPED(y)))
ROUTINE(axpy, IN_ALL(axpy, n, alpha, VEC(x), VEC(y)), cblas_zaxpy(n, &z_alpha, STEPPED(x), STEPPED(y)))
ROUTINE(rot, IN_ANY(Srot, Drot, Csrot, Zdrot, n, VEC(x), VEC(y), real_alpha, real_beta),
        cblas_zdrot(n, STEPPED(x), STEPPED(y), 2, -3))
ROUTINE(rotm, IN_REAL(Srotm, Drotm, n, VEC(x), VEC(y), AT(result)), rotm_on_host())
ROUTINE(dotu, IN_ANY(Sdot, Ddot, Cdotu, Zdotu, n, AT(result), VEC(x), VEC(y), NULL),
        cblas_zdotu_sub(n, STEPPED(x), STEPPED(y), HOST(result)))
ROUTINE(dotc, IN_COMPLEX(Cdotc, Zdotc, n, AT(result), VEC(x), VEC(y), NULL),
        cblas_zdotc_sub(n, STEPPED(x), STEPPED(y), HOST(result)))
ROUTINE(nrm2, IN_ANY(Snrm2, Dnrm2, Scnrm2, Dznrm2, n, AT(result), VEC(x), NULL),
        *HOST(result) = cblas_dznrm2(n, STEPPED(x)))
ROUTINE(asum, IN_ANY(Sasum, Dasum, Scasum, Dzasum, n, AT(result), VEC(x), NULL),
        *HOST(result) = cblas_dzasum(n, STEPPED(x)))
ROUTINE(amax, IN_ANY(iSamax, iDamax, iCamax, iZamax, n, AT(result), VEC(x), NULL),
        *HOST(result) = 1 + cblas_izamax(n, STEPPED(x)))

ROUTINE(gemv, IN_ALL(gemv, layout, trans, m, n, alpha, MAT(a), VEC(x), beta, VEC(y)),
        cblas_zgemv(LAYOUT, OP(trans), m, n, &z_alpha, STEPPED(a), STEPPED(x), &z_beta, STEPPED(y)))
ROUTINE(gbmv, IN_ALL(gbmv, layout, trans, m, n, kl, ku, alpha, MAT(a), VEC(x), beta, VEC(y)),
        cblas_zgbmv(LAYOUT, OP(trans), m, n, kl, ku, &z_alpha, STEPPED(a), STEPPED(x), &z_beta, STEPPED(y)))
ROUTINE(hemv, IN_ANY(Ssymv, Dsymv, Chemv, Zhemv, layout, uplo, n, alpha, MAT(a), VEC(x), beta, VEC(y)),
        cblas_zhemv(LAYOUT, UPLO, n, &z_alpha, STEPPED(a), STEPPED(x), &z_beta, STEPPED(y)))
ROUTINE(hbmv, IN_ANY(Ssbmv, Dsbmv, Chbmv, Zhbmv, layout, uplo, n, k, alpha, MAT(a), VEC(x), beta, VEC(y)),
        cblas_zhbmv(LAYOUT, UPLO, n, k, &z_alpha, STEPPED(a), STEPPED(x), &z_beta, STEPPED(y)))
ROUTINE(hpmv, IN_ANY(Sspmv, Dspmv, Chpmv, Zhpmv, layout, uplo, n, alpha, AT(a), VEC(x), beta, VEC(y)),
        cblas_zhpmv(LAYOUT, UPLO, n, &z_alpha, HOST(a), STEPPED(x), &z_beta, STEPPED(y)))
ROUTINE(trmv, IN_ALL(trmv, TRIANGLE, n, MAT(a), VEC(x), NULL),
        cblas_ztrmv(HOST_TRIANGLE, n, STEPPED(a), STEPPED(x)))
ROUTINE(tbmv, IN_ALL(tbmv, TRIANGLE, n, k, MAT(a), VEC(x), NULL),
        cblas_ztbmv(HOST_TRIANGLE, n, k, STEPPED(a), STEPPED(x)))
ROUTINE(tpmv, IN_ALL(tpmv, TRIANGLE, n, AT(a), VEC(x), NULL),
        cblas_ztpmv(HOST_TRIANGLE, n, HOST(a), STEPPED(x)))
ROUTINE(trsv, IN_ALL(trsv, TRIANGLE, n, MAT(a), VEC(x)),
        cblas_ztrsv(HOST_TRIANGLE, n, STEPPED(a), STEPPED(x)))
ROUTINE(tbsv, IN_ALL(tbsv, TRIANGLE, n, k, MAT(a), VEC(x)),
        cblas_ztbsv(HOST_TRIANGLE, n, k, STEPPED(a), STEPPED(x)))
ROUTINE(tpsv, IN_ALL(tpsv, TRIANGLE, n, AT(a), VEC(x)),
        cblas_ztpsv(HOST_TRIANGLE, n, HOST(a), STEPPED(x)))
ROUTINE(geru, IN_ANY(Sger, Dger, Cgeru, Zgeru, layout, m, n, alpha, VEC(x), VEC(y), MAT(a)),
        cblas_zgeru(LAYOUT, m, n, &z_alpha, STEPPED(x), STEPPED(y), STEPPED(a)))
ROUTINE(gerc, IN_COMPLEX(Cgerc, Zgerc, layout, m, n, alpha, VEC(x), VEC(y), MAT(a)),
        cblas_zgerc(LAYOUT, m, n, &z_alpha, STEPPED(x), STEPPED(y), STEPPED(a)))
ROUTINE(her, IN_ANY(Ssyr, Dsyr, Cher, Zher, layout, uplo, n, real_alpha, VEC(x), MAT(a)),
        cblas_zher(LAYOUT, UPLO, n, 2, STEPPED(x), STEPPED(a)))
ROUTINE(hpr, IN_ANY(Sspr, Dspr, Chpr, Zhpr, layout, uplo, n, real_alpha, VEC(x), AT(a)),
        cblas_zhpr(LAYOUT, UPLO, n, 2, STEPPED(x), HOST(a)))
ROUTINE(her2, IN_ANY(Ssyr2, Dsyr2, Cher2, Zher2, layout, uplo, n, alpha, VEC(x), VEC(y), MAT(a)),
        cblas_zher2(LAYOUT, UPLO, n, &z_alpha, STEPPED(x), STEPPED(y), STEPPED(a)))
ROUTINE(hpr2, IN_ANY(Sspr2, Dspr2, Chpr2, Zhpr2, layout, uplo, n, alpha, VEC(x), VEC(y), AT(a)),
        cblas_zhpr2(LAYOUT, UPLO, n, &z_alpha, STEPPED(x), STEPPED(y), HOST(a)))

ROUTINE(gemm, IN_ALL(gemm, layout, trans, trans_b, m, n, k, alpha, MAT(a), MAT(b), beta, MAT(c)),
        cblas_zgemm(LAYOUT, OP(trans), OP(trans_b), m, n, k, &z_alpha, STEPPED(a), STEPPED(b), &z_beta, STEPPED(c)))
ROUTINE(symm, IN_ALL(symm, layout, side, uplo, m, n, alpha, MAT(a), MAT(b), beta, MAT(c)),
        cblas_zsymm(LAYOUT, SIDE, UPLO, m, n, &z_alpha, STEPPED(a), STEPPED(b), &z_beta, STEPPED(c)))
ROUTINE(hemm, IN_COMPLEX(Chemm, Zhemm, layout, side, uplo, m, n, alpha, MAT(a), MAT(b), beta, MAT(c)),
        cblas_zhemm(LAYOUT, SIDE, UPLO, m, n, &z_alpha, STEPPED(a), STEPPED(b), &z_beta, STEPPED(c)))
ROUTINE(syrk, IN_ALL(syrk, layout, uplo, TRANSPOSED, n, k, alpha, MAT(a), beta, MAT(c)),
        cblas_zsyrk(LAYOUT, UPLO, OP(TRANSPOSED), n, k, &z_alpha, STEPPED(a), &z_beta, STEPPED(c)))
ROUTINE(herk, IN_COMPLEX(Cherk, Zherk, layout, uplo, ADJOINT, n, k, real_alpha, MAT(a), real_beta, MAT(c)),
        cblas_zherk(LAYOUT, UPLO, OP(ADJOINT), n, k, 2, STEPPED(a), -3, STEPPED(c)))
ROUTINE(syr2k, IN_ALL(syr2k, layout, uplo, TRANSPOSED, n, k, alpha, MAT(a), MAT(b), beta, MAT(c)),
        cblas_zsyr2k(LAYOUT, UPLO, OP(TRANSPOSED), n, k, &z_alpha, STEPPED(a), STEPPED(b), &z_beta, STEPPED(c)))
ROUTINE(her2k, IN_COMPLEX(Cher2k, Zher2k, layout, uplo, ADJOINT, n, k, alpha, MAT(a), MAT(b), real_beta, MAT(c)),
        cblas_zher2k(LAYOUT, UPLO, OP(ADJOINT), n, k, &z_alpha, STEPPED(a), STEPPED(b), -3, STEPPED(c)))
ROUTINE(trmm, IN_ALL(trmm, layout, side, uplo, trans, diag, m, n, alpha, MAT(a), MAT(b)),
        cblas_ztrmm(LAYOUT, SIDE, UPLO, OP(trans), DIAG, m, n, &z_alpha, STEPPED(a), STEPPED(b)))
ROUTINE(trsm, IN_ALL(trsm, layout, side, uplo, trans, diag, m, n, alpha, MAT(a), MAT(b)),
        cblas_ztrsm(LAYOUT, SIDE, UPLO, OP(trans), DIAG, m, n, &z_alpha, STEPPED(a), STEPPED(b)))
// clang-format on

// Types: r for real, c for complex. Operands: a capital has a step; 1 and 2 are a result that is
// reported as x or y. Result: r for real, i for an index.
static const struct routine {
  const char *name;
  int (*run)(bool on_host);
  const char *types, *operands;
  char result;
} routines[] = {
#define ROW(name, ...)                                                                             \
  { #name, name, __VA_ARGS__ }
    ROW(swap, "rc", "XY"),      ROW(scal, "rc", "X"),       ROW(scal_real, "c", "X"),
    ROW(copy, "rc", "XY"),      ROW(axpy, "rc", "XY"),      ROW(rot, "rc", "XY"),
    ROW(rotm, "r", "XY2"),      ROW(dotu, "rc", "XY2"),     ROW(dotc, "c", "XY2"),
    ROW(nrm2, "rc", "X2", 'r'), ROW(asum, "rc", "X1", 'r'), ROW(amax, "rc", "X1", 'i'),
    ROW(gemv, "rc", "AXY"),     ROW(gbmv, "rc", "AXY"),     ROW(hemv, "rc", "AXY"),
    ROW(hbmv, "rc", "AXY"),     ROW(hpmv, "rc", "aXY"),     ROW(trmv, "rc", "AX"),
    ROW(tbmv, "rc", "AX"),      ROW(tpmv, "rc", "aX"),      ROW(trsv, "rc", "AX"),
    ROW(tbsv, "rc", "AX"),      ROW(tpsv, "rc", "aX"),      ROW(geru, "rc", "AXY"),
    ROW(gerc, "c", "AXY"),      ROW(her, "rc", "AX"),       ROW(hpr, "rc", "aX"),
    ROW(her2, "rc", "AXY"),     ROW(hpr2, "rc", "aXY"),     ROW(gemm, "rc", "ABC"),
    ROW(symm, "rc", "ABC"),     ROW(hemm, "c", "ABC"),      ROW(syrk, "rc", "AC"),
    ROW(herk, "c", "AC"),       ROW(syr2k, "rc", "ABC"),    ROW(her2k, "c", "ABC"),
    ROW(trmm, "rc", "AB"),      ROW(trsm, "rc", "AB")};

static const anyblas_type types[] = {ANYBLAS_F32, ANYBLAS_F64, ANYBLAS_C32, ANYBLAS_C64};

static void for_each_function(void (*check)(const struct routine *r)) {
  for (const struct routine *r = routines; r < routines + LENGTH(routines); r++)
    for (int t = 0; t < LENGTH(types); t++) {
      if (!strchr(r->types, t < 2 ? 'r' : 'c') || !device_has_type(types[t])) continue;
      draw_arguments(types[t], r->result == 'i' ? ANYBLAS_U32 : types[r->result ? t % 2 : t]);
      check(r);
      free_arguments();
    }
}

// ---- Results and events

static cl_int status_of(cl_event event) {
  cl_int status = -1;
  clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  return status;
}

// On three queues, behind a user event.
static void check_result(const struct routine *r) {
  if (r->run == rotm) {
    memcpy(HOST(result), (double complex[]){-1, 2, -3, 1, 4}, 5 * sizeof(double complex));
    upload(&result->data);
    result->buffer = result->data.buffer;
  }
  cl_event user_event = clCreateUserEvent(test_context, NULL);
  wait_list = &user_event, wait_count = 1, queue_count = 3;
  for (int q = 1; q < 3; q++) queues[q] = clCreateCommandQueue(test_context, test_device, 0, NULL);
  const int code = r->run(false);
  int finished = 0;
  for (int q = 0; q < 3 && !code; q++) finished += status_of(events[q]) <= CL_COMPLETE;
  clSetUserEventStatus(user_event, CL_COMPLETE);
  assert_int_equal(code, clblasSuccess);
  assert_int_equal(finished, 0);

  assert_int_equal(clFinish(queues[2]), CL_SUCCESS);
  assert_int_equal(status_of(events[0]), CL_COMPLETE);
  for (int q = 0; q < 3; q++) {
    cl_command_queue owner = NULL;
    clGetEventInfo(events[q], CL_EVENT_COMMAND_QUEUE, sizeof(void *), &owner, NULL);
    assert_ptr_equal(owner, queues[q]);
    assert_int_equal(clWaitForEvents(1, &events[q]), CL_SUCCESS);
    clReleaseEvent(events[q]);
    if (q) clReleaseCommandQueue(queues[q]);
  }
  clReleaseEvent(user_event);

  r->run(true);
  for (operand *o = a; o <= result; o++)
    assert_on_device(&o->data, r->run == nrm2 ? 20 * epsilon_of(type) : 0, "%s %s, operand %d",
                     r->name, name_of_type(type), (int)(o - a));
}

static void results_match_netlib(void **state) {
  seed_random(1);
  for (int round = 0; round < (testing_all() ? 12 : 1); round++) for_each_function(check_result);
}

// ---- Status codes

#define assert_code_with(variable, value, expected)                                                \
  do {                                                                                             \
    const __typeof__(variable) former = variable;                                                  \
    (variable) = value;                                                                            \
    const int code = r->run(false);                                                                \
    (variable) = former;                                                                           \
    if (code != (expected))                                                                        \
      fail_msg("%s %s with " #variable " = " #value ": %d, not %d", r->name, name_of_type(type),   \
               code, expected);                                                                    \
    assert_null(events[0]);                                                                        \
  } while (0)

static void check_codes(const struct routine *r) {
  static const struct {
    char letter;
    int operand, invalid, too_small, bad_step;
  } faults[] = {{'A', 0, clblasInvalidMatA, clblasInsufficientMemMatA, clblasInvalidLeadDimA},
                {'a', 0, clblasInvalidMatA, clblasInsufficientMemMatA},
                {'B', 1, clblasInvalidMatB, clblasInsufficientMemMatB, clblasInvalidLeadDimB},
                {'C', 2, clblasInvalidMatC, clblasInsufficientMemMatC, clblasInvalidLeadDimC},
                {'X', 3, clblasInvalidVecX, clblasInsufficientMemVecX, clblasInvalidIncX},
                {'Y', 4, clblasInvalidVecY, clblasInsufficientMemVecY, clblasInvalidIncY},
                {'1', 5, clblasInvalidVecX, clblasInsufficientMemVecX},
                {'2', 5, clblasInvalidVecY, clblasInsufficientMemVecY}};
  for (int f = 0; f < LENGTH(faults); f++) {
    if (!strchr(r->operands, faults[f].letter)) continue;
    operand *o = &operands[faults[f].operand];
    assert_code_with(o->buffer, NULL, faults[f].invalid);
    assert_code_with(o->offset, o == result ? ELEMENTS : ELEMENTS - 3, faults[f].too_small);
    assert_code_with(o->offset, SIZE_MAX, faults[f].too_small);
    if (faults[f].bad_step) assert_code_with(o->step, 0, faults[f].bad_step);
    if (faults[f].bad_step && o < x) assert_code_with(o->step, 2, faults[f].bad_step);
  }
  assert_code_with(n, 0, clblasInvalidDim);
  assert_code_with(queue_count, 0, clblasInvalidValue);
  assert_code_with(queues[0], NULL, clblasInvalidCommandQueue);
  assert_code_with(wait_count, 1, clblasInvalidEventWaitList);
  if (r->operands[0] != 'X') assert_code_with(layout, (clblasOrder)2, clblasInvalidValue);

  // Of several faults, a matrix's comes first.
  a->buffer = x->buffer = y->buffer = NULL;
  assert_code_with(b->buffer, NULL, r->operands[0] == 'X' ? clblasInvalidVecX : clblasInvalidMatA);
}

static void faults_give_their_codes(void **state) { for_each_function(check_codes); }

static void check_not_set_up(const struct routine *r) {
  assert_code_with(n, 0, r->run == gemm ? clblasInvalidDim : clblasNotInitialized);
}

static void one_teardown_ends_every_setup(void **state) {
  assert_int_equal(clblasSetup(), clblasSuccess);
  clblasTeardown();
  for_each_function(check_not_set_up);
  assert_int_equal(clblasSetup(), clblasSuccess);
  cl_uint major = 0, minor = 0, patch = 9;
  assert_int_equal(clblasGetVersion(&major, &minor, &patch), clblasSuccess);
  assert_int_equal(major * 10000 + minor * 100 + patch, 21200);
}

#define ONE_QUEUE 1, &test_queue, 0, NULL, NULL

static void rank_updates_refuse_the_other_transpose(void **state) {
  draw_arguments(ANYBLAS_C32, ANYBLAS_C32);
  const cl_float2 one = floatComplex(1, 0);
  assert_int_equal(clblasCherk(layout, uplo, clblasTrans, n, k, 1, MAT(a), 1, MAT(c), ONE_QUEUE),
                   clblasInvalidValue);
  assert_int_equal(
      clblasCsyrk(layout, uplo, clblasConjTrans, n, k, one, MAT(a), one, MAT(c), ONE_QUEUE),
      clblasInvalidValue);
  free_arguments();
}

static void backward_vectors_have_no_norm_sum_or_largest(void **state) {
  array v = ARRAY(ANYBLAS_F32, 3, 4), out = ARRAY(ANYBLAS_F32, 9, 9, 9);
  assert_int_equal(clblasSnrm2(2, out.buffer, 0, v.buffer, 0, -1, NULL, ONE_QUEUE), 0);
  assert_int_equal(clblasSasum(2, out.buffer, 1, v.buffer, 0, -1, NULL, ONE_QUEUE), 0);
  assert_int_equal(clblasiSamax(2, out.buffer, 2, v.buffer, 0, -1, NULL, ONE_QUEUE), 0);
  memset(out.values, 0, 3 * sizeof *out.values);
  assert_on_device(&out, 0, "results");
  free_array(&v), free_array(&out);
}

static void rotations_are_made_in_buffers(void **state) {
  for (int t = 0; t < LENGTH(types); t++) {
    if (!device_has_type(types[t])) continue;
    draw_arguments(types[t], types[t % 2]);
    *HOST(a) = 4, *HOST(b) = is_complex_type(type) ? 3 * I : 3;
    *HOST(x) = 2, *HOST(y) = 1;
    for (operand *o = a; o <= y; o++) upload(&o->data), o->buffer = o->data.buffer;
    assert_int_equal(IN_ALL(rotg, AT(a), AT(b), AT(result), AT(c)), clblasSuccess);
    *HOST(a) = 5, *HOST(result) = 0.8, *HOST(c) = is_complex_type(type) ? -0.6 * I : 0.6;
    if (!is_complex_type(type)) *HOST(b) = 0.6;
    for (operand *o = a; o <= result; o++)
      assert_on_device(&o->data, 20 * epsilon_of(type), "rotg");
    assert_int_equal(IN_ALL(rotg, AT(a), NULL, 0, AT(result), AT(c)), clblasInvalidVecY);
    assert_int_equal(IN_ALL(rotg, AT(a), AT(b), result->buffer, ELEMENTS, AT(c)),
                     clblasInsufficientMemVecX);

    if (!is_complex_type(type)) {
      assert_int_equal(IN_REAL(Srotmg, Drotmg, AT(x), AT(y), AT(a), AT(b), AT(c)), clblasSuccess);
      double d1 = 2, d2 = 1, x1 = 5, param[5];
      for (int i = 0; i < 5; i++) param[i] = creal(HOST(c)[i]);
      cblas_drotmg(&d1, &d2, &x1, 0.6, param);
      *HOST(x) = d1, *HOST(y) = d2, *HOST(a) = x1;
      for (int i = 0; i < 5; i++) HOST(c)[i] = param[i];
      for (operand *o = a; o <= y; o++) assert_on_device(&o->data, 40 * epsilon_of(type), "rotmg");
      assert_int_equal(IN_REAL(Srotmg, Drotmg, AT(x), AT(y), AT(a), AT(b), c->buffer, ELEMENTS - 4),
                       clblasInsufficientMemVecY);
    }
    free_arguments();
  }
}

static void an_output_over_a_needed_input_is_an_invalid_value(void **state) {
  draw_arguments(ANYBLAS_F32, ANYBLAS_F32);
  assert_int_equal(IN_ALL(axpy, n, alpha, x->buffer, 0, 1, x->buffer, 1, 1), clblasInvalidValue);
  assert_int_equal(IN_ALL(gemm, layout, trans, trans_b, n, n, n, alpha, x->buffer, 0, n, b->buffer,
                          0, n, beta, x->buffer, 0, n),
                   clblasInvalidValue);
  assert_null(events[0]);
  assert_on_device(&x->data, 0, "the buffer");
  free_arguments();
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(results_match_netlib),
      cmocka_unit_test(faults_give_their_codes),
      cmocka_unit_test(an_output_over_a_needed_input_is_an_invalid_value),
      cmocka_unit_test(rank_updates_refuse_the_other_transpose),
      cmocka_unit_test(backward_vectors_have_no_norm_sum_or_largest),
      cmocka_unit_test(rotations_are_made_in_buffers),
      cmocka_unit_test(one_teardown_ends_every_setup)};
  clblasSetup();
  return RUN_TESTS(tests, argc, argv);
}
