/* The public calls on polynomials: the transforms, and NewHope's samplers. */
#include "common/error.h"
#include "common/kernel_sizes.h"
#include "kernels/kernels.h"
#include "kernels/requests.h"

static const uint8_t ring_params[] = {
    [PQK_RING_NEWHOPE512] = PQK_TRANSFORM_NEWHOPE512,
    [PQK_RING_NEWHOPE1024] = PQK_TRANSFORM_NEWHOPE1024,
    [PQK_RING_MLKEM] = PQK_TRANSFORM_MLKEM,
};

/* Not inlined, so that what it spills lies where pqk_kernels_finish wipes. */
__attribute__((noinline)) static pqk_status check_reduced(const uint16_t* coefficients,
                                                          size_t count, int32_t q) {
  int32_t margins = 0;
  for (size_t i = 0; i < count; i++) margins |= q - 1 - coefficients[i];
  if (pqk_kernels_in_range(margins)) return PQK_OK;
  return pqk_fail(PQK_ERROR_ARGUMENT, "every coefficient must be within 0..%d", (int)q - 1);
}

static pqk_status transform(pqk_kernels* kernels, uint16_t* out, const uint16_t* polys,
                            size_t count, pqk_ring ring, unsigned direction) {
  if ((unsigned)ring >= sizeof ring_params) {
    return pqk_fail(PQK_ERROR_ARGUMENT, "unknown ring %u", (unsigned)ring);
  }
  const unsigned params = ring_params[ring] | direction;
  const size_t n = pqk_transform_n(params);
  const int32_t q = ring == PQK_RING_MLKEM ? (int32_t)PQK_MLKEM_Q : (int32_t)PQK_NEWHOPE_Q;
  pqk_status status = pqk_kernels_check(kernels, count, n * sizeof *out, out && polys);
  if (status == PQK_OK) status = check_reduced(polys, count * n, q);
  if (status != PQK_OK || count == 0) return status;
  status =
      pqk_request_transform(kernels->backend, params, count, (int16_t*)out, (const int16_t*)polys);
  return pqk_kernels_finish(status, out, count * n * sizeof *out);
}

pqk_status pqk_kernels_ntt(pqk_kernels* kernels, uint16_t* out, const uint16_t* polys, size_t count,
                           pqk_ring ring) {
  return transform(kernels, out, polys, count, ring, 0);
}

pqk_status pqk_kernels_intt(pqk_kernels* kernels, uint16_t* out, const uint16_t* polys,
                            size_t count, pqk_ring ring) {
  return transform(kernels, out, polys, count, ring, PQK_TRANSFORM_INVERSE);
}

static pqk_status sample(pqk_kernels* kernels, int16_t* poly, const uint8_t* seed, uint8_t nonce,
                         pqk_ring ring, pqk_generator generator, unsigned params) {
  if (ring != PQK_RING_NEWHOPE512 && ring != PQK_RING_NEWHOPE1024) {
    return pqk_fail(PQK_ERROR_ARGUMENT, "NewHope's samplers need one of NewHope's rings");
  }
  if (generator != PQK_GENERATOR_SHAKE && generator != PQK_GENERATOR_TRIVIUM) {
    return pqk_fail(PQK_ERROR_ARGUMENT, "NewHope's samplers draw on SHAKE or Trivium");
  }
  if (ring == PQK_RING_NEWHOPE1024) params |= PQK_NEWHOPE_1024;
  if (generator == PQK_GENERATOR_TRIVIUM) params |= PQK_NEWHOPE_TRIVIUM;
  const size_t bytes = pqk_newhope_n(params) * sizeof *poly;
  pqk_status status = pqk_kernels_check(kernels, 1, bytes, poly && seed);
  if (status != PQK_OK) return status;
  status = pqk_request_sample(kernels->backend, params, 1, poly, seed, &nonce);
  return pqk_kernels_finish(status, poly, bytes);
}

pqk_status pqk_kernels_newhope_a(pqk_kernels* kernels, uint16_t* poly, const uint8_t seed[32],
                                 pqk_ring ring, pqk_generator generator) {
  return sample(kernels, (int16_t*)poly, seed, 0, ring, generator, PQK_SAMPLE_UNIFORM);
}

pqk_status pqk_kernels_newhope_noise(pqk_kernels* kernels, int16_t* poly, const uint8_t seed[32],
                                     unsigned nonce, pqk_ring ring, pqk_generator generator) {
  if (nonce > PQK_KERNELS_MAX_NONCE) {
    return pqk_fail(PQK_ERROR_ARGUMENT, "the nonce is at most %d, got %u", PQK_KERNELS_MAX_NONCE,
                    nonce);
  }
  return sample(kernels, poly, seed, (uint8_t)nonce, ring, generator, 0);
}
