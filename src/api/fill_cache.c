// Compiling ahead: each routine is called with ANYBLAS_COMPILE_ONLY, in its common forms.
#include "base/arithmetic.h"
#include "base/error.h"
#include "blas/type.h"

#include <string.h>

// A routine's parameters: Vectors, Matrices, Scalars, a Result, an Index or a side (D).
typedef enum signature {
  SV,
  VV,
  SVV,
  SVSV,
  VVSS,
  SVVSV,
  VVR,
  VR,
  VI, // Level 1
  SMVSV,
  MV,
  SVM,
  SVVM, // Level 2
  SMMSM,
  SMSM,
  DSMMSM,
  DSMM, // Level 3
  SMM,
  ROTG,
  ROTMG,
  ROTM,
  SCAL_REAL,
  DSDOT,
  SDSDOT,
  AXPY_BATCHED,
  GEMM_BATCHED,
  IM2COL,
  COL2IM,
  CONVGEMM // each for the routine of that name
} signature;

// Which matrix names a triangle, and which types the routine is for.
enum {
  A_UPPER = 1,
  C_UPPER = 2,
  BANDED = 4,
  REAL = 8,
  COMPLEX = 16,
  REAL_RESULT = 32,
  ONLY_F32 = 64,
  ALSO_I8 = 128
};

typedef struct routine {
  const char *name;
  void (*function)(void);
  signature signature;
  unsigned traits;
} routine;

