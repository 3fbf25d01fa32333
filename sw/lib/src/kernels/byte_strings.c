/* The public calls on strings of bytes: binomial samples and hashes. */
#include "common/bytes.h"
#include "common/error.h"
#include "common/kernel_sizes.h"
#include "common/secret.h"
#include "kernels/kernels.h"
#include "kernels/requests.h"

enum { FULL = PQK_BINOMIAL_MAX_COLUMNS, UNIT = PQK_BINOMIAL_COLUMN_UNIT };

_Static_assert((int)PQK_KERNELS_MAX_HASH_BYTES == (int)PQK_HASH_MAX_MESSAGE_BYTES,
               "the public limit is the jobs'");

/* Fewer samples than a full job's, from data that is padded with zeros. */
static pqk_status last_samples(pqk_kernels* kernels, int16_t* samples, size_t count,
                               const uint8_t* data, unsigned eta) {
  const size_t columns = (count + UNIT - 1) / UNIT * UNIT;
  memset(kernels->operands, 0, pqk_binomial_bytes(columns, eta));
  memcpy(kernels->operands, data, count * eta / 4);
  const pqk_status status =
      pqk_request_binomial(kernels->backend, eta, 1, columns, (int16_t*)kernels->results,
                           (const uint8_t*)kernels->operands, 0);
  if (status == PQK_OK) memcpy(samples, kernels->results, count * sizeof *samples);
  pqk_wipe(kernels->operands, pqk_binomial_bytes(columns, eta));
  pqk_wipe(kernels->results, columns * sizeof *samples);
  return status;
}

pqk_status pqk_kernels_cbd(pqk_kernels* kernels, int16_t* samples, const uint8_t* data,
                           size_t data_bytes, unsigned eta) {
  /* A byte gives at most two samples. */
  pqk_status status = pqk_kernels_check(kernels, data_bytes, 2 * sizeof *samples, samples && data);
  if (status != PQK_OK) return status;
  if (eta != 2 && eta != 3 && eta != 8) {
    return pqk_fail(PQK_ERROR_ARGUMENT, "eta must be 2, 3 or 8, got %u", eta);
  }
  if (4 * data_bytes % eta != 0) {
    return pqk_fail(PQK_ERROR_ARGUMENT, "%zu bytes do not give whole samples of %u bits",
                    data_bytes, 2 * eta);
  }
  const size_t count = 4 * data_bytes / eta;
  const size_t whole = count / FULL * FULL;
  if (whole > 0) {
    status = pqk_request_binomial(kernels->backend, eta, whole / FULL, FULL, samples, data,
                                  pqk_binomial_bytes(FULL, eta));
  }
  if (whole < count && status == PQK_OK) {
    status = last_samples(kernels, samples + whole, count - whole,
                          data + pqk_binomial_bytes(whole, eta), eta);
  }
  return pqk_kernels_finish(status, samples, count * sizeof *samples);
}

pqk_status pqk_kernels_hash(pqk_kernels* kernels, uint8_t* digests, size_t digest_bytes,
                            const uint8_t* messages, size_t message_bytes, size_t count,
                            pqk_keccak function) {
  static const struct {
    uint8_t params, digest_bytes; /* 0 for any length */
  } functions[] = {
      [PQK_KECCAK_SHAKE128] = {PQK_SHAKE128, 0},
      [PQK_KECCAK_SHAKE256] = {PQK_SHAKE256, 0},
      [PQK_KECCAK_SHA3_256] = {PQK_SHA3_256, 32},
      [PQK_KECCAK_SHA3_512] = {PQK_SHA3_512, 64},
  };
  pqk_status status = pqk_kernels_check(kernels, count, digest_bytes, digests != NULL);
  if (status == PQK_OK) status = pqk_kernels_check(kernels, count, message_bytes, messages != NULL);
  if (status != PQK_OK) return status;
  if ((unsigned)function >= sizeof functions / sizeof functions[0]) {
    return pqk_fail(PQK_ERROR_ARGUMENT, "unknown hash function %u", (unsigned)function);
  }
  const size_t fixed = functions[function].digest_bytes;
  if (fixed && digest_bytes != fixed) {
    return pqk_fail(PQK_ERROR_ARGUMENT, "this SHA-3 gives %zu bytes, not %zu", fixed, digest_bytes);
  }
  const size_t longer = message_bytes > digest_bytes ? message_bytes : digest_bytes;
  if (!kernels->in_software && longer > PQK_KERNELS_MAX_HASH_BYTES) {
    return pqk_fail(PQK_ERROR_ARGUMENT,
                    "in the fabric, a message or a digest has at most %d bytes, got %zu",
                    PQK_KERNELS_MAX_HASH_BYTES, longer);
  }
  if (count == 0 || digest_bytes == 0) return PQK_OK;
  status = pqk_request_hash(kernels->backend, functions[function].params, count, digests,
                            digest_bytes, messages, message_bytes);
  return pqk_kernels_finish(status, digests, count * digest_bytes);
}
