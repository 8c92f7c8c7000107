// The operands that every routine of the form C = alpha (a product) + beta C has.
#pragma once

#include "blas/gemm.h"
#include "blas/request.h"

// Checks each operand and their types; their sizes are the routine's to compare. A null `b` is A.
gemm_problem ab_product_operands(request *r, const anyblas_scalar *alpha, const anyblas_matrix *a,
                                 unsigned a_structure, const anyblas_matrix *b,
                                 const anyblas_scalar *beta, const anyblas_matrix *c,
                                 unsigned c_structure);
