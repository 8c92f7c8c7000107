/* cuBLAS, on the same card as the OpenCL device. */
#include "libraries/cuda.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { GEMM_DEFAULT = -1, ATOMICS_ALLOWED = 1 };
enum { TF32_MATH = 3, FP32_EMULATED_MATH = 4, DISALLOW_REDUCED_PRECISION_REDUCTION = 16 };
enum { FIRST_VERSION_WITH_EMULATION = 120900 };

static struct {
  void *library, *handle;
  int version;
  int (*set_pointer_mode)(void *handle, int on_device);
  int (*set_math_mode)(void *handle, int mode);
} cublas;

static bool open_library(const struct device *device, struct loaded *loaded, struct text *why) {
  static const char *const files[][2] = {{"libcublas.so.13", "libcudart.so.13"},
                                         {"libcublas.so.12", "libcudart.so.12"},
                                         {"libcublas.so.11", "libcudart.so.11.0"}};
  if (!is_nvidia(device)) return REFUSE(why, "the device is not NVIDIA's");
  size_t found = 0;
  while (!(cublas.library = dlopen(files[found][0], RTLD_NOW)) ||
         !dlopen(files[found][1], RTLD_NOW))
    if (++found == COUNT_OF(files))
      return REFUSE(why, "no libcublas and libcudart of CUDA 11 to 13; see to LD_LIBRARY_PATH");
  if (!cuda_open(files[found][1], device, why)) return false;

  int (*create)(void **handle), (*get_version)(void *handle, int *version);
  int (*set_atomics_mode)(void *handle, int mode);
  foreign_import(cublas.library, "cublasCreate_v2", &create);
  foreign_import(cublas.library, "cublasGetVersion_v2", &get_version);
  foreign_import(cublas.library, "cublasSetAtomicsMode", &set_atomics_mode);
  foreign_import(cublas.library, "cublasSetPointerMode_v2", &cublas.set_pointer_mode);
  foreign_import(cublas.library, "cublasSetMathMode", &cublas.set_math_mode);
  int status = create(&cublas.handle);
  if (!status) status = set_atomics_mode(cublas.handle, ATOMICS_ALLOWED);
  if (!status) status = get_version(cublas.handle, &cublas.version);
  if (status) return REFUSE(why, "it fails to start, with status %d", status);
  loaded->about =
      text_of("%d.%d.%d, %s", cublas.version / 10000, cublas.version / 100 % 100,
              cublas.version % 100, foreign_file(cublas.library, "cublasCreate_v2").chars);
  loaded->settings = text_of(
      "\nCUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION, so that it sums in float as anyblas does"
      "\nCUBLAS_ATOMICS_ALLOWED, for its faster symv and hemv"
      "\nCUBLAS_POINTER_MODE_DEVICE for results, so that no call waits"
      "\nCUBLAS_TF32_TENSOR_OP_MATH in cases with math=tf32");
  if (cublas.version >= FIRST_VERSION_WITH_EMULATION)
    text_append(&loaded->settings, "\nCUBLAS_FP32_EMULATED_BF16X9_MATH in cases with math=split");
  return cublaslt_open(cublas.library, &loaded->settings, why);
}

/* It gets the freedom that the case gives anyblas. */
static bool set_modes(const struct blas_case *c) {
  bool emulates = c->math == ANYBLAS_MATH_SPLIT && cublas.version >= FIRST_VERSION_WITH_EMULATION;
  int math = c->math == ANYBLAS_MATH_TF32 ? TF32_MATH : emulates ? FP32_EMULATED_MATH : 0;
  return !cublas.set_math_mode(cublas.handle, math | DISALLOW_REDUCED_PRECISION_REDUCTION) &&
         !cublas.set_pointer_mode(cublas.handle, !routine_takes(c->routine, ALPHA));
}

/* The routines with Ex in their name take these types. */
static bool is_narrow(anyblas_type type) { return is_16_bit(type) || type == ANYBLAS_I8; }

