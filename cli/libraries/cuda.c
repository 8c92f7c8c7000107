#include "libraries/cuda.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { NVIDIA_VENDOR_ID = 0x10DE, DEVICE_PCI_BUS_INFO = 0x410F /* from cl_khr_pci_bus_info */ };
enum { HOST_TO_DEVICE = 1, DEVICE_TO_HOST = 2, DEVICE_TO_DEVICE = 3 };

static struct {
  int (*allocate)(void **buffer, size_t bytes);
  int (*release)(void *buffer);
  int (*copy)(void *to, const void *from, size_t bytes, int direction);
  int (*synchronize)(void);
  const char *(*error_text)(int code);
} cuda;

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

static void cuda_copy(const struct device *device, void *to, const void *from, size_t bytes) {
  (void)device;
  require_cuda(cuda.copy(to, from, bytes, DEVICE_TO_DEVICE), "cudaMemcpy");
}

static void cuda_finish(const struct device *device) {
  (void)device;
  require_cuda(cuda.synchronize(), "cudaDeviceSynchronize");
}

const struct memory cuda_memory = {cuda_allocate, cuda_release, cuda_write,
                                   cuda_read,     cuda_copy,    cuda_finish};

bool is_nvidia(const struct device *device) { return device->vendor_id == NVIDIA_VENDOR_ID; }

/* CUDA and OpenCL may number the cards differently, but agree on their PCI addresses. */
static bool select_card(void *runtime, const struct device *device, struct text *why) {
  int (*find_card)(int *card, const char *address), (*set_card)(int card), card;
  import_function(runtime, "cudaDeviceGetByPCIBusId", &find_card);
  import_function(runtime, "cudaSetDevice", &set_card);
  cl_uint pci[4];
  if (clGetDeviceInfo(device->id, DEVICE_PCI_BUS_INFO, sizeof pci, pci, NULL) != CL_SUCCESS)
    return REFUSE(why, "the OpenCL driver does not tell the card's PCI address");
  struct text address = text_of("%04x:%02x:%02x.%x", pci[0], pci[1], pci[2], pci[3]);
  int code = find_card(&card, address.chars);
  if (!code) code = set_card(card);
  return !code || REFUSE(why, "the card at %s: %s", address.chars, cuda.error_text(code));
}

void *cuda_open(const char *const files[3], const struct device *device, struct text *why) {
  static const char *const runtimes[] = {"libcudart.so.13", "libcudart.so.12", "libcudart.so.11.0"};
  *why = text_of("the device is not NVIDIA's");
  if (!is_nvidia(device)) return NULL;
  *why = text_of("no %.*s and libcudart of CUDA 11 to 13; see to LD_LIBRARY_PATH",
                 (int)strcspn(*files, "."), *files);
  void *library = NULL, *runtime = NULL;
  for (size_t i = 0; i < COUNT_OF(runtimes) && !runtime; i++)
    if ((library = dlopen(files[i], RTLD_NOW))) runtime = dlopen(runtimes[i], RTLD_NOW);
  if (!runtime) return NULL;
  import_function(runtime, "cudaMalloc", &cuda.allocate);
  import_function(runtime, "cudaFree", &cuda.release);
  import_function(runtime, "cudaMemcpy", &cuda.copy);
  import_function(runtime, "cudaDeviceSynchronize", &cuda.synchronize);
  import_function(runtime, "cudaGetErrorString", &cuda.error_text);
  return select_card(runtime, device, why) ? library : NULL;
}

bool cuda_bind_arguments(struct binding *binding, void *handle) {
  const struct blas_case *c = &binding->problem->c;
  struct classic_arguments *a = &binding->classic;
  if (!bind_classic_arguments(binding, true)) return false;
  a->handle = handle;
  a->values[TRANS_A] = cublas_operation(c->transposes[0]);
  a->values[TRANS_B] = cublas_operation(c->transposes[1]);
  a->values[SIDE] = c->right;
  a->values[UPLO] = !c->lower;
  a->values[DIAG] = c->unit;
  a->compute_type = c->type == ANYBLAS_I8 ? COMPUTE_32I : COMPUTE_32F;
  FOR_EACH_OPERAND(name, binding->problem) {
    a->operands[name].type = cuda_data_type(binding->problem->operands[name].type);
    if (a->operands[name].step == 0) return false;
  }
  return true;
}

int cuda_data_type(anyblas_type type) {
  static const int codes[LAST_TYPE + 1] = {
      [ANYBLAS_F16] = CUDA_R_16F, [ANYBLAS_BF16] = CUDA_R_16BF, [ANYBLAS_F32] = CUDA_R_32F,
      [ANYBLAS_F64] = CUDA_R_64F, [ANYBLAS_I8] = CUDA_R_8I,     [ANYBLAS_I32] = CUDA_R_32I,
      [ANYBLAS_C32] = CUDA_C_32F, [ANYBLAS_C64] = CUDA_C_64F};
  return is_opaque(type) ? 0 : codes[type];
}
