/* The single kernels that work on matrices, through the arithmetic that FrodoKEM uses. */
#ifndef PYNQKEM_FRODO_KERNELS_H
#define PYNQKEM_FRODO_KERNELS_H

#include "cpu/frodo_product.h"

static inline bool pqk_is_frodo_kernel(unsigned kind) {
  return kind == PQK_KIND_MATRIX || kind == PQK_KIND_MATMUL || kind == PQK_KIND_PRODUCT;
}

/* The shapes of the jobs are trusted, and MATRIX takes any n below 2^16. */
void pqk_frodo_kernels_run(struct pqk_frodo_strip* strip, const struct pqk_jobs* jobs);

#endif