static void push_operand(struct binding *binding, enum symbol name) {
  const struct blas_case *c = &binding->problem->c;
  const struct operand *operand = &binding->problem->operands[name];
  foreign_push_pointer(&binding->call, operand_pointer(binding, name, 0));
  if (is_narrow(c->type)) foreign_push_int(&binding->call, cuda_data_type(operand->type));
  push_spacing(binding, name, foreign_push_int);
  if (c->batch) foreign_push_int64(&binding->call, operand->batch_stride);
}

static void push_parameters(struct binding *binding, const enum symbol *parameter) {
  const struct blas_case *c = &binding->problem->c;
  struct foreign_call *call = &binding->call;
  anyblas_type type;
  for (; *parameter; parameter++) switch (*parameter) {
    case LAYOUT: break;
    case SIDE: foreign_push_int(call, c->right); break;
    case UPLO: foreign_push_int(call, !c->lower); break;
    case DIAG: foreign_push_int(call, c->unit); break;
    case TRANS_A: foreign_push_int(call, cublas_operation(c->transposes[0])); break;
    case TRANS_B:
      foreign_push_int(call, c->transposes[1] ? cublas_operation(c->transposes[1]) : 0);
      break;
    case ALPHA:
    case BETA: foreign_push_pointer(call, binding_scalar(binding, *parameter, &type)); break;
    default:
      if (is_operand(*parameter))
        push_operand(binding, *parameter);
      else
        push_sizes(binding, *parameter, foreign_push_int);
    }
}

static bool is_routine(const struct blas_case *c, const char *name) {
  return !strcmp(c->routine->name, name);
}

static bool bind(struct binding *binding) {
  /* geam is B = alpha A + beta B. */
  static const enum symbol geam[] = {TRANS_A, TRANS_B, OP_ROWS, OP_COLS, ALPHA,
                                     A,       BETA,    B,       B,       NONE};
  const struct blas_case *c = &binding->problem->c;
  struct foreign_call *call = &binding->call;
  bool is_gemm_ex = is_routine(c, "gemm") && is_narrow(c->type),
       is_geam = is_routine(c, "omatcopy");
  if (is_routine(c, "gemm_fused")) return cublaslt_bind(binding);
  bool has_type = is_gemm_ex || (!is_narrow(c->type) && c->output_type == c->type);
  if (!has_type || c->row_major || c->routine->traits & LISTED_BATCH ||
      routine_takes(c->routine, WINDOW) || !set_modes(c) || !problem_fits_int(binding->problem))
    return false;

  foreign_push_pointer(call, cublas.handle);
  push_parameters(binding, is_geam ? geam : c->routine->form->parameters);
  if (is_routine(c, "trmm")) push_operand(binding, B); /* its output may be its input */
  if (c->batch) foreign_push_int(call, c->batch);
  if (is_gemm_ex) {
    foreign_push_int(call, c->type == ANYBLAS_I8 ? COMPUTE_32I : COMPUTE_32F);
    foreign_push_int(call, GEMM_DEFAULT);
  }

  struct text name = is_gemm_ex ? text_of("gemm")
                     : is_geam  ? text_of("%cgeam", types[c->type].letter)
                                : routine_classic_name(c->routine, c->type);
  name.chars[0] = (char)toupper((unsigned char)name.chars[0]);
  if (c->batch) text_append(&name, "StridedBatched");
  text_append(&name, "%s", is_gemm_ex ? "Ex" : c->batch || is_geam ? "" : "_v2");
  return foreign_prepare(call, cublas.library, text_of("cublas%s", name.chars).chars,
                         &ffi_type_sint);
}

static bool run(struct binding *binding, struct text *why) {
  int status = binding->state ? cublaslt_run(binding) : (int)foreign_invoke(&binding->call).integer;
  return status == 0 || REFUSE(why, "status %d", status);
}

const struct library library_cublas = {
    .name = "cuBLAS",
    .memory = &cuda_memory,
    .first_index = 1,
    .suits = is_nvidia,
    .variables = {"CUBLAS", "NVIDIA_TF32_OVERRIDE", "CUDA_LAUNCH_BLOCKING"},
    .open = open_library,
    .bind = bind,
    .run = run};
