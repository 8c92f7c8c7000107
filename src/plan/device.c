// The device table: the only place that tells hardware and drivers apart by name. The two are kept
// apart, since PoCL, Mesa and others drive the hardware of several vendors.
#include "plan/device.h"

#include "base/arithmetic.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

enum { KIB = 1024 };

// ---- Hardware

// By the start of the name that AMD's compiler has for it; the first row that fits counts.
static const struct amd_model {
  const char *name;
  gpu_family family;
  byte_dot byte_dot;
  matrix_unit matrix_unit;
} amd_models[] = {{"gfx906", GCN, DOT_AMD, NO_UNIT},
                  {"gfx908", GCN, DOT_AMD, NO_UNIT},
                  {"gfx90a", CDNA_2, DOT_AMD, UNIT_GFX90A},
                  {"gfx942", CDNA_3, DOT_AMD, UNIT_GFX942},
                  {"gfx95", CDNA_3, DOT_AMD, NO_UNIT},
                  {"gfx103", RDNA_2, DOT_AMD, NO_UNIT},
                  {"gfx10", RDNA_2, NO_DOT, NO_UNIT},
                  {"gfx110", RDNA_3, DOT_AMD_WITH_SIGNS, UNIT_GFX11},
                  {"gfx115", RDNA_3, DOT_AMD_WITH_SIGNS, UNIT_GFX11},
                  {"gfx120", RDNA_4, DOT_AMD_WITH_SIGNS, UNIT_GFX12},
                  {"", GCN, NO_DOT, NO_UNIT}};

static const struct amd_model *amd_model_of(const char *identity) {
  const struct amd_model *model = amd_models;
  while (*model->name && !strstr(identity, model->name)) model++;
  return model;
}

static void amd_gpu(device_facts *d) {
  d->registers = 216;
  d->defers_products = true;
  d->family = GCN; // unless its name tells a later one
}

static void apple_gpu(device_facts *d) {
  d->registers = 128;
  d->family = APPLE;
}

static bool is_mesa(const device_facts *d) {
  return ab_contains_nocase(d->platform, "rusticl") || ab_contains_nocase(d->platform, "Clover");
}

static void intel_gpu(device_facts *d) {
  d->registers = 128;
  d->holds_addresses = true;
  // Sixteen execution units share a work-group's local memory, or eight wide ones. Mesa alone
  // counts such sets.
  const bool is_wide = d->narrowest_sub_group == 16;
  if (!is_mesa(d)) d->compute_units = (int)ceil_div(d->compute_units, is_wide ? 8 : 16);
  // Of the wide ones, only those for data centres have this many.
  d->family = !is_wide ? d->matrix_unit ? XE_HPG : XE_LP : d->compute_units >= 56 ? XE_HPC : XE_2;
}

static void adreno(device_facts *d) { d->slow_fixed_group_size = true; }

static void mali(device_facts *d) { d->slow_local_memory = true; }

// Mesa 22 gives every kernel a limit of 32 work-items.
static void llvmpipe(device_facts *d) { d->understates_group_size = true; }

static void nvidia_gpu(device_facts *d) { d->registers = 255; }

static gpu_family nvidia_family(int level) {
  if (level == 90 || (level >= 100 && level < 110)) return HOPPER;
  if (level >= 80) return level == 80 ? AMPERE : GEFORCE_AMPERE;
  return level == 60 || level == 70 ? VOLTA : TURING;
}

static const struct {
  const char *mark;
  void (*apply)(device_facts *);
} gpu_table[] = {{"Advanced Micro Devices", amd_gpu},
                 {"AMD", amd_gpu},
                 {"Radeon", amd_gpu},
                 {"Apple", apple_gpu},
                 {"Intel", intel_gpu},
                 {"Adreno", adreno},
                 {"Qualcomm", adreno},
                 {"Mali", mali},
                 {"llvmpipe", llvmpipe},
                 {"NVIDIA", nvidia_gpu}};

// ---- Drivers

