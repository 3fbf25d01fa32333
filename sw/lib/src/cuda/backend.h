/* The backend that runs whole operations on a card. It exists only where PQK_CUDA is defined. */
#ifndef PYNQKEM_CUDA_BACKEND_H
#define PYNQKEM_CUDA_BACKEND_H

#include "common/backend.h"

/* A pqk_backend_opener, whose argument is the pqk_scheme. */
PQK_CHECKED pqk_status pqk_cuda_backend_open(struct pqk_backend** backend, const void* argument);

/* As pqk_cuda_tune. Refuses NULL, and a backend of another kind. */
PQK_CHECKED pqk_status pqk_cuda_backend_tune(struct pqk_backend* base, size_t block_threads,
                                             size_t chunk_items);

#endif
