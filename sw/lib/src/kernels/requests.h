/* Runs `count` jobs of one single kernel on any backend. Their sizes must be as kernel_jobs.h says,
 * and their fields lie back to back. A count of 0 asks whether the backend has such jobs. */
#ifndef PYNQKEM_KERNELS_REQUESTS_H
#define PYNQKEM_KERNELS_REQUESTS_H

#include "common/backend.h"

/* PQK_ERROR_UNSUPPORTED unless the backend is of the family KERNELS. */
PQK_CHECKED pqk_status pqk_ask_for_kernels(struct pqk_backend* backend);

PQK_CHECKED pqk_status pqk_request_hash(struct pqk_backend* backend, unsigned function,
                                        size_t count, uint8_t* digests, size_t digest_bytes,
                                        const uint8_t* messages, size_t message_bytes);

/* Always one job. */
PQK_CHECKED pqk_status pqk_request_matrix(struct pqk_backend* backend, unsigned generator, size_t n,
                                          uint16_t* a, const uint8_t* seed);

/* All the jobs share `st`. */
PQK_CHECKED pqk_status pqk_request_matmul(struct pqk_backend* backend, size_t count, size_t rows,
                                          size_t n, uint16_t* products, const uint16_t* st,
                                          const uint16_t* matrices);

/* The count is 0 or 1. */
PQK_CHECKED pqk_status pqk_request_product(struct pqk_backend* backend, unsigned params,
                                           size_t count, size_t n, uint16_t* product,
                                           const uint8_t* seed, const uint16_t* st);

/* `out` may be `in`. */
PQK_CHECKED pqk_status pqk_request_transform(struct pqk_backend* backend, unsigned params,
                                             size_t count, int16_t* out, const int16_t* in);

/* Its inputs lie `stride` bytes apart. */
PQK_CHECKED pqk_status pqk_request_binomial(struct pqk_backend* backend, unsigned eta, size_t count,
                                            size_t columns, int16_t* samples, const uint8_t* bytes,
                                            size_t stride);

/* All the jobs share the seed. */
PQK_CHECKED pqk_status pqk_request_sample(struct pqk_backend* backend, unsigned params,
                                          size_t count, int16_t* out, const uint8_t* seed,
                                          const uint8_t* nonces);

#endif
