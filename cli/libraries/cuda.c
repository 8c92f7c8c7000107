#include "libraries/cuda.h"

#include <dlfcn.h>
#include <stdlib.h>

enum { NVIDIA_VENDOR_ID = 0x10DE, DEVICE_PCI_BUS_INFO = 0x410F /* from cl_khr_pci_bus_info */ };
enum { HOST_TO_DEVICE = 1, DEVICE_TO_HOST = 2 };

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

static void cuda_finish(const struct device *device) {
  (void)device;
  require_cuda(cuda.synchronize(), "cudaDeviceSynchronize");
}

const struct memory cuda_memory = {cuda_allocate, cuda_release, cuda_write, cuda_read, cuda_finish};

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

bool cuda_open(const char *runtime_file, const struct device *device, struct text *why) {
  void *runtime = dlopen(runtime_file, RTLD_NOW);
  if (!runtime) return REFUSE(why, "%s", dlerror());
  import_function(runtime, "cudaMalloc", &cuda.allocate);
  import_function(runtime, "cudaFree", &cuda.release);
  import_function(runtime, "cudaMemcpy", &cuda.copy);
  import_function(runtime, "cudaDeviceSynchronize", &cuda.synchronize);
  import_function(runtime, "cudaGetErrorString", &cuda.error_text);
  return select_card(runtime, device, why);
}

int cuda_data_type(anyblas_type type) {
  static const int codes[LAST_TYPE + 1] = {
      [ANYBLAS_F16] = CUDA_R_16F, [ANYBLAS_BF16] = CUDA_R_16BF, [ANYBLAS_F32] = CUDA_R_32F,
      [ANYBLAS_F64] = CUDA_R_64F, [ANYBLAS_I8] = CUDA_R_8I,     [ANYBLAS_I32] = CUDA_R_32I};
  return is_opaque(type) ? 0 : codes[type];
}
