/* pynqkem_cuda.h in a library that was built without nvcc. */
#include "common/error.h"
#include "pynqkem_cuda.h"

#ifndef PQK_CUDA

/* The signatures are the header's, though nothing is read or written here. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters,readability-non-const-parameter) */

static pqk_status absent(void) {
  return pqk_fail(PQK_ERROR_UNSUPPORTED,
                  "pynqkem was built without CUDA; install the CUDA toolkit, put its nvcc on the"
                  " PATH, and install pynqkem again with CMAKE_ARGS=-DPYNQKEM_CUDA=ON, which"
                  " shows why if it cannot be built");
}

pqk_status pqk_cuda_describe(pqk_cuda_card* card) { return absent(); }

pqk_status pqk_open_cuda(pqk_kem** kem, const pqk_scheme* scheme) {
  if (kem) *kem = NULL;
  return absent();
}

pqk_status pqk_cuda_tune(pqk_kem* kem, size_t block_threads, size_t chunk_items) {
  return absent();
}

pqk_status pqk_cuda_allocate(void** memory, size_t bytes, pqk_cuda_place place) {
  if (memory) *memory = NULL;
  return absent();
}

void pqk_cuda_free(void* memory, size_t bytes) {}

pqk_status pqk_cuda_copy(void* to, const void* from, size_t bytes) { return absent(); }

pqk_status pqk_cuda_wipe(void* memory, size_t bytes) { return absent(); }

pqk_status pqk_cuda_wait(void* stream) { return absent(); }

pqk_status pqk_cuda_matrix_a(uint16_t* a, const uint8_t* seed, size_t n, pqk_generator generator) {
  return absent();
}

pqk_status pqk_cuda_matmul(uint16_t* product, const uint16_t* m, const int16_t* st, size_t n,
                           size_t columns) {
  return absent();
}

pqk_status pqk_cuda_ntt(uint16_t* out, const uint16_t* polys, size_t count, pqk_ring ring) {
  return absent();
}

pqk_status pqk_cuda_cbd(int16_t* samples, const uint8_t* data, size_t count, pqk_ring ring) {
  return absent();
}

/* NOLINTEND(misc-unused-parameters,readability-non-const-parameter) */
#endif