#define ROUTINE(name, signature, traits)                                                           \
  { #name, (void (*)(void))anyblas_##name, signature, traits }
static const routine routines[] = {ROUTINE(gemm, SMMSM, ALSO_I8),
                                   ROUTINE(gemmt, SMMSM, C_UPPER),
                                   ROUTINE(symm, DSMMSM, A_UPPER),
                                   ROUTINE(hemm, DSMMSM, A_UPPER | COMPLEX),
                                   ROUTINE(syrk, SMSM, C_UPPER),
                                   ROUTINE(herk, SMSM, C_UPPER | COMPLEX),
                                   ROUTINE(syr2k, SMMSM, C_UPPER),
                                   ROUTINE(her2k, SMMSM, C_UPPER | COMPLEX),
                                   ROUTINE(trmm, DSMM, A_UPPER),
                                   ROUTINE(trsm, DSMM, A_UPPER),
                                   ROUTINE(gemv, SMVSV, 0),
                                   ROUTINE(gbmv, SMVSV, BANDED),
                                   ROUTINE(symv, SMVSV, A_UPPER | REAL),
                                   ROUTINE(hemv, SMVSV, A_UPPER | COMPLEX),
                                   ROUTINE(sbmv, SMVSV, A_UPPER | BANDED | REAL),
                                   ROUTINE(hbmv, SMVSV, A_UPPER | BANDED | COMPLEX),
                                   ROUTINE(spmv, SMVSV, A_UPPER | REAL),
                                   ROUTINE(hpmv, SMVSV, A_UPPER | COMPLEX),
                                   ROUTINE(trmv, MV, A_UPPER),
                                   ROUTINE(tbmv, MV, A_UPPER | BANDED),
                                   ROUTINE(tpmv, MV, A_UPPER),
                                   ROUTINE(trsv, MV, A_UPPER),
                                   ROUTINE(tbsv, MV, A_UPPER | BANDED),
                                   ROUTINE(tpsv, MV, A_UPPER),
                                   ROUTINE(ger, SVVM, REAL),
                                   ROUTINE(geru, SVVM, COMPLEX),
                                   ROUTINE(gerc, SVVM, COMPLEX),
                                   ROUTINE(syr, SVM, C_UPPER | REAL),
                                   ROUTINE(her, SVM, C_UPPER | COMPLEX),
                                   ROUTINE(spr, SVM, C_UPPER | REAL),
                                   ROUTINE(hpr, SVM, C_UPPER | COMPLEX),
                                   ROUTINE(syr2, SVVM, C_UPPER | REAL),
                                   ROUTINE(her2, SVVM, C_UPPER | COMPLEX),
                                   ROUTINE(spr2, SVVM, C_UPPER | REAL),
                                   ROUTINE(hpr2, SVVM, C_UPPER | COMPLEX),
                                   ROUTINE(rot, VVSS, 0),
                                   ROUTINE(swap, VV, 0),
                                   ROUTINE(scal, SV, 0),
                                   ROUTINE(copy, VV, 0),
                                   ROUTINE(axpy, SVV, 0),
                                   ROUTINE(axpby, SVSV, 0),
                                   ROUTINE(had, SVVSV, 0),
                                   ROUTINE(dot, VVR, REAL),
                                   ROUTINE(dotu, VVR, COMPLEX),
                                   ROUTINE(dotc, VVR, COMPLEX),
                                   ROUTINE(nrm2, VR, REAL_RESULT),
                                   ROUTINE(asum, VR, REAL_RESULT),
                                   ROUTINE(sum, VR, 0),
                                   ROUTINE(iamax, VI, 0),
                                   ROUTINE(iamin, VI, 0),
                                   ROUTINE(imax, VI, 0),
                                   ROUTINE(imin, VI, 0),
                                   ROUTINE(rotg, ROTG, REAL_RESULT),
                                   ROUTINE(rotmg, ROTMG, REAL),
                                   ROUTINE(rotm, ROTM, REAL),
                                   ROUTINE(scal_real, SCAL_REAL, COMPLEX),
                                   ROUTINE(dsdot, DSDOT, ONLY_F32),
                                   ROUTINE(sdsdot, SDSDOT, ONLY_F32),
                                   ROUTINE(omatcopy, SMM, 0),
                                   ROUTINE(axpy_batched, AXPY_BATCHED, 0),
                                   ROUTINE(gemm_batched, GEMM_BATCHED, 0),
                                   ROUTINE(im2col, IM2COL, 0),
                                   ROUTINE(col2im, COL2IM, 0),
                                   ROUTINE(convgemm, CONVGEMM, REAL | ALSO_I8)};

typedef struct operands {
  anyblas_side side;
  anyblas_matrix a, b, c;
  anyblas_vector x, result;
} operands;

// A 3 x 3 filter over 32 x 32 pixels, with a channel and a filter for every 16 rows of A.
static anyblas_status call_window_routine(signature which, const operands *o,
                                          const anyblas_call *call) {
  const int64_t channels = o->a.rows / 16, pixels = 32 * 32;
  const anyblas_window w = {channels, 32, 32, 3, 3, .pad_y = 1, .pad_x = 1};
  const anyblas_vector image = anyblas_contiguous(o->x.type, NULL, channels * pixels);
  const anyblas_vector columns = anyblas_contiguous(o->x.type, NULL, 9 * image.length);
  if (which == IM2COL) return anyblas_im2col(w, image, columns, call);
  if (which == COL2IM) return anyblas_col2im(w, columns, image, call);
  const anyblas_vector filters = anyblas_contiguous(o->x.type, NULL, 9 * channels * channels);
  const anyblas_vector result = anyblas_contiguous(o->c.type, NULL, image.length);
  return anyblas_convgemm(w, 1, image, channels, filters, result, call);
}

static anyblas_status call_odd_routine(signature which, const operands *o,
                                       const anyblas_call *call) {
  const anyblas_scalar s[] = {anyblas_real(2), anyblas_real(2)};
  const int64_t at[] = {0, o->a.rows * o->a.cols};
  const anyblas_vector x = o->x, one = anyblas_element(x.type, NULL, 0),
                       five = anyblas_contiguous(x.type, NULL, 5);
  switch (which) {
  case ROTG: return anyblas_rotg(one, one, o->result, one, call);
  case ROTMG: return anyblas_rotmg(one, one, one, one, five, call);
  case ROTM: return anyblas_rotm(x, x, five, call);
  case SCAL_REAL: return anyblas_scal_real(2, x, call);
  case DSDOT: return anyblas_dsdot(x, x, anyblas_element(ANYBLAS_F64, NULL, 0), call);
  case SDSDOT: return anyblas_sdsdot(2, x, x, one, call);
  case AXPY_BATCHED: return anyblas_axpy_batched(s, x, at, x, at, 2, call);
  case GEMM_BATCHED: return anyblas_gemm_batched(s, o->a, at, o->b, at, s, o->c, at, 2, call);
  default: return call_window_routine(which, o, call);
  }
}

static anyblas_status call_routine(const routine *r, const operands *o, const anyblas_call *call) {
  typedef anyblas_scalar S;
  typedef anyblas_vector V;
  typedef anyblas_matrix M;
  const S s = anyblas_real(2);
  const V x = o->x;
#define AS(...) ((anyblas_status(*)(__VA_ARGS__, const anyblas_call *))r->function)
  switch (r->signature) {
  case SV: return AS(S, V)(s, x, call);
  case VV: return AS(V, V)(x, x, call);
  case SVV: return AS(S, V, V)(s, x, x, call);
  case SVSV: return AS(S, V, S, V)(s, x, s, x, call);
  case VVSS: return AS(V, V, S, S)(x, x, s, s, call);
  case SVVSV: return AS(S, V, V, S, V)(s, x, x, s, x, call);
  case VVR: return AS(V, V, V)(x, x, o->result, call);
  case VR:
  case VI: return AS(V, V)(x, o->result, call);
  case SMVSV: return AS(S, M, V, S, V)(s, o->a, x, s, x, call);
  case MV: return AS(M, V)(o->a, x, call);
  case SVM: return AS(S, V, M)(s, x, o->c, call);
  case SVVM: return AS(S, V, V, M)(s, x, x, o->c, call);
  case SMMSM: return AS(S, M, M, S, M)(s, o->a, o->b, s, o->c, call);
  case SMSM: return AS(S, M, S, M)(s, o->a, s, o->c, call);
  case DSMMSM: return AS(anyblas_side, S, M, M, S, M)(o->side, s, o->a, o->b, s, o->c, call);
  case DSMM: return AS(anyblas_side, S, M, M)(o->side, s, o->a, o->b, call);
  case SMM: return AS(S, M, M)(s, o->a, o->b, call);
  default: return call_odd_routine(r->signature, o, call);
  }
}

// The form's two bits transpose A, and transpose B or choose the side. Most lead to one kernel.
static operands operands_for(const routine *r, anyblas_type type, int64_t order, int form) {
  const anyblas_matrix square = anyblas_col_major(type, NULL, order, order);
  operands o = {.side = form & 2 ? ANYBLAS_RIGHT : ANYBLAS_LEFT, square, square, square};
  if (type == ANYBLAS_I8) o.c.type = ANYBLAS_I32;
  if (r->traits & BANDED) o.a = anyblas_banded(o.a, 16, 16);
  if (r->traits & A_UPPER) o.a = anyblas_upper(o.a);
  if (r->traits & C_UPPER) o.c = anyblas_upper(o.c);
  if (form & 1) o.a = anyblas_transposed(o.a);
  if (form & 2 && (r->signature == SMMSM || r->signature == GEMM_BATCHED))
    o.b = anyblas_transposed(o.b);
  o.x = anyblas_contiguous(type, NULL, r->signature <= VI ? order * order : order);
  const anyblas_type number = r->traits & REAL_RESULT ? real_type(type) : type;
  o.result = anyblas_element(r->signature == VI ? ANYBLAS_U32 : number, NULL, 0);
  return o;
}

static anyblas_status compile_routine(const routine *r, anyblas_type type, int64_t largest_order,
                                      cl_command_queue queue) {
  const anyblas_call call = {.queue = queue, .flags = ANYBLAS_COMPILE_ONLY};
  for (int64_t order = 256; order <= largest_order; order *= 4)
    for (int form = 0; form < 4; form++) {
      const operands o = operands_for(r, type, order, form);
      const anyblas_status status = call_routine(r, &o, &call);
      if (status != ANYBLAS_UNSUPPORTED) TRY(status); // the device may lack the type
    }
  return ANYBLAS_OK;
}

static const anyblas_type all_types[] = {ANYBLAS_F16, ANYBLAS_BF16, ANYBLAS_F32, ANYBLAS_F64,
                                         ANYBLAS_C32, ANYBLAS_C64,  ANYBLAS_I8};

static bool takes_type(const routine *r, anyblas_type type) {
  if (type == ANYBLAS_I8) return r->traits & ALSO_I8;
  if (r->traits & ONLY_F32) return type == ANYBLAS_F32;
  return !(r->traits & (is_complex(type) ? REAL : COMPLEX));
}

// Bit i stands for routines[i], or for all_types[i].
typedef struct selection {
  uint64_t routines, types;
} selection;
_Static_assert(COUNT_OF(routines) <= 64, "a selection has a bit for each routine");

static anyblas_status read_names(const char *names, selection *chosen) {
  static const char gaps[] = " \t\r\n,";
  for (size_t length = 0; *(names += strspn(names, gaps)); names += length) {
    length = strcspn(names, gaps);
    selection named = {0};
    for (int i = 0; i < COUNT_OF(routines); i++)
      named.routines |= (uint64_t)ab_equals_nocase(names, length, routines[i].name) << i;
    for (int t = 0; t < COUNT_OF(all_types); t++)
      named.types |= (uint64_t)ab_equals_nocase(names, length, type_name(all_types[t])) << t;
    if (!named.routines && !named.types)
      return ab_fail(ANYBLAS_BAD_ARGUMENT, CL_SUCCESS, "names",
                     "\"%.*s\" is not a type, or a routine that the cache can be filled for",
                     (int)length, names);
    chosen->routines |= named.routines;
    chosen->types |= named.types;
  }
  if (!chosen->routines) chosen->routines = UINT64_MAX;
  if (!chosen->types) chosen->types = UINT64_MAX;
  return ANYBLAS_OK;
}

static anyblas_status compile_selection(selection chosen, cl_device_type kind,
                                        cl_command_queue queue) {
  // Only a GPU's kernels change with the size.
  const int64_t largest_order = kind & CL_DEVICE_TYPE_GPU ? 4096 : 256;
  for (int i = 0; i < COUNT_OF(routines); i++)
    for (int t = 0; t < COUNT_OF(all_types); t++)
      if (chosen.routines >> i & chosen.types >> t & 1 && takes_type(&routines[i], all_types[t]))
        TRY(compile_routine(&routines[i], all_types[t], largest_order, queue));
  return ANYBLAS_OK;
}

anyblas_status anyblas_fill_cache(cl_device_id device, const char *names) {
  selection chosen = {0};
  TRY(read_names(names ? names : "", &chosen));
  if (!device) return ab_fail(ANYBLAS_BAD_ARGUMENT, CL_INVALID_DEVICE, "device", "device is null");
  cl_device_type kind = 0;
  cl_int code = clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof kind, &kind, NULL);
  if (code) return ab_driver_failed(code, "clGetDeviceInfo");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
  if (code) return ab_driver_failed(code, "clCreateContext");
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &code);
  const anyblas_status status = code ? ab_driver_failed(code, "clCreateCommandQueue")
                                     : compile_selection(chosen, kind, queue);
  anyblas_release_context(context);
  if (queue) clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return status;
}
