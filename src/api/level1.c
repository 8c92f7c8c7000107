// Level 1 updates and rotations, and the Hadamard product.
#include "blas/device_scalar.h"
#include "runtime/submit.h"

static view vector(request *r, const char *name, const anyblas_vector *x, unsigned use) {
  return ab_vector(r, name, x, use | ZERO_INCREMENT_ALLOWED);
}

static void require_real(request *r, const char *name, const view *v) {
  ab_require(r, !is_complex(v->type), ANYBLAS_BAD_TYPE, name, "%s is %s, but %s needs real numbers",
             name, type_name(v->type), r->routine);
}

static view rotm_parameters(request *r, const anyblas_vector *given, unsigned use) {
  const view param = ab_vector(r, "param", given, use);
  ab_require_same_size(r, "param", "param's length", param.rows, "that of a flag and a matrix", 5);
  return param;
}

anyblas_status anyblas_rotg(anyblas_vector a, anyblas_vector b, anyblas_vector c, anyblas_vector s,
                            const anyblas_call *call) {
  request r = ab_request("rotg");
  givens_problem g = {.modified = false};
  view *v = g.operands;
  v[0] = ab_element(&r, "a", &a, UPDATED);
  v[1] = ab_element(&r, "b", &b, is_complex(a.type) ? 0 : UPDATED);
  v[2] = ab_element(&r, "c", &c, WRITTEN);
  v[3] = ab_element(&r, "s", &s, WRITTEN);
  ab_require_same_type(&r, "b", &v[1], "a", &v[0]);
  ab_require_same_type(&r, "s", &v[3], "a", &v[0]);
  ab_require_type(&r, "c", &v[2], real_type(a.type));
  return SUBMIT(&r, ((problem){PROBLEM_GIVENS, .givens = g}), call);
}

anyblas_status anyblas_rotmg(anyblas_vector d1, anyblas_vector d2, anyblas_vector x1,
                             anyblas_vector y1, anyblas_vector param, const anyblas_call *call) {
  static const char *const names[] = {"d1", "d2", "x1", "y1", "param"};
  request r = ab_request("rotmg");
  givens_problem g = {.modified = true};
  view *v = g.operands;
  v[0] = ab_element(&r, "d1", &d1, UPDATED);
  v[1] = ab_element(&r, "d2", &d2, UPDATED);
  v[2] = ab_element(&r, "x1", &x1, UPDATED);
  v[3] = ab_element(&r, "y1", &y1, 0);
  v[4] = rotm_parameters(&r, &param, WRITTEN);
  require_real(&r, "d1", &v[0]);
  for (int i = 1; i < COUNT_OF(names); i++) ab_require_same_type(&r, names[i], &v[i], "d1", &v[0]);
  return SUBMIT(&r, ((problem){PROBLEM_GIVENS, .givens = g}), call);
}

anyblas_status anyblas_rot(anyblas_vector x_given, anyblas_vector y_given, anyblas_scalar c_given,
                           anyblas_scalar s_given, const anyblas_call *call) {
  request r = ab_request("rot");
  const view x = vector(&r, "x", &x_given, UPDATED), y = vector(&r, "y", &y_given, UPDATED);
  const scalar c = ab_scalar(&r, "c", &c_given, real_type(x.type));
  const scalar s = ab_scalar(&r, "s", &s_given, x.type);
  ab_require_like_x(&r, "y", &y, &x);
  return SUBMIT(&r, ab_rot_problem(x, y, c, s), call);
}

anyblas_status anyblas_rotm(anyblas_vector x_given, anyblas_vector y_given,
                            anyblas_vector param_given, const anyblas_call *call) {
  request r = ab_request("rotm");
  const view x = vector(&r, "x", &x_given, UPDATED), y = vector(&r, "y", &y_given, UPDATED);
  const view param = rotm_parameters(&r, &param_given, 0);
  require_real(&r, "x", &x);
  ab_require_like_x(&r, "y", &y, &x);
  ab_require_same_type(&r, "param", &param, "x", &x);
  return SUBMIT(&r, ab_rotm_problem(x, y, param), call);
}

