// The facts that the library gathers on the devices of invented_driver.c.
#include "runtime/device.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static device_facts facts_of(const char *name) {
  cl_device_id devices[64];
  cl_uint count = 0;
  clGetDeviceIDs(NULL, CL_DEVICE_TYPE_ALL, COUNT_OF(devices), devices, &count);
  device_facts facts = {0};
  device_names names;
  for (cl_uint i = 0; i < count; i++)
    if (!ab_query_device(devices[i], &facts, &names) && strstr(names.name, name)) return facts;
  fail_msg("there is no device %s", name);
  return facts;
}

static void pocl_on_a_jetson_is_not_nvidias_driver(void **state) {
  const device_facts orin = facts_of("orin");
  assert_true(!orin.ptx_level && !*orin.architecture && orin.registers == 255);
  assert_true(orin.static_local_bytes == orin.local_bytes && !orin.understates_group_size);
}

static void each_driver_counts_intels_units_its_own_way(void **state) {
  assert_int_equal(facts_of("iris").compute_units, 6);
  assert_int_equal(facts_of("level-zero").compute_units, 32);
  assert_int_equal(facts_of("ponte-vecchio").compute_units, 56);
  assert_int_equal(facts_of("mesa-xe").compute_units, 6);
}

static void only_intels_driver_gets_its_option(void **state) {
  assert_non_null(facts_of("arc A770").large_buffer_option);
  assert_null(facts_of("level-zero").large_buffer_option);
  assert_null(facts_of("mesa-xe").large_buffer_option);
}

static void rusticl_on_a_radeon_is_mesa(void **state) {
  assert_int_equal(facts_of("radeonsi").max_groups, 65535);
  assert_true(facts_of("radeonsi").defers_products);
}

static void each_gpu_gets_its_dot_product_and_costs(void **state) {
  static const struct {
    const char *name;
    byte_dot dot;
    gpu_family family;
  } gpus[] = {{"sm_90", DOT_PTX, HOPPER},
              {"sm_86", DOT_PTX, GEFORCE_AMPERE},
              {"GTX 1660", DOT_PTX, TURING},
              {"gfx906", DOT_AMD, GCN},
              {"gfx942", DOT_AMD, CDNA_3},
              {"gfx1030", DOT_AMD, RDNA_2},
              {"gfx1201", DOT_AMD_WITH_SIGNS, RDNA_4},
              {"radeonsi", NO_DOT, RDNA_3},
              {"iris", NO_DOT, XE_LP},
              {"arc A770", NO_DOT, XE_HPG},
              {"ponte-vecchio", NO_DOT, XE_HPC},
              {"mali", DOT_KHRONOS, HOPPER}};
  for (int i = 0; i < COUNT_OF(gpus); i++) {
    assert_int_equal(facts_of(gpus[i].name).byte_dot, gpus[i].dot);
    assert_int_equal(facts_of(gpus[i].name).family, gpus[i].family);
  }
}

static void a_gpu_has_a_watchdog_unless_it_says_otherwise(void **state) {
  assert_true(facts_of("gfx906").has_watchdog && facts_of("sm_86").has_watchdog);
  assert_false(facts_of("sm_90").has_watchdog || facts_of("avx2").has_watchdog);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(pocl_on_a_jetson_is_not_nvidias_driver),
      cmocka_unit_test(each_driver_counts_intels_units_its_own_way),
      cmocka_unit_test(only_intels_driver_gets_its_option),
      cmocka_unit_test(rusticl_on_a_radeon_is_mesa),
      cmocka_unit_test(each_gpu_gets_its_dot_product_and_costs),
      cmocka_unit_test(a_gpu_has_a_watchdog_unless_it_says_otherwise)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
