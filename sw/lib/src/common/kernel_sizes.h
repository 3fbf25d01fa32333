/* The sizes in the jobs of single kernels. */
#ifndef PYNQKEM_COMMON_KERNEL_SIZES_H
#define PYNQKEM_COMMON_KERNEL_SIZES_H

#include "common/mlkem_sizes.h"
#include "common/newhope_sizes.h"
#include "kernel_jobs.h"

/* The coefficients of a polynomial, given the params of a TRANSFORM. */
static inline size_t pqk_transform_n(unsigned params) {
  const unsigned ring = params & PQK_TRANSFORM_RING_MASK;
  if (ring == PQK_TRANSFORM_MLKEM) return PQK_MLKEM_N;
  return ring == PQK_TRANSFORM_NEWHOPE1024 ? 1024 : 512;
}

/* The params of a SAMPLE and of a TRANSFORM, given those of a job of NewHope. */
static inline unsigned pqk_sampler_of(unsigned params) {
  return params & (PQK_NEWHOPE_1024 | PQK_NEWHOPE_TRIVIUM);
}

static inline unsigned pqk_transform_of(unsigned params) {
  return (params & PQK_NEWHOPE_1024) ? PQK_TRANSFORM_NEWHOPE1024 : PQK_TRANSFORM_NEWHOPE512;
}

/* The input of a BINOMIAL, for a multiple of 4 samples. */
static inline size_t pqk_binomial_bytes(size_t samples, unsigned eta) { return samples / 4 * eta; }

#endif
