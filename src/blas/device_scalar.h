// Scalars that are elements of buffers, and how an anyblas_scalar holds one.
#pragma once

#include "blas/request.h"

// A null denominator is left out. What is wrong with an element is told when the scalar is used.
anyblas_scalar ab_encode_device_scalar(const anyblas_vector *numerator,
                                       const anyblas_vector *denominator);

bool ab_is_on_device(const anyblas_scalar *s);

// As ab_scalar(), for an alpha or a beta that may be on the device.
scalar ab_coefficient(request *r, const char *name, const anyblas_scalar *s,
                      anyblas_type operand_type);
