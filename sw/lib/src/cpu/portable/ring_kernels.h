/* The single kernels that work in a ring, through the arithmetic that the KEMs use. */
#ifndef PYNQKEM_PORTABLE_RING_KERNELS_H
#define PYNQKEM_PORTABLE_RING_KERNELS_H

#include "cpu/pke.h"

extern const struct pqk_pke pqk_portable_ring_kernels;

#endif
