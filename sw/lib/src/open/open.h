/* Joins a pqk_kem or a pqk_kernels to a backend. Only this folder knows both sides. */
#ifndef PYNQKEM_OPEN_OPEN_H
#define PYNQKEM_OPEN_OPEN_H

#include "common/backend.h"
#include "pynqkem_kernels.h"

/* Checks the arguments, opens a backend and asks it whether it can run the scheme. On an
 * engine of single kernels, the scheme is split between the processor and the fabric. */
PQK_CHECKED pqk_status pqk_open_with(pqk_kem** result, const pqk_scheme* scheme,
                                     pqk_backend_opener open, const void* argument);

/* Opens a backend that drives an engine, and asks it whether it has single kernels. Its DMA
 * buffers should have PQK_KERNELS_TRANSFER_BYTES. */
PQK_CHECKED pqk_status pqk_kernels_open_with(pqk_kernels** result, pqk_backend_opener open,
                                             const void* argument);

#endif
