// The device table: the only place that tells vendors apart by name.
#include "plan/device.h"

#include "base/arithmetic.h"
#include "base/text.h"

#include <stdio.h>

enum { KIB = 1024 };

static void amd_gpu(device_facts *d) {
  d->registers = 216;
  d->defers_products = true;
}

static void apple_gpu(device_facts *d) { d->registers = 128; }

static void intel_gpu(device_facts *d) {
  d->registers = 128;
  d->holds_addresses = true;
  // It counts execution units, of which some sixteen share a work-group's local memory.
  d->compute_units = (int)ceil_div(d->compute_units, 16);
  // Without this, addresses past 4 GB wrap silently.
  if (d->max_buffer_bytes > (int64_t)4 << 30)
    d->build_options = "-cl-intel-greater-than-4GB-buffer-required";
}

static void adreno(device_facts *d) { d->slow_fixed_group_size = true; }

static void mali(device_facts *d) { d->slow_local_memory = true; }

// Older releases give wrong results from about 65536 groups on.
static void mesa(device_facts *d) { d->max_groups = 65535; }

// Mesa 22 gives every kernel a limit of 32 work-items.
static void llvmpipe(device_facts *d) { d->understates_group_size = true; }

static void nvidia_gpu(device_facts *d) {
  d->registers = 255;
  d->understates_group_size = true;
  d->build_options = "-cl-std=CL1.2";
  if (d->ptx_level) snprintf(d->architecture, sizeof d->architecture, "sm_%d", d->ptx_level);
  d->has_fast_memory = d->ptx_level == 80 || d->ptx_level == 90 || d->ptx_level == 100;
  // The driver reports 48 KB, yet builds fixed-size arrays up to the hardware's limit.
  if (d->ptx_level >= 80) d->static_local_bytes = (int64_t)99 * KIB;
  if (d->ptx_level == 80 || d->ptx_level == 87) d->static_local_bytes = (int64_t)163 * KIB;
  if (d->ptx_level >= 90 && d->ptx_level < 120) d->static_local_bytes = (int64_t)227 * KIB;
}

static const struct {
  const char *mark;
  void (*apply)(device_facts *);
} gpu_table[] = {{"Advanced Micro Devices", amd_gpu},
                 {"Radeon", amd_gpu},
                 {"Apple", apple_gpu},
                 {"Intel", intel_gpu},
                 {"Adreno", adreno},
                 {"Qualcomm", adreno},
                 {"Mali", mali},
                 {"Mesa", mesa},
                 {"llvmpipe", llvmpipe},
                 {"NVIDIA", nvidia_gpu}};

void ab_complete_device_facts(device_facts *facts, const char *identity) {
  facts->registers = 64;
  facts->static_local_bytes = facts->local_bytes;
  facts->max_groups = INT32_MAX / max64(facts->max_group_size, 1); // size_t may have 32 bits
  facts->build_options = "";
  facts->compiles_at_launch = ab_mentions(identity, "PoCL");
  if (facts->is_cpu && ab_mentions(identity, "PoCL") && ab_mentions(identity, "x86_64"))
    snprintf(facts->architecture, sizeof facts->architecture, "pocl-x86-%d",
             8 * facts->vector_bytes);
  facts->has_prefetch_builtin =
      facts->is_cpu && (ab_mentions(identity, "PoCL") || ab_mentions(identity, "Intel(R) Corp"));
  // It spreads a group's work-items over a vector's lanes, and takes minutes over a CPU's kernels.
  if (ab_mentions(identity, "llvmpipe")) facts->is_cpu = false;
  if (facts->is_cpu) return;
  for (int i = 0; i < COUNT_OF(gpu_table); i++)
    if (ab_mentions(identity, gpu_table[i].mark)) gpu_table[i].apply(facts);
}
