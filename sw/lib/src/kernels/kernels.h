/* The pqk_kernels, as the rest of the library sees it. */
#ifndef PYNQKEM_KERNELS_KERNELS_H
#define PYNQKEM_KERNELS_KERNELS_H

#include <stdbool.h>

#include "common/backend.h"
#include "common/declassify.h"
#include "common/error.h"
#include "pynqkem_kernels.h"

enum { PQK_STAGING_ENTRIES = 512 * 1024 };

struct pqk_kernels {
  struct pqk_backend* backend;
  bool in_software; /* where the fabric's limits on sizes do not hold */

  /* Operands, cut or padded to what a job takes. Each call wipes what it has used of them. */
  uint16_t st[8 * PQK_KERNEL_MAX_N];
  uint16_t operands[PQK_STAGING_ENTRIES];
  uint16_t results[PQK_STAGING_ENTRIES];
};

/* The checks that every call begins with: `count` items of `item_bytes` must fit in memory, and
 * need their buffers unless that comes to nothing. */
static inline pqk_status pqk_kernels_check(const pqk_kernels* kernels, size_t count,
                                           size_t item_bytes, bool has_buffers) {
  if (!kernels) return pqk_fail(PQK_ERROR_ARGUMENT, "the pqk_kernels is NULL");
  if (count == 0 || item_bytes == 0) return PQK_OK;
  if (!has_buffers) return pqk_fail(PQK_ERROR_ARGUMENT, "a buffer is NULL");
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, item_bytes, &bytes)) {
    return pqk_fail(PQK_ERROR_ARGUMENT, "%zu items of %zu bytes cannot fit in memory", count,
                    item_bytes);
  }
  return PQK_OK;
}

/* The verdict of a range check, given the OR of each value's distances from its bounds. The caller
 * is told it, so it may steer a branch; the values may not. */
static inline bool pqk_kernels_in_range(int32_t margins) {
  uint32_t outside = (uint32_t)margins >> 31;
  PQK_DECLASSIFY(&outside, sizeof outside);
  return !outside;
}

/* How every call ends: a failure leaves its output zeroed. */
pqk_status pqk_kernels_finish(pqk_status status, void* out, size_t bytes);

#endif
