// A step that is cut into short launches, as for a watchdog, gives the same bits.
#include "level2.h"
#include "runtime/device_state.h"

static void limit_groups_a_launch(int64_t most) {
  device_state *s = NULL;
  assert_ok(ab_acquire_state(test_queue, test_context, test_device, &s));
  s->facts.max_groups = most;
  ab_release_state(s);
}

typedef anyblas_status update(anyblas_matrix a, anyblas_matrix b, const anyblas_call *call);

enum { ORDER = 150 };

static anyblas_matrix half_of(anyblas_matrix b, int half) {
  anyblas_matrix part;
  assert_ok(anyblas_submatrix(b, 0, (int64_t)half * ORDER, ORDER, ORDER, &part));
  return part;
}

static anyblas_status multiply(anyblas_matrix a, anyblas_matrix b, const anyblas_call *call) {
  return anyblas_gemm(anyblas_real(1), a, half_of(b, 0), anyblas_real(2), half_of(b, 1), call);
}

static anyblas_status solve(anyblas_matrix a, anyblas_matrix b, const anyblas_call *call) {
  return anyblas_trsm(ANYBLAS_LEFT, anyblas_real(1), anyblas_unit_diagonal(anyblas_lower(a)), b,
                      call);
}

static anyblas_status multiply_vector(anyblas_matrix a, anyblas_matrix b,
                                      const anyblas_call *call) {
  return anyblas_gemv(anyblas_real(1), a, anyblas_contiguous(b.type, b.buffer, ORDER),
                      anyblas_real(2), anyblas_strided(b.type, b.buffer, ORDER, ORDER, 1), call);
}

static anyblas_status add(anyblas_matrix a, anyblas_matrix b, const anyblas_call *call) {
  return anyblas_axpy(anyblas_real(3), anyblas_contiguous(a.type, a.buffer, a.rows * a.cols),
                      anyblas_contiguous(b.type, b.buffer, a.rows * a.cols), call);
}

static test_matrix result_of(update *run, const char *solver, int64_t groups_a_launch) {
  seed_random(1);
  test_matrix a = new_matrix(ANYBLAS_F32, ORDER, ORDER, (matrix_form){0}, random_value, 0);
  test_matrix b = new_matrix(ANYBLAS_F32, ORDER, 2 * ORDER, (matrix_form){0}, random_value, 0);
  limit_groups_a_launch(groups_a_launch);
  assert_ok(run(on_device(&a), on_device(&b), strict_call(solver)));
  download(&b.array);
  free_array(&a.array);
  return b;
}

static void cut_launches_give_the_same_bits(void **state) {
  const struct {
    update *run;
    const char *solver;
  } cases[] = {{multiply, NULL},
               {multiply, "gemm_tiled tile_m=16 tile_n=16 tile_k=4 item_m=4 item_n=4 split_k=4"},
               {solve, NULL},
               {solve, "trsm_rows order=32"},
               {multiply_vector, SMALL_TEAMS},
               {add, "map_patches"}};
  for (int i = 0; i < LENGTH(cases); i++) {
    test_matrix whole = result_of(cases[i].run, cases[i].solver, 65535);
    test_matrix cut = result_of(cases[i].run, cases[i].solver, 1);
    assert_memory_equal(whole.array.values, cut.array.values,
                        (size_t)whole.array.count * sizeof *cut.array.values);
    free_array(&whole.array);
    free_array(&cut.array);
  }
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(cut_launches_give_the_same_bits)};
  return RUN_TESTS(tests, argc, argv);
}
