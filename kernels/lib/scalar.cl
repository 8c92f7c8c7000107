// alpha and beta: values from the host, or with DEVICE_SCALARS perhaps elements of buffers.

#ifdef DEVICE_SCALARS
// Unlike an operand's type, this one is not a constant. It may be real under complex arithmetic.
INLINE number load_scalar(int type, global const void *buffer, long offset) {
  global const void *from = (global const uchar *)buffer + offset * SIZE_OF(type);
  if (IS_COMPLEX && (type == F32 || type == F64)) return from_real(*(global const real *)from);
  return load_number(type, from, 0);
}

INLINE number open_scalar(scalar_params s, global const void *numerator,
                          global const void *denominator, long item) {
  const number value = open_number(s.value);
  if (!s.numerator_type) return value;
  const number top = load_scalar(s.numerator_type, numerator,
                                 s.numerator.offset + item * s.numerator.batch_stride);
  if (!s.denominator_type) return scaled(value, top);
  const number bottom = load_scalar(s.denominator_type, denominator, s.denominator_offset);
  // An iteration that has converged exactly divides zero by zero, and must then stay where it is.
  return is_zero(top) && is_zero(bottom) ? top : scaled(value, divide(top, bottom));
}

#define OPEN_SCALAR(name, item)                                                                    \
  open_scalar(params.scalars.name, name##_numerator_buffer, name##_denominator_buffer, item)
// The host has seen to any zero of its own.
#define IS_LATE_ZERO(alpha) is_zero(alpha)
#else
#define OPEN_SCALAR(name, item) open_number(params.scalars.name.value)
#define IS_LATE_ZERO(alpha) false
#endif
