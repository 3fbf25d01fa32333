/* The single kernels that work in a ring, through the arithmetic that the KEMs use. */
#ifndef PYNQKEM_VECTOR_RING_KERNELS_H
#define PYNQKEM_VECTOR_RING_KERNELS_H

#include "cpu/pke.h"

extern const struct pqk_pke pqk_vector_ring_kernels;

#endif