anyblas_status anyblas_swap(anyblas_vector x_given, anyblas_vector y_given,
                            const anyblas_call *call) {
  request r = ab_request("swap");
  const view x = vector(&r, "x", &x_given, UPDATED), y = vector(&r, "y", &y_given, UPDATED);
  ab_require_like_x(&r, "y", &y, &x);
  return SUBMIT(&r, ab_swap_problem(x, y), call);
}

static anyblas_status scal(request r, const anyblas_scalar *alpha_given, anyblas_vector x_given,
                           scaling_rule scaling, const anyblas_call *call) {
  const view x = ab_forward_vector(&r, "x", x_given, UPDATED);
  const scalar alpha = ab_coefficient(&r, "alpha", alpha_given, x.type);
  return SUBMIT(&r, ab_scal_problem(alpha, x, scaling), call);
}

anyblas_status anyblas_scal(anyblas_scalar alpha, anyblas_vector x, const anyblas_call *call) {
  return scal(ab_request("scal"), &alpha, x, AS_SCAL, call);
}

anyblas_status anyblas_scal_real(double alpha, anyblas_vector x, const anyblas_call *call) {
  const anyblas_scalar factor = anyblas_real(alpha);
  return scal(ab_request("scal_real"), &factor, x, AS_SCAL_REAL, call);
}

anyblas_status anyblas_copy(anyblas_vector x_given, anyblas_vector y_given,
                            const anyblas_call *call) {
  request r = ab_request("copy");
  const view x = vector(&r, "x", &x_given, use_of_copied(x_given.type, x_given.flags));
  const view y = vector(&r, "y", &y_given, WRITTEN | ANY_TYPE);
  ab_require_like_x(&r, "y", &y, &x);
  return SUBMIT(&r, ab_axpby_problem(ONE, x, ZERO, y, 1), call);
}

static anyblas_status axpby(request r, const anyblas_scalar *alpha_given,
                            const anyblas_vector *x_given, const anyblas_scalar *beta_given,
                            const anyblas_vector *y_given, const anyblas_call *call) {
  const view x = vector(&r, "x", x_given, 0);
  const scalar alpha = ab_coefficient(&r, "alpha", alpha_given, x.type);
  const scalar beta = ab_coefficient(&r, "beta", beta_given, x.type);
  const view y = vector(&r, "y", y_given, is_zero(beta) ? WRITTEN : UPDATED);
  ab_require_like_x(&r, "y", &y, &x);
  return SUBMIT(&r, ab_axpby_problem(alpha, x, beta, y, 1), call);
}

anyblas_status anyblas_axpy(anyblas_scalar alpha, anyblas_vector x, anyblas_vector y,
                            const anyblas_call *call) {
  const anyblas_scalar one = anyblas_real(1);
  return axpby(ab_request("axpy"), &alpha, &x, &one, &y, call);
}

anyblas_status anyblas_axpby(anyblas_scalar alpha, anyblas_vector x, anyblas_scalar beta,
                             anyblas_vector y, const anyblas_call *call) {
  return axpby(ab_request("axpby"), &alpha, &x, &beta, &y, call);
}

anyblas_status anyblas_had(anyblas_scalar alpha_given, anyblas_vector x_given,
                           anyblas_vector y_given, anyblas_scalar beta_given,
                           anyblas_vector z_given, const anyblas_call *call) {
  request r = ab_request("had");
  const view x = vector(&r, "x", &x_given, 0), y = vector(&r, "y", &y_given, 0);
  const scalar alpha = ab_coefficient(&r, "alpha", &alpha_given, x.type);
  const scalar beta = ab_coefficient(&r, "beta", &beta_given, x.type);
  const view z = vector(&r, "z", &z_given, is_zero(beta) ? WRITTEN : UPDATED);
  ab_require_like_x(&r, "y", &y, &x);
  ab_require_like_x(&r, "z", &z, &x);
  return SUBMIT(&r, ab_had_problem(alpha, x, y, beta, z), call);
}
