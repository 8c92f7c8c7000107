// Level 1 reductions.
#include "runtime/submit.h"

#include <inttypes.h>

// A 16-bit result may also be kept as it was summed.
static view numeric_result(request *r, const anyblas_vector *given, anyblas_type type) {
  const view result = ab_element(r, "result", given, WRITTEN);
  if (result.type != arithmetic_type(type)) ab_require_type(r, "result", &result, type);
  return result;
}

static anyblas_status dot(const char *routine, const anyblas_vector *x_given,
                          const anyblas_vector *y_given, const anyblas_vector *result_given,
                          const anyblas_call *call) {
  request r = ab_request(routine);
  const view x = ab_vector(&r, "x", x_given, ZERO_INCREMENT_ALLOWED);
  const view y = ab_vector(&r, "y", y_given, ZERO_INCREMENT_ALLOWED);
  ab_require_like_x(&r, "y", &y, &x);
  const view result = numeric_result(&r, result_given, x.type);
  return SUBMIT(&r, ab_dot_problem(ZERO, x, y, result, arithmetic_type(x.type)), call);
}

anyblas_status anyblas_dot(anyblas_vector x, anyblas_vector y, anyblas_vector result,
                           const anyblas_call *call) {
  return dot("dot", &x, &y, &result, call);
}

anyblas_status anyblas_dotu(anyblas_vector x, anyblas_vector y, anyblas_vector result,
                            const anyblas_call *call) {
  return dot("dotu", &x, &y, &result, call);
}

anyblas_status anyblas_dotc(anyblas_vector x, anyblas_vector y, anyblas_vector result,
                            const anyblas_call *call) {
  x.flags ^= ANYBLAS_CONJUGATED;
  return dot("dotc", &x, &y, &result, call);
}

static anyblas_status dot_in_double(const char *routine, float addend,
                                    const anyblas_vector *x_given, const anyblas_vector *y_given,
                                    const anyblas_vector *result_given, anyblas_type result_type,
                                    const anyblas_call *call) {
  request r = ab_request(routine);
  const view x = ab_vector(&r, "x", x_given, ZERO_INCREMENT_ALLOWED);
  const view y = ab_vector(&r, "y", y_given, ZERO_INCREMENT_ALLOWED);
  ab_require_type(&r, "x", &x, ANYBLAS_F32);
  ab_require_like_x(&r, "y", &y, &x);
  const view result = numeric_result(&r, result_given, result_type);
  r.double_operand = "result";
  return SUBMIT(&r, ab_dot_problem((scalar){.re = addend}, x, y, result, ANYBLAS_F64), call);
}

anyblas_status anyblas_dsdot(anyblas_vector x, anyblas_vector y, anyblas_vector result,
                             const anyblas_call *call) {
  return dot_in_double("dsdot", 0, &x, &y, &result, ANYBLAS_F64, call);
}

anyblas_status anyblas_sdsdot(float addend, anyblas_vector x, anyblas_vector y,
                              anyblas_vector result, const anyblas_call *call) {
  return dot_in_double("sdsdot", addend, &x, &y, &result, ANYBLAS_F32, call);
}

static anyblas_status total(const char *routine, reduction kind, const anyblas_vector *x_given,
                            const anyblas_vector *result_given, const anyblas_call *call) {
  request r = ab_request(routine);
  const view x = kind == REDUCE_NRM2 ? ab_vector(&r, "x", x_given, ZERO_INCREMENT_ALLOWED)
                                     : ab_forward_vector(&r, "x", *x_given, 0);
  const view result =
      numeric_result(&r, result_given, kind == REDUCE_SUM ? x.type : real_type(x.type));
  return SUBMIT(&r, ab_reduce_problem(kind, x, result, false), call);
}

anyblas_status anyblas_nrm2(anyblas_vector x, anyblas_vector result, const anyblas_call *call) {
  return total("nrm2", REDUCE_NRM2, &x, &result, call);
}

anyblas_status anyblas_asum(anyblas_vector x, anyblas_vector result, const anyblas_call *call) {
  return total("asum", REDUCE_ASUM, &x, &result, call);
}

anyblas_status anyblas_sum(anyblas_vector x, anyblas_vector result, const anyblas_call *call) {
  return total("sum", REDUCE_SUM, &x, &result, call);
}

static anyblas_status find(const char *routine, reduction kind, const anyblas_vector *x_given,
                           const anyblas_vector *result_given, const anyblas_call *call) {
  request r = ab_request(routine);
  const view x = ab_forward_vector(&r, "x", *x_given, 0);
  const view result = ab_element(&r, "result", result_given, WRITTEN | INDEX_RESULT);
  const bool one_based = result_given->flags & ANYBLAS_ONE_BASED;
  ab_require(&r, result.type == ANYBLAS_U64 || x.rows - !one_based <= UINT32_MAX, ANYBLAS_BAD_TYPE,
             "result", "result is u32, which cannot index the %" PRId64 " elements of x", x.rows);
  return SUBMIT(&r, ab_reduce_problem(kind, x, result, one_based), call);
}

anyblas_status anyblas_iamax(anyblas_vector x, anyblas_vector result, const anyblas_call *call) {
  return find("iamax", REDUCE_IAMAX, &x, &result, call);
}

anyblas_status anyblas_iamin(anyblas_vector x, anyblas_vector result, const anyblas_call *call) {
  return find("iamin", REDUCE_IAMIN, &x, &result, call);
}

anyblas_status anyblas_imax(anyblas_vector x, anyblas_vector result, const anyblas_call *call) {
  return find("imax", REDUCE_IMAX, &x, &result, call);
}

anyblas_status anyblas_imin(anyblas_vector x, anyblas_vector result, const anyblas_call *call) {
  return find("imin", REDUCE_IMIN, &x, &result, call);
}
