// Scaled copies and conversions of matrices, and moving data of any type.
#include "level2.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static double complex *element_of(const test_matrix *a, int row, int col) {
  const bool transposed = a->form.operation == TRANSPOSE || a->form.operation == ADJOINT;
  return stored_element(a, 0, transposed ? col : row, transposed ? row : col);
}

static void check_omatcopy(const char *solver, anyblas_type from, anyblas_type to, int rows,
                           int cols, bool transposed) {
  const double complex alpha = from != to ? 1 : is_complex_type(from) ? CMPLX(0, 2) : -2;
  const operation op = random_below(4);
  const bool by_rows = random_below(2), a_transposed = op == TRANSPOSE || op == ADJOINT;
  const int odd = random_below(2);
  test_matrix a =
      new_matrix(from, rows, cols, (matrix_form){by_rows ^ transposed ^ a_transposed, op, odd, odd},
                 random_value, UNREAD);
  test_matrix b = new_matrix(to, rows, cols, (matrix_form){by_rows, AS_IS, 4, 4 * random_below(2)},
                             NULL, UNWRITTEN);
  assert_ok(anyblas_omatcopy(scalar_of(alpha), on_device(&a), on_device(&b), strict_call(solver)));
  for (int j = 0; j < cols; j++)
    for (int i = 0; i < rows; i++)
      *element_of(&b, i, j) =
          alpha * (op >= ADJOINT ? conj(*element_of(&a, i, j)) : *element_of(&a, i, j));
  assert_on_device(&b.array, 0, "\"%s\": from %s, %dx%d, operation %d, transposed %d",
                   solver ? solver : "", name_of_type(from), rows, cols, op, transposed);
  free_array(&a.array);
  free_array(&b.array);
}

static void check_shapes(const char *solver, anyblas_type from, anyblas_type to, bool transposed) {
  static const int shapes[][2] = {{2, 2}, {3, 500}, {64, 32}, {131, 77}, {260, 300}};
  for (int i = 0; i < 2 * LENGTH(shapes) && device_has_type(from) && device_has_type(to); i++)
    check_omatcopy(solver, from, to, shapes[i / 2][i % 2], shapes[i / 2][!(i % 2)], transposed);
}

static void omatcopy(void **state) {
  seed_random(1);
  FOR_TYPES(type, EVERY_TYPE) check_shapes(NULL, type, type, false);
  FOR_TYPES(type, F16 | F64 | C32) check_shapes(NULL, type, type, true);
}

static void conversions(void **state) {
  const int usual[] = {0, F64, F32, F16, BF16 | F32, 0, C32};
  seed_random(2);
  FOR_TYPES(from, EVERY_TYPE) FOR_TYPES(to, usual[from]) {
    if (from == to || is_complex_type(from) != is_complex_type(to)) continue;
    check_shapes(NULL, from, to, false);
    if (testing_all() || from == ANYBLAS_F32) check_shapes(NULL, from, to, true);
  }
}

// Each of these is a tie once it is rounded to float, but not before.
static void doubles_are_rounded_once(void **state) {
  if (!device_has_type(ANYBLAS_F64)) skip();
  FOR_TYPES(to, F16 | BF16) {
    if (to > ANYBLAS_BF16) break;
    const double e = epsilon_of(to), hair = 0x1p-40;
    array a =
        ARRAY(ANYBLAS_F64, 1 + e / 2 + hair, -(1 + 1.5 * e - hair), 1 + e / 2, 1e300, -1e-300, NAN);
    array b = ARRAY(to, 0, 0, 0, 0, 0, 0);
    assert_ok(anyblas_omatcopy(anyblas_real(1), anyblas_col_major(a.type, a.buffer, 3, 2),
                               anyblas_col_major(to, b.buffer, 3, 2), strict_call(NULL)));
    memcpy(b.values, (double complex[]){1 + e, -1 - e, 1, INFINITY, 0, NAN}, 6 * sizeof *b.values);
    assert_on_device(&b, 0, "near ties");
    free_array(&a);
    free_array(&b);
  }
}

#define TILES "map_tiles group=32 tile=16"
#define PATCHES "map_patches group=32 depth=4 use_vectors=0"

static void forced_solvers(void **state) {
  seed_random(3);
  FOR_TYPES(type, BF16 | C32) check_shapes(TILES, type, type, true);
  FOR_TYPES(type, C64) check_shapes("map_squares lanes=4", type, type, true);
  FOR_TYPES(type, BF16) check_shapes(PATCHES, type, type, true);
  FOR_TYPES(type, F64)
  check_shapes("map_patches group=32 depth=2 use_vectors=1", type, type, false);
}

