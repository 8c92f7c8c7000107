// An anyblas_scalar is passed by value, and has just room for two elements. The reserved fields
// hold their buffers. `re` and `im` each hold one's offset and type as a whole number from 2^52 on,
// which a double keeps exactly. The sign is that of `re`.
#include "blas/device_scalar.h"

#include <math.h>
#include <string.h>

#define CODE_BASE 0x1p52
enum { NO_ELEMENT = 0, BAD_ELEMENT = 15, TYPE_CODES = 16 };

static double encode(const anyblas_vector *x, uint64_t *buffer) {
  if (!x) return CODE_BASE + NO_ELEMENT;
  const bool is_element = x->length == 1 && x->offset >= 0 && x->offset < SIZE_LIMIT &&
                          is_number(x->type) &&
                          !(x->flags | x->reserved[0] | x->reserved[1] | x->reserved[2]);
  memcpy(buffer, &x->buffer, sizeof x->buffer);
  return CODE_BASE + (is_element ? (double)(x->offset * TYPE_CODES + x->type) : BAD_ELEMENT);
}

anyblas_scalar ab_encode_device_scalar(const anyblas_vector *numerator,
                                       const anyblas_vector *denominator) {
  anyblas_scalar s = anyblas_real(0);
  s.re = encode(numerator, &s.reserved[0]);
  s.im = encode(denominator, &s.reserved[1]);
  // So that one with a null buffer, as in a dry run, is still no host value.
  s.reserved[0] = ~s.reserved[0];
  return s;
}

static bool is_code(double x) { return fabs(x) >= CODE_BASE && fabs(x) < 2 * CODE_BASE; }

bool ab_is_on_device(const anyblas_scalar *s) {
  return s->reserved[0] && is_code(s->re) && is_code(s->im);
}

static device_pointer decode(request *r, const char *name, double code, uint64_t buffer,
                             anyblas_type operand_type) {
  const int64_t whole = (int64_t)(fabs(code) - CODE_BASE);
  device_pointer p = {.type = (anyblas_type)(whole % TYPE_CODES), .offset = whole / TYPE_CODES};
  if (p.type == NO_ELEMENT) return p;
  memcpy(&p.buffer, &buffer, sizeof p.buffer);
  ab_require(
      r, is_number(p.type), ANYBLAS_BAD_ARGUMENT, name,
      "%s must be made of single floating-point elements, with no flags and an offset from 0 on",
      name);
  const anyblas_type arithmetic = arithmetic_type(operand_type);
  if (ab_require(r, p.type == arithmetic || arithmetic_type(p.type) == real_type(arithmetic),
                 ANYBLAS_BAD_TYPE, name,
                 "%s is %s on the device, but the operands are computed in %s", name,
                 type_name(p.type), type_name(arithmetic)))
    r->needs[r->need_count++] =
        (buffer_need){name, p.buffer, (p.offset + 1) * type_size(p.type), .read = true};
  return p;
}

scalar ab_coefficient(request *r, const char *name, const anyblas_scalar *s,
                      anyblas_type operand_type) {
  if (!ab_is_on_device(s)) return ab_scalar(r, name, s, operand_type);
  device_scalar *at = &r->device_scalars[r->device_scalar_count++];
  at->numerator = decode(r, name, s->re, ~s->reserved[0], operand_type);
  at->denominator = decode(r, name, s->im, s->reserved[1], operand_type);
  *(strcmp(name, "alpha") == 0 ? &r->record.alpha : &r->record.beta) = DEVICE_SCALAR;
  return (scalar){.re = s->re < 0 ? -1 : 1, .on_device = at};
}
