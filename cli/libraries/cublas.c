/* cuBLAS, on the same card as the OpenCL device. */
#include "libraries/library.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* The constants of CUDA and cuBLAS that are used here. */
enum {
  NVIDIA_VENDOR_ID = 0x10DE,
  DEVICE_PCI_BUS_INFO = 0x410F, /* from cl_khr_pci_bus_info */
  HOST_TO_DEVICE = 1,
  DEVICE_TO_HOST = 2,
  CUDA_R_32F = 0,
  CUDA_R_16F = 2,
  CUDA_R_8I = 3,
  CUDA_R_32I = 10,
  CUDA_R_16BF = 14,
  COMPUTE_32F = 68,
  COMPUTE_32I = 72,
  GEMM_DEFAULT = -1,
  DISALLOW_REDUCED_PRECISION_REDUCTION = 16
};

static struct {
  void *blas, *handle;
  int (*allocate)(void **buffer, size_t bytes);
  int (*release)(void *buffer);
  int (*copy)(void *to, const void *from, size_t bytes, int direction);
  int (*synchronize)(void);
  const char *(*error_text)(int code);
  int (*set_pointer_mode)(void *handle, int on_device);
} cuda;

/* ---- Memory ---------------------------------------------------------------------------------- */

static void require_cuda(int code, const char *function) {
  if (code) fail(EXIT_FAILURE, "%s failed: %s", function, cuda.error_text(code));
}

static void *cuda_allocate(const struct device *device, size_t bytes) {
  (void)device;
  void *buffer;
  require_cuda(cuda.allocate(&buffer, bytes), "cudaMalloc");
  return buffer;
}

static void cuda_release(void *buffer) { require_cuda(cuda.release(buffer), "cudaFree"); }

static void cuda_write(const struct device *device, void *buffer, const void *host, size_t bytes) {
  (void)device;
  require_cuda(cuda.copy(buffer, host, bytes, HOST_TO_DEVICE), "cudaMemcpy");
}

static void cuda_read(const struct device *device, void *buffer, void *host, size_t bytes) {
  (void)device;
  require_cuda(cuda.copy(host, buffer, bytes, DEVICE_TO_HOST), "cudaMemcpy");
}

static void cuda_finish(const struct device *device) {
  (void)device;
  require_cuda(cuda.synchronize(), "cudaDeviceSynchronize");
}

static const struct memory cuda_memory = {cuda_allocate, cuda_release, cuda_write, cuda_read,
                                          cuda_finish};

/* ---- Loading --------------------------------------------------------------------------------- */

static bool is_nvidia(const struct device *device) { return device->vendor_id == NVIDIA_VENDOR_ID; }

/* CUDA and OpenCL may number the cards differently, but agree on their PCI addresses. */
static bool select_card(void *runtime, const struct device *device, struct text *why) {
  int (*find_card)(int *card, const char *address), (*set_card)(int card), card;
  foreign_import(runtime, "cudaDeviceGetByPCIBusId", &find_card);
  foreign_import(runtime, "cudaSetDevice", &set_card);
  cl_uint pci[4];
  if (clGetDeviceInfo(device->id, DEVICE_PCI_BUS_INFO, sizeof pci, pci, NULL) != CL_SUCCESS)
    return REFUSE(why, "the OpenCL driver does not tell the card's PCI address");
  struct text address = text_of("%04x:%02x:%02x.%x", pci[0], pci[1], pci[2], pci[3]);
  int code = find_card(&card, address.chars);
  if (!code) code = set_card(card);
  return !code || REFUSE(why, "the card at %s: %s", address.chars, cuda.error_text(code));
}