static void pocl(device_facts *d, const char *identity) {
  d->compiles_at_launch = d->mishandles_failed_events = true;
  d->has_prefetch_builtin = d->is_cpu;
  // Its CUDA device reports the card's compute capability, but compiles for 7.5 at most, and some
  // releases end the process on PTX that they cannot load.
  d->ptx_level = 0;
  if (d->is_cpu && ab_contains_nocase(identity, "x86_64"))
    snprintf(d->architecture, sizeof d->architecture, "pocl-x86-%d", 8 * d->vector_bytes);
}

static void nvidia_driver(device_facts *d, const char *identity) {
  d->family = nvidia_family(d->ptx_level);
  d->byte_dot = d->ptx_level >= 61 ? DOT_PTX : NO_DOT;
  // The GTX 16 series and the small Quadros take Turing's matrix instructions, but have no unit.
  const bool has_unit =
      strstr(identity, "RTX") || strstr(identity, " T4 ") || strstr(identity, " T4G ");
  if (d->ptx_level >= 80 || (d->ptx_level == 75 && has_unit)) d->matrix_unit = UNIT_TURING;
  d->understates_group_size = true;
  d->build_options = "-cl-std=CL1.2";
  snprintf(d->architecture, sizeof d->architecture, "sm_%d", d->ptx_level);
  d->has_fast_memory = d->ptx_level == 80 || d->ptx_level == 90 || d->ptx_level == 100;
  // Drivers 545 and 550 store a stride that is 16 times too large, and older ones cannot store any.
  d->has_tensor_maps = d->ptx_level == 90 && d->driver_major >= 555;
  // The driver reports 48 KB, yet builds fixed-size arrays up to the hardware's limit.
  if (d->ptx_level >= 80) d->static_local_bytes = (int64_t)99 * KIB;
  if (d->ptx_level == 80 || d->ptx_level == 87) d->static_local_bytes = (int64_t)163 * KIB;
  if (d->ptx_level >= 90 && d->ptx_level < 120) d->static_local_bytes = (int64_t)227 * KIB;
}

// ROCm and the Windows driver compile with clang for AMD's own target, which has the built-ins.
static void amd_driver(device_facts *d, const char *identity) {
  const struct amd_model *model = amd_model_of(identity);
  d->matrix_unit = model->matrix_unit;
  d->unit_flushes_f16 = model->matrix_unit == UNIT_GFX90A;
  if (model->byte_dot) d->byte_dot = model->byte_dot;
}

static void apply_driver(device_facts *d, const char *identity) {
  if (ab_contains_nocase(d->platform, "Portable Computing") || ab_contains_nocase(identity, "PoCL"))
    pocl(d, identity);
  else if (is_mesa(d))
    d->max_groups = 65535; // older releases give wrong results from about 65536 groups on
  else if (d->ptx_level)
    nvidia_driver(d, identity);
  else if (d->is_cpu)
    d->has_prefetch_builtin = ab_contains_nocase(identity, "Intel(R) Corp");
  else if (ab_contains_nocase(d->platform, "AMD Accelerated"))
    amd_driver(d, identity);
  else if (ab_contains_nocase(d->platform, "Intel(R) OpenCL") ||
           ab_contains_nocase(identity, " NEO "))
    // A flag allows buffers beyond the reported limit. Without this, their addresses wrap silently.
    d->large_buffer_option = "-cl-intel-greater-than-4GB-buffer-required";
}

void ab_complete_device_facts(device_facts *facts, const char *identity) {
  facts->registers = 64;
  facts->static_local_bytes = facts->local_bytes;
  facts->max_groups = INT32_MAX / max64(facts->max_group_size, 1); // size_t may have 32 bits
  facts->build_options = "";
  apply_driver(facts, identity);
  // It spreads a group's work-items over a vector's lanes, and takes minutes over a CPU's kernels.
  if (ab_contains_nocase(identity, "llvmpipe")) facts->is_cpu = false;
  for (int i = 0; i < COUNT_OF(gpu_table) && !facts->is_cpu; i++)
    if (ab_contains_nocase(identity, gpu_table[i].mark)) gpu_table[i].apply(facts);
  if (facts->family == GCN) facts->family = amd_model_of(identity)->family;
}