// Level 3 expands these by a map. Times the identity, they must come out whole.
static void check_expansion(const char *solver, anyblas_type type, structure kind, int n) {
  shaped_matrix a =
      new_shaped_matrix(type, random_shape(kind, IN_FULL, n, n, 0), small_integer, NULL);
  test_matrix b = new_matrix(type, n, n, (matrix_form){0}, small_integer, 0);
  test_matrix c = new_matrix(type, n, n, (matrix_form){0}, NULL, 0);
  for (int i = 0; i < n * n; i++) b.array.values[i] = i % (n + 1) == 0;
  assert_ok((kind == IS_HERMITIAN ? anyblas_hemm : anyblas_symm)(
      ANYBLAS_LEFT, anyblas_real(1), shaped_on_device(&a), on_device(&b), anyblas_real(0),
      on_device(&c), strict_call(solver)));
  for (int j = 0; j < n; j++)
    netlib_product(&a, 0, 1, stored_element(&b, 0, 0, j), 1, 0, stored_element(&c, 0, 0, j), 1);
  assert_on_device(&c.array, 0, "\"%s\": %s", solver, name_of_shape(&a.shape));
  free_array(&a.array);
  free_array(&b.array);
  free_array(&c.array);
}

static void structured_inputs(void **state) {
  const char *solvers[] = {"gemm_packed; " TILES, "gemm_packed; map_squares",
                           "gemm_packed; " PATCHES, "gemm_packed"};
  seed_random(4);
  for (int s = 0; s < LENGTH(solvers); s++) FOR_TYPES(type, C32) {
      for (int i = 0; i < 12; i++)
        check_expansion(solvers[s], type, IS_SYMMETRIC + i % 2, i < 4 ? 64 : 75);
    }
}

// ---- Moving data

// Random bytes on the host, and the same in a buffer. As floats, many are NaN or denormal.
typedef struct bytes {
  size_t size;
  unsigned char *host;
  cl_mem buffer;
} bytes;

static bytes new_bytes(int64_t size, cl_mem_flags flags) {
  bytes b = {(size_t)size, malloc((size_t)size)};
  for (int64_t i = 0; i < size; i++)
    b.host[i] =
        random_below(2) ? random_below(256) : 0x7f + random_below(3) * 0x40 + random_below(2);
  b.buffer = clCreateBuffer(test_context, flags | CL_MEM_COPY_HOST_PTR, b.size, b.host, NULL);
  return b;
}

static void free_bytes(bytes *b) {
  clReleaseMemObject(b->buffer);
  free(b->host);
}

static void assert_bytes(const bytes *b) {
  unsigned char *found = malloc(b->size);
  assert_int_equal(
      clEnqueueReadBuffer(test_queue, b->buffer, CL_TRUE, 0, b->size, found, 0, NULL, NULL),
      CL_SUCCESS);
  assert_true(memcmp(found, b->host, b->size) == 0);
  free(found);
}

// Elements in the smallest buffer that holds them, which ends with the last.
typedef struct region {
  bytes bytes;
  int size, offset, row_stride, col_stride;
} region;

static region new_region(int size, int rows, int cols, int row_stride, int col_stride,
                         cl_mem_flags flags) {
  const int offset = random_below(6), last = (rows - 1) * abs(row_stride) + (cols - 1) * col_stride;
  return (region){new_bytes((int64_t)size * (offset + last + 1), flags), size,
                  offset + (row_stride < 0 ? last : 0), row_stride, col_stride};
}

static unsigned char *at(const region *r, int i, int j) {
  return r->bytes.host + (int64_t)r->size * (r->offset + i * r->row_stride + j * r->col_stride);
}

static void copy_on_host(const region *from, const region *to, int rows, int cols) {
  for (int j = 0; j < cols; j++)
    for (int i = 0; i < rows; i++) memcpy(at(to, i, j), at(from, i, j), (size_t)to->size);
}

static int lowest(const region *r, int length) {
  return r->offset + (r->row_stride < 0 ? (length - 1) * r->row_stride : 0);
}

static anyblas_vector vector_of(const region *r, int length) {
  return anyblas_strided(ANYBLAS_BYTES(r->size), r->bytes.buffer, length, lowest(r, length),
                         r->row_stride);
}

static anyblas_matrix matrix_of(const region *r, int rows, int cols) {
  const bool by_rows = r->row_stride > 1;
  return anyblas_placed((by_rows ? anyblas_row_major : anyblas_col_major)(
                            ANYBLAS_BYTES(r->size), r->bytes.buffer, rows, cols),
                        r->offset, by_rows ? r->row_stride : r->col_stride);
}

static const int element_sizes[] = {1, 2, 3, 4, 8, 12, 16, 200};

typedef enum movement { FILL, COPY, WRITE, READ } movement;