static bool open_library(const struct device *device, struct text *about) {
  static const char *const files[][2] = {{"libcublas.so.13", "libcudart.so.13"},
                                         {"libcublas.so.12", "libcudart.so.12"},
                                         {"libcublas.so.11", "libcudart.so.11.0"}};
  if (!is_nvidia(device)) return REFUSE(about, "the device is not NVIDIA's");
  void *runtime = NULL;
  for (size_t i = 0; i < COUNT_OF(files) && !runtime; i++) {
    cuda.blas = dlopen(files[i][0], RTLD_NOW);
    if (cuda.blas) runtime = dlopen(files[i][1], RTLD_NOW);
  }
  if (!runtime)
    return REFUSE(about, "no libcublas and libcudart of CUDA 11 to 13; see to LD_LIBRARY_PATH");

  int (*create)(void **handle), (*get_version)(void *handle, int *version);
  int (*set_math_mode)(void *handle, int mode), version = 0;
  foreign_import(runtime, "cudaMalloc", &cuda.allocate);
  foreign_import(runtime, "cudaFree", &cuda.release);
  foreign_import(runtime, "cudaMemcpy", &cuda.copy);
  foreign_import(runtime, "cudaDeviceSynchronize", &cuda.synchronize);
  foreign_import(runtime, "cudaGetErrorString", &cuda.error_text);
  foreign_import(cuda.blas, "cublasSetPointerMode_v2", &cuda.set_pointer_mode);
  foreign_import(cuda.blas, "cublasCreate_v2", &create);
  foreign_import(cuda.blas, "cublasGetVersion_v2", &get_version);
  foreign_import(cuda.blas, "cublasSetMathMode", &set_math_mode);
  if (!select_card(runtime, device, about)) return false;

  /* The default math has no TF32. This also keeps split sums of 16-bit products in float. */
  int status = create(&cuda.handle);
  if (!status) status = set_math_mode(cuda.handle, DISALLOW_REDUCED_PRECISION_REDUCTION);
  if (!status) status = get_version(cuda.handle, &version);
  if (status) return REFUSE(about, "it fails to start, with status %d", status);
  *about = text_of("%d.%d.%d, %s", version / 10000, version / 100 % 100, version % 100,
                   foreign_file(cuda.blas, "cublasCreate_v2").chars);
  return true;
}

/* ---- Calls ----------------------------------------------------------------------------------- */

static int operation(char transpose) { return transpose == 'n' ? 0 : transpose == 't' ? 1 : 2; }

static int data_type(anyblas_type type) {
  if (is_integer(type)) return type == ANYBLAS_I8 ? CUDA_R_8I : CUDA_R_32I;
  return type == ANYBLAS_F16 ? CUDA_R_16F : type == ANYBLAS_BF16 ? CUDA_R_16BF : CUDA_R_32F;
}

/* The routines with Ex in their name take these types. */
static bool is_narrow(anyblas_type type) { return is_16_bit(type) || type == ANYBLAS_I8; }

static void push_operand(struct binding *binding, enum symbol name) {
  const struct blas_case *c = &binding->problem->c;
  const struct operand *operand = &binding->problem->operands[name];
  foreign_push_pointer(&binding->call, operand_pointer(binding, name, 0));
  if (is_narrow(c->type)) foreign_push_int(&binding->call, data_type(operand->type));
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
    case TRANS_A: foreign_push_int(call, operation(c->transposes[0])); break;
    case TRANS_B: foreign_push_int(call, c->transposes[1] ? operation(c->transposes[1]) : 0); break;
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
  bool has_type = is_gemm_ex || (!is_narrow(c->type) && c->output_type == c->type);
  if (!has_type || c->row_major || c->routine->traits & LISTED_BATCH ||
      routine_takes(c->routine, WINDOW) || routine_takes(c->routine, EPILOGUE) ||
      !problem_fits_int(binding->problem))
    return false;

  foreign_push_pointer(call, cuda.handle);
  push_parameters(binding, is_geam ? geam : c->routine->form->parameters);
  if (is_routine(c, "trmm")) push_operand(binding, B); /* its output may be its input */
  if (c->batch) foreign_push_int(call, c->batch);
  if (is_gemm_ex) {
    foreign_push_int(call, c->type == ANYBLAS_I8 ? COMPUTE_32I : COMPUTE_32F);
    foreign_push_int(call, GEMM_DEFAULT);
  }

  /* Results and rotations stay on the device, so that no call waits. */
  cuda.set_pointer_mode(cuda.handle, !routine_takes(c->routine, ALPHA));

  struct text name = is_gemm_ex ? text_of("gemm")
                     : is_geam  ? text_of("%cgeam", types[c->type].letter)
                                : routine_classic_name(c->routine, c->type);
  name.chars[0] = (char)toupper((unsigned char)name.chars[0]);
  if (c->batch) text_append(&name, "StridedBatched");
  text_append(&name, "%s", is_gemm_ex ? "Ex" : c->batch || is_geam ? "" : "_v2");
  return foreign_prepare(call, cuda.blas, text_of("cublas%s", name.chars).chars, &ffi_type_sint);
}

static bool run(struct binding *binding, struct text *why) {
  int status = (int)foreign_invoke(&binding->call).integer;
  return status == 0 || REFUSE(why, "status %d", status);
}

const struct library library_cublas = {.name = "cuBLAS",
                                       .memory = &cuda_memory,
                                       .first_index = 1,
                                       .suits = is_nvidia,
                                       .open = open_library,
                                       .bind = bind,
                                       .run = run};
