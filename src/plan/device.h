// All that the planner knows of a device. Solvers test these facts, never a vendor's name.
#pragma once

#include "base/arithmetic.h"
#include "blas/type.h"
#include "plan/costs.h"

// Those of plan/gemm/units.c. gemm_staged_emulated takes these numbers.
typedef enum matrix_unit {
  NO_UNIT,
  UNIT_TURING,
  UNIT_GFX11,
  UNIT_GFX12,
  UNIT_GFX90A,
  UNIT_GFX942,
  UNIT_XMX_8,
  UNIT_XMX_16,
  UNIT_COUNT
} matrix_unit;

// An instruction that adds four products of bytes.
typedef enum byte_dot { NO_DOT, DOT_KHRONOS, DOT_PTX, DOT_AMD, DOT_AMD_WITH_SIGNS } byte_dot;

typedef struct device_facts {
  // Reported by the driver.
  bool is_cpu;
  bool has_double;
  bool has_watchdog; // may end a kernel that runs for long: any GPU that does not say otherwise
  int compute_units;
  int clock_mhz; // 0 if the driver does not know
  int max_group_size;
  int vector_bytes;        // of the native float vector
  int ptx_level;           // 10 major + minor, where the compiler takes inline PTX; else 0
  int narrowest_sub_group; // where a kernel may choose, and so get more registers; else 0
  int64_t local_bytes;
  int64_t max_buffer_bytes;
  int driver_major;           // the first number of its version
  char platform[64];          // the driver's own name
  const char *cannot_compute; // why an embedded device can run none of our kernels; else null
  int few_argument_bytes;     // a kernel's limit, where it is below the full profile's; else 0

  // Reported by an extension, or else from the device table.
  matrix_unit matrix_unit;
  byte_dot byte_dot;

  // From the device table.
  gpu_family family;
  bool unit_flushes_f16;       // its matrix unit takes subnormal halves for zero
  int registers;               // the 32-bit registers that a work-item can have at full speed
  int64_t static_local_bytes;  // what a fixed-size local array can really take
  int64_t max_groups;          // in one launch
  bool slow_local_memory;      // it is ordinary cached memory, so staging data there gains nothing
  bool slow_fixed_group_size;  // reqd_work_group_size costs speed
  bool understates_group_size; // CL_KERNEL_WORK_GROUP_SIZE is below what runs
  bool defers_products;        // its compiler reads a whole tile's factors before it multiplies
  bool holds_addresses;        // its compiler keeps one for each load, so deep tiles spill
  bool has_fast_memory;        // copying a float takes no longer than some fifty multiply-adds
  bool has_prefetch_builtin;   // some compilers end the process on __builtin_prefetch
  // It finishes a kernel at its first launch, and compiles another copy if asked for the binary.
  // That costs more than its own cache leaves to save, so binaries are taken only on request.
  bool compiles_at_launch;
  bool has_tensor_maps; // Hopper's copy engine, and a driver that lets a kernel describe tensors to
                        // it
  // Version 3 of PoCL ends the process when a command fails and no one holds its event. It never
  // runs a command that waits for an event which has failed already, and later versions ignore it.
  bool mishandles_failed_events;
  const char *build_options;
  const char *large_buffer_option; // what a kernel needs to address a buffer of over 4 GiB, or null
  char architecture[24];           // that tuning files name; empty if it is not known
} device_facts;

// Adds what drivers do not report. `identity` joins the vendor, name and version strings.
void ab_complete_device_facts(device_facts *facts, const char *identity);

// The LANES of kernels/lib/lanes.cl that fill a CPU's vector with reals of this type's arithmetic.
static inline int ab_native_lanes(const device_facts *facts, anyblas_type type) {
  return (int)clamp64(next_power_of_two(facts->vector_bytes / (is_double(type) ? 8 : 4)), 4, 16);
}
