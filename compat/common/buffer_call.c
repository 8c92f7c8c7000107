#include "common/buffer_call.h"

#include "common/tally.h"

#include <stdio.h>
#include <string.h>

typedef struct operand_codes {
  int invalid, bad_step, too_small;
} operand_codes;

static operand_codes codes_of(char letter) {
  static const char letters[] = "ABCXY";
  if (letter == 'Z') return (operand_codes){-2038, -2037, -2036};
  const int place = (int)(strchr(letters, letter) - letters);
  return (operand_codes){-1022 + place, -1016 + place, -1011 + place};
}

int code_of_buffer(char letter, cl_mem buffer, uint64_t bytes) {
  size_t size = 0;
  cl_mem_object_type kind = 0;
  if (!buffer || clGetMemObjectInfo(buffer, CL_MEM_TYPE, sizeof kind, &kind, NULL) ||
      kind != CL_MEM_OBJECT_BUFFER ||
      clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL))
    return codes_of(letter).invalid;
  return size < bytes ? codes_of(letter).too_small : 0;
}

static int code_of_operand(const dialect *d, const arguments *a, int operand) {
  const operand_rule *rule = &a->routine->operands[operand];
  const placement *place = &a->operands[operand];
  if (has_bad_step(a, operand)) return codes_of(rule->letter).bad_step;
  const lines l = lines_of(a, operand);
  const uint64_t last_line = saturated_product((uint64_t)l.count - 1, (uint64_t)l.pitch);
  const uint64_t span = l.count ? saturated_sum(last_line, (uint64_t)l.length) : 0;
  const uint64_t bytes = saturated_product(saturated_sum((uint64_t)place->offset, span),
                                           anyblas_type_size(element_type(a, operand)));
  const int code = code_of_buffer(rule->letter, place->memory, bytes);
  if (!code || rule->storage != ELEMENTS || !d->invalid_element) return code;
  return code == codes_of(rule->letter).invalid ? d->invalid_element : d->small_element;
}

// Of several faults the originals report the first among matrices, then vectors, then elements.
static int code_of_first_operand(const dialect *d, const arguments *a) {
  int code = 0;
  for (unsigned storage = FULL; storage <= ELEMENTS; storage++)
    for (int i = 0; i < a->routine->operand_count && !code; i++)
      if (a->routine->operands[i].storage == storage) code = code_of_operand(d, a, i);
  return code;
}

int check_arguments(const dialect *d, const arguments *a) {
  if (unknown_option(a)) return CL_INVALID_VALUE;
  for (size_name size = SIZE_M; size < SIZE_COUNT; size++) {
    const bool is_band_width = size >= SIZE_K && a->routine->level == 2;
    if (has_size(a, size) && a->sizes[size] < !is_band_width) return INVALID_DIMENSION;
  }
  for (int i = 0; i < a->routine->operand_count; i++)
    if (a->operands[i].step == 0) return code_of_first_operand(d, a);
  return 0;
}

int code_of_last_error(const dialect *d) {
  const anyblas_error *error = anyblas_last_error();
  switch (error->status) {
  case ANYBLAS_BAD_SIZE: return INVALID_DIMENSION;
  case ANYBLAS_BAD_BUFFER: return CL_INVALID_MEM_OBJECT;
  case ANYBLAS_BAD_QUEUE: return CL_INVALID_COMMAND_QUEUE;
  case ANYBLAS_UNSUPPORTED: return *error->operand ? d->no_double : d->other_failure;
  case ANYBLAS_BUILD_FAILED: return CL_BUILD_PROGRAM_FAILURE;
  case ANYBLAS_FALLBACK_REFUSED: return d->other_failure;
  case ANYBLAS_OUT_OF_MEMORY:
    return error->driver_code ? error->driver_code : CL_OUT_OF_HOST_MEMORY;
  default: return error->driver_code ? error->driver_code : CL_INVALID_VALUE;
  }
}

int code_of_failed_call(const dialect *d, const arguments *a) {
  const anyblas_status status = anyblas_last_error()->status;
  const bool blames_operand = status == ANYBLAS_BAD_LEADING_DIMENSION ||
                              status == ANYBLAS_BAD_SIZE || status == ANYBLAS_BAD_BUFFER ||
                              status == ANYBLAS_BUFFER_TOO_SMALL;
  const int code = blames_operand ? code_of_first_operand(d, a) : 0;
  return code ? code : code_of_last_error(d);
}

int run_on_buffers(const dialect *d, const char *name, const arguments *a,
                   const anyblas_call *call) {
  int code = check_arguments(d, a);
  if (!code && a->routine->call(a, call)) code = code_of_failed_call(d, a);
  return tallied(name, call->queue, code);
}

int tallied(const char *name, cl_command_queue queue, int code) {
  if (!is_tallying()) return code;
  char place[256] = "";
  cl_device_id device = NULL;
  if (code)
    snprintf(place, sizeof place, "refused with status %d", code);
  else if (!clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(void *), &device, NULL))
    clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof place, place, NULL);
  tally_call(name, place);
  return code;
}