// These two make every driver as strict as NVIDIA's, which wants room for the last line's gap.
static bool holds_all_gaps(cl_mem buffer, const size_t *region, size_t pitch) {
  size_t size = 0;
  clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
  return region[1] * pitch <= size;
}

#define AS_STRICT_AS_NVIDIA(function, host_pointer)                                                \
  cl_int function(cl_command_queue q, cl_mem buffer, cl_bool blocks, const size_t *at,             \
                  const size_t *host_at, const size_t *region, size_t pitch, size_t slice,         \
                  size_t host_pitch, size_t host_slice, host_pointer host, cl_uint count,          \
                  const cl_event *waits, cl_event *event) {                                        \
    __typeof__(function) *real = dlsym(RTLD_NEXT, #function);                                      \
    if (!holds_all_gaps(buffer, region, pitch)) return CL_INVALID_VALUE;                           \
    return real(q, buffer, blocks, at, host_at, region, pitch, slice, host_pitch, host_slice,      \
                host, count, waits, event);                                                        \
  }
AS_STRICT_AS_NVIDIA(clEnqueueReadBufferRect, void *)
AS_STRICT_AS_NVIDIA(clEnqueueWriteBufferRect, const void *)

// `cols` is 0 for vectors. The host's side of a transfer is another region's.
static void check_movement(movement m, int size, int rows, int cols, const int *strides,
                           const char *solver) {
  const int lines = cols ? cols : 1;
  // Transfers need no access for kernels.
  region from =
      new_region(size, rows, lines, m == FILL ? 0 : strides[0], m == FILL ? 0 : strides[1],
                 m == READ ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY);
  region to = new_region(size, rows, lines, strides[2], strides[3],
                         m == WRITE ? CL_MEM_READ_ONLY : CL_MEM_WRITE_ONLY);
  const anyblas_call *call = strict_call(solver);
  unsigned char *source = from.bytes.host + (int64_t)size * lowest(&from, rows),
                *read = malloc(to.bytes.size);
  unsigned char *target = (unsigned char *)memcpy(read, to.bytes.host, to.bytes.size) +
                          (int64_t)size * lowest(&to, rows);
  const anyblas_vector x = vector_of(&from, rows), y = vector_of(&to, rows);
  const anyblas_matrix a = matrix_of(&from, rows, cols), b = matrix_of(&to, rows, cols);
  if (m == FILL)
    assert_ok(cols ? anyblas_fill_matrix(source, b, call) : anyblas_fill_vector(source, y, call));
  if (m == COPY) assert_ok(cols ? anyblas_copy_matrix(a, b, call) : anyblas_copy(x, y, call));
  if (m == WRITE)
    assert_ok(cols ? anyblas_write_matrix(source, a.ld, b, call)
                   : anyblas_write_vector(source, x.increment, y, call));
  if (m == READ)
    assert_ok(cols ? anyblas_read_matrix(a, target, b.ld, call)
                   : anyblas_read_vector(x, target, y.increment, call));
  clFinish(test_queue);
  copy_on_host(&from, &to, rows, lines);
  if (m == READ)
    assert_true(memcmp(read, to.bytes.host, to.bytes.size) == 0);
  else
    assert_bytes(&to.bytes);
  free(read);
  free_bytes(&from.bytes);
  free_bytes(&to.bytes);
}

static void moving_vectors(void **state) {
  static const int strides[][4] = {{1, 0, 1},   {3, 0, 1},  {1, 0, 2},
                                   {-2, 0, -3}, {-1, 0, 1}, {2, 0, -2}};
  static const int lengths[] = {1, 3, 1001};
  seed_random(5);
  for (movement m = FILL; m <= READ; m++)
    for (int s = 0; s < LENGTH(element_sizes); s++)
      for (int i = 0; i < LENGTH(strides) * LENGTH(lengths); i++)
        check_movement(m, element_sizes[s], lengths[i % 3], 0, strides[i / 3], NULL);
}

static void moving_matrices(void **state) {
  enum { M = 70, N = 33 };
  static const int strides[][4] = {
      {1, M, 1, M}, {1, M + 3, 1, M + 1}, {N, 1, N + 2, 1}, {N + 1, 1, 1, M}};
  seed_random(6);
  for (movement m = FILL; m <= READ; m++)
    for (int s = 0; s < LENGTH(element_sizes); s++)
      for (int i = 0; i < (m == COPY && (testing_all() || element_sizes[s] % 8 < 4) ? 4 : 3); i++)
        check_movement(m, element_sizes[s], M, N, strides[i], NULL);
  check_movement(COPY, 2, M, N, strides[3], TILES);
  check_movement(COPY, 3, M, N, strides[3], PATCHES);
}

static void moving_with_little_scratch(void **state) {
  const uint64_t former = anyblas_set_scratch_limit(0);
  seed_random(7);
  for (uint64_t limit = 0; limit <= 2000; limit += 2000) {
    anyblas_set_scratch_limit(limit);
    for (movement m = FILL; m <= READ; m++)
      check_movement(m, 12, 301, 0, (int[]){-2, 0, 1, 0}, NULL);
  }
  anyblas_set_scratch_limit(former);
}

// On an out-of-order queue where there is one: nothing blocks, and each event covers its call.
static void moving_behind_an_event(void **state) {
  cl_command_queue queue =
      clCreateCommandQueue(test_context, test_device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
  if (!queue) queue = clCreateCommandQueue(test_context, test_device, 0, NULL);
  cl_event events[4] = {clCreateUserEvent(test_context, NULL)};
  bytes b = new_bytes(3 * 6, 0);
  char element[] = "abc", found[19] = "";
  const anyblas_type type = ANYBLAS_BYTES(3);
#define AFTER(i) &(anyblas_call){queue, &events[i], 1, ANYBLAS_STRICT, &events[(i) + 1]}
  assert_ok(anyblas_fill_vector(element, anyblas_contiguous(type, b.buffer, 6), AFTER(0)));
  element[0] = 'z';
  assert_ok(anyblas_write_vector("123456", 1, anyblas_strided(type, b.buffer, 2, 0, 2), AFTER(1)));
  assert_ok(anyblas_read_vector(anyblas_contiguous(type, b.buffer, 6), found, -1, AFTER(2)));
  assert_string_equal(found, "");
  clSetUserEventStatus(events[0], CL_COMPLETE);
  clWaitForEvents(1, &events[3]);
  assert_string_equal(found, "abcabcabc456abc123");
  for (int i = 0; i < 4; i++) clReleaseEvent(events[i]);
  clReleaseCommandQueue(queue);
  free_bytes(&b);
}

static void argument_errors(void **state) {
  float host[8] = {0};
  array values = new_array(ANYBLAS_F32, 8, 0);
  upload(&values);
  const anyblas_matrix a = anyblas_col_major(ANYBLAS_F32, values.buffer, 3, 2);
  const anyblas_matrix z = anyblas_col_major(ANYBLAS_C32, values.buffer, 3, 2);
  const anyblas_vector x = anyblas_contiguous(ANYBLAS_F32, values.buffer, 9);
  const anyblas_call *call = strict_call(NULL);
  assert_refused(anyblas_omatcopy(anyblas_real(1), a, z, call), ANYBLAS_BAD_TYPE, "both complex");
  assert_refused(anyblas_omatcopy(anyblas_real(1), anyblas_transposed(a), a, call),
                 ANYBLAS_BAD_SIZE, "B's rows (3)");
  assert_refused(anyblas_copy_matrix(a, z, call), ANYBLAS_BAD_TYPE, "B is c32");
  assert_refused(anyblas_fill_matrix(NULL, a, call), ANYBLAS_BAD_ARGUMENT, "element is null");
  assert_refused(anyblas_fill_vector(host, x, call), ANYBLAS_BUFFER_TOO_SMALL, "x needs 36 bytes");
  assert_refused(anyblas_read_vector(x, host, 1, call), ANYBLAS_BUFFER_TOO_SMALL,
                 "x needs 36 bytes");
  assert_refused(anyblas_write_vector(host, 0, x, call), ANYBLAS_BAD_INCREMENT, "host_increment");
  assert_refused(anyblas_write_vector(host, INT64_MIN, x, call), ANYBLAS_BAD_SIZE, "2^48");
  assert_refused(anyblas_write_matrix(host, 2, a, call), ANYBLAS_BAD_LEADING_DIMENSION,
                 "host_ld is 2, but A has 3 rows");
  assert_refused(anyblas_read_matrix(a, NULL, 3, call), ANYBLAS_BAD_ARGUMENT, "host is null");
  assert_refused(anyblas_read_matrix(anyblas_conjugated(z), host, 3, call), ANYBLAS_BAD_ARGUMENT,
                 "cannot conjugate");
  assert_ok(anyblas_read_matrix(anyblas_col_major(ANYBLAS_F32, NULL, 0, 2), NULL, 1, call));
  free_array(&values);
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(omatcopy),
                                     cmocka_unit_test(conversions),
                                     cmocka_unit_test(doubles_are_rounded_once),
                                     cmocka_unit_test(forced_solvers),
                                     cmocka_unit_test(structured_inputs),
                                     cmocka_unit_test(moving_vectors),
                                     cmocka_unit_test(moving_matrices),
                                     cmocka_unit_test(moving_with_little_scratch),
                                     cmocka_unit_test(moving_behind_an_event),
                                     cmocka_unit_test(argument_errors)};
  return RUN_TESTS(tests, argc, argv);
}
