// The helpers that make, move and fill matrices of any element size.
#include "clblas/calls.h"

#include <limits.h>

enum { LARGEST_ELEMENT = 1 << 24 };

static bool is_layout(clblasOrder layout) {
  return layout == clblasRowMajor || layout == clblasColumnMajor;
}

static bool holds_region(const move *m, const corner *c) {
  return c->rows < INT_MAX && c->cols < INT_MAX && saturated_sum(c->row, m->rows) <= c->rows &&
         saturated_sum(c->col, m->cols) <= c->cols &&
         c->ld >= (m->layout == clblasRowMajor ? m->cols : m->rows);
}

static anyblas_matrix region_at(const move *m, const corner *c) {
  const bool by_rows = m->layout == clblasRowMajor;
  const uint64_t line = saturated_product(by_rows ? c->row : c->col, c->ld);
  const uint64_t offset = saturated_sum(c->offset, saturated_sum(line, by_rows ? c->col : c->row));
  const anyblas_matrix region = (by_rows ? anyblas_row_major : anyblas_col_major)(
      ANYBLAS_BYTES((uint32_t)m->element_size), c->memory, (int64_t)m->rows, (int64_t)m->cols);
  return anyblas_placed(region, (int64_t)offset, (int64_t)c->ld);
}

static char *host_start(const move *m, const corner *c) {
  return c->memory ? (char *)c->memory + (size_t)region_at(m, c).offset * m->element_size : NULL;
}

static anyblas_status enqueue(const move *m, const anyblas_call *call) {
  const anyblas_matrix a = region_at(m, &m->a), b = region_at(m, &m->b);
  switch (m->verb) {
  case WRITE: return anyblas_write_matrix(host_start(m, &m->a), a.ld, b, call);
  case READ: return anyblas_read_matrix(a, host_start(m, &m->b), b.ld, call);
  case COPY: return anyblas_copy_matrix(a, b, call);
  default: return anyblas_fill_matrix(m->pattern, a, call);
  }
}

static cl_int start(const move *m, const anyblas_call *call) {
  if (!is_layout(m->layout) || !m->element_size || m->element_size > LARGEST_ELEMENT)
    return clblasInvalidValue;
  if (!m->rows || !m->cols)
    return clEnqueueBarrierWithWaitList(call->queue, call->wait_count, call->wait_list,
                                        call->event);
  if (!holds_region(m, &m->a) || (m->verb != FILL && !holds_region(m, &m->b)))
    return clblasInvalidValue;
  return enqueue(m, call) ? code_of_last_error(&clblas_dialect) : clblasSuccess;
}

clblasStatus run_move(const char *name, const move *m, cl_command_queue queue, cl_uint wait_count,
                      const cl_event *wait_list, cl_event *event) {
  cl_event done = NULL;
  cl_int code = start(m, &(anyblas_call){.queue = queue,
                                         .wait_list = wait_list,
                                         .wait_count = wait_count,
                                         .flags = CALL_FLAGS,
                                         .event = m->blocks || event ? &done : NULL});
  if (!code && m->blocks) code = clWaitForEvents(1, &done);
  if (!code && event)
    *event = done;
  else if (done)
    clReleaseEvent(done);
  return tallied(name, queue, code);
}

clblasStatus clblasMatrixSizeInfo(clblasOrder layout, size_t rows, size_t cols, size_t element_size,
                                  size_t padding, size_t *ld, size_t *bytes) {
  const bool by_rows = layout == clblasRowMajor;
  const uint64_t padded = saturated_sum(by_rows ? cols : rows, padding);
  const uint64_t size =
      saturated_product(saturated_product(padded, by_rows ? rows : cols), element_size);
  if (!is_layout(layout) || size >= SIZE_MAX) return clblasInvalidValue;
  if (ld) *ld = (size_t)padded;
  if (bytes) *bytes = (size_t)size;
  return clblasSuccess;
}

static cl_mem no_matrix(cl_int code, cl_int *error) {
  if (error) *error = code;
  return NULL;
}

cl_mem clblasCreateMatrix(cl_context context, clblasOrder layout, size_t rows, size_t cols,
                          size_t element_size, size_t padding, size_t *ld, size_t *bytes,
                          cl_int *error) {
  size_t size = 0;
  const cl_int code = clblasMatrixSizeInfo(layout, rows, cols, element_size, padding, ld, &size);
  if (code) return no_matrix(code, error);
  if (bytes) *bytes = size;
  return clCreateBuffer(context, CL_MEM_READ_WRITE, size, NULL, error);
}

cl_mem clblasCreateMatrixWithLd(cl_context context, clblasOrder layout, size_t rows, size_t cols,
                                size_t element_size, size_t ld, size_t *bytes, cl_int *error) {
  const size_t line = layout == clblasRowMajor ? cols : rows;
  if (ld < line) return no_matrix(clblasInvalidValue, error);
  return clblasCreateMatrix(context, layout, rows, cols, element_size, ld - line, NULL, bytes,
                            error);
}

cl_mem clblasCreateMatrixFromHost(cl_context context, clblasOrder layout, size_t rows, size_t cols,
                                  size_t element_size, size_t ld, void *host, size_t host_offset,
                                  size_t host_ld, cl_command_queue queue, cl_uint wait_count,
                                  const cl_event *wait_list, cl_int *error) {
  cl_mem matrix =
      clblasCreateMatrixWithLd(context, layout, rows, cols, element_size, ld, NULL, error);
  if (!matrix) return NULL;
  const cl_int code = clblasWriteMatrix(layout, rows, cols, element_size, host, host_offset,
                                        host_ld, matrix, 0, ld, queue, wait_count, wait_list);
  if (!code) return matrix;
  clReleaseMemObject(matrix);
  return no_matrix(code, error);
}
