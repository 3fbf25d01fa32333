/* The public calls on a KEM of the cuda backend. Without nvcc, cuda/absent.c has them. */
#include "cuda/backend.h"
#include "kem/kem.h"
#include "open/open.h"
#include "pynqkem_cuda.h"

#ifdef PQK_CUDA

pqk_status pqk_open_cuda(pqk_kem** kem, const pqk_scheme* scheme) {
  return pqk_open_with(kem, scheme, pqk_cuda_backend_open, scheme);
}

pqk_status pqk_cuda_tune(pqk_kem* kem, size_t block_threads, size_t chunk_items) {
  return pqk_cuda_backend_tune(kem ? kem->backend : NULL, block_threads, chunk_items);
}

#endif
