// ClearCache and FillCache.
#include "clblast/calls.h"

CLBlastStatusCode CLBlastClearCache(void) {
  anyblas_release_context(NULL);
  return CLBlastSuccess;
}

static anyblas_status compile(const instance *wanted, cl_command_queue queue) {
  static const int usual[OPTION_COUNT] = {
      [OPTION_LAYOUT] = COLUMN_MAJOR,  [OPTION_SIDE] = LEFT,
      [OPTION_UPLO] = UPPER,           [OPTION_TRANS_A] = NO_TRANSPOSE,
      [OPTION_TRANS_B] = NO_TRANSPOSE, [OPTION_DIAG] = NON_UNIT};
  enum { ORDER = 1024, BAND = 16 };
  const routine *r = wanted->routine;
  arguments a = {r, wanted->type, .alpha = anyblas_real(2), .beta = anyblas_real(2)};
  for (option o = OPTION_LAYOUT; o < OPTION_COUNT; o++)
    if (r->option_positions[o]) a.options[o] = usual[o];
  for (size_name size = SIZE_M; size < SIZE_COUNT; size++)
    if (has_size(&a, size)) a.sizes[size] = size >= SIZE_K && r->level == 2 ? BAND : ORDER;
  for (int i = 0; i < r->operand_count; i++)
    a.operands[i].step = r->operands[i].storage <= BANDED ? ORDER : 1;
  return r->call(&a, &(anyblas_call){.queue = queue, .flags = ANYBLAS_COMPILE_ONLY});
}

CLBlastStatusCode CLBlastFillCache(cl_device_id device) {
  if (!device) return (CLBlastStatusCode)CL_INVALID_DEVICE;
  cl_int code = CL_SUCCESS;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
  if (code) return code;
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &code);
  for (const instance *wanted = plain_instances; wanted->routine && !code; wanted++) {
    const anyblas_status status = compile(wanted, queue);
    if (status && status != ANYBLAS_UNSUPPORTED) code = code_of_last_error(&clblast_dialect);
  }
  anyblas_release_context(context);
  if (queue) clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return code;
}
