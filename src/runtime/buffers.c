#include "runtime/buffers.h"

#include <inttypes.h>

static anyblas_status check_buffer(const buffer_need *need, cl_context context, uint32_t call_flags,
                                   bool works_in_host_memory, bool *unaligned,
                                   buffer_place *place) {
  const char *name = need->operand;
  if (!need->buffer)
    return ab_fail(ANYBLAS_BAD_BUFFER, CL_SUCCESS, name, "the buffer of %s is null", name);

  size_t size = 0, origin = 0;
  cl_mem parent = NULL;
  cl_context owner = NULL;
  cl_mem_flags flags = 0;
  void *host = NULL;
  cl_int code = clGetMemObjectInfo(need->buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
  if (!code) code = clGetMemObjectInfo(need->buffer, CL_MEM_CONTEXT, sizeof(void *), &owner, NULL);
  if (!code) code = clGetMemObjectInfo(need->buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
  if (!code && flags & CL_MEM_USE_HOST_PTR)
    code = clGetMemObjectInfo(need->buffer, CL_MEM_HOST_PTR, sizeof host, &host, NULL);
  if (!code)
    code = clGetMemObjectInfo(need->buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(void *), &parent,
                              NULL);
  if (!code && parent)
    code = clGetMemObjectInfo(need->buffer, CL_MEM_OFFSET, sizeof origin, &origin, NULL);
  if (code == CL_INVALID_MEM_OBJECT)
    return ab_fail(ANYBLAS_BAD_BUFFER, code, name, "the buffer of %s is not valid", name);
  if (code) return ab_driver_failed(code, "clGetMemObjectInfo");
  *unaligned |= (uintptr_t)host % 16 != 0;
  *place = host && works_in_host_memory
               ? (buffer_place){NULL, (int64_t)(uintptr_t)host}
               : (buffer_place){parent ? parent : need->buffer, (int64_t)origin};
  if (call_flags & ANYBLAS_IGNORE_ACCESS_FLAGS) flags = CL_MEM_READ_WRITE;

  const char *fault = owner != context ? "of another context than the queue"
                      : need->written && flags & CL_MEM_READ_ONLY ? "read-only, but is an output"
                      : need->read && flags & CL_MEM_WRITE_ONLY   ? "write-only, but must be read"
                                                                  : NULL;
  if (fault)
    return ab_fail(ANYBLAS_BAD_BUFFER, CL_SUCCESS, name, "the buffer of %s is %s", name, fault);
  if ((uint64_t)need->bytes > size)
    return ab_fail(ANYBLAS_BUFFER_TOO_SMALL, CL_SUCCESS, name,
                   "%s needs %" PRId64 " bytes, but its buffer has %zu", name, need->bytes, size);
  return ANYBLAS_OK;
}

anyblas_status ab_check_buffers(const request *r, const problem *whole, cl_context context,
                                bool works_in_host_memory, uint32_t call_flags, bool *unaligned) {
  buffer_place places[MOST_OPERANDS];
  for (int i = 0; i < r->need_count; i++)
    TRY(check_buffer(&r->needs[i], context, call_flags, works_in_host_memory, unaligned,
                     &places[i]));
  return ab_check_aliasing(r, places, whole);
}
