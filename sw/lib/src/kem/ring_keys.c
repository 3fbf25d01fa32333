#include "kem/ring_keys.h"

#include "kem/steps.h"

#define SEED PQK_RING_SEED

pqk_status pqk_ring_keygen(const struct pqk_slice* slice, struct pqk_ring_layout l, uint8_t* pks,
                           uint8_t* sks, const uint8_t* coins, struct pqk_input after_seed) {
  struct pqk_jobs jobs = {
      .kind = PQK_KIND_KEYGEN,
      .in = {{coins, 2 * SEED, SEED}, after_seed},
      .out = {{sks, l.sk, l.sk0}, {pks, l.pk, l.pk}, {sks + l.pk_hash_at, l.sk, SEED}},
  };
  const pqk_status status = pqk_run_jobs(slice, &jobs);
  if (status != PQK_OK) return status;
  pqk_copy_field(slice->count, (struct pqk_output){sks + l.pk_at, l.sk, l.pk},
                 (struct pqk_input){pks, l.pk, l.pk});
  pqk_copy_field(slice->count, (struct pqk_output){sks + l.z_at, l.sk, SEED},
                 (struct pqk_input){coins + SEED, 2 * SEED, SEED});
  return PQK_OK;
}

pqk_status pqk_ring_reencrypt(const struct pqk_slice* slice, struct pqk_ring_layout l, uint8_t* sss,
                              const uint8_t* sks, size_t sk_stride, const uint8_t* cts) {
  const size_t checked = slice->recipe->operations->bad_secret_key ? SEED : 0;
  const struct pqk_input received = {cts, l.ct, l.ct};
  struct pqk_jobs jobs = {
      .in = {{sks + l.z_at, sk_stride, SEED}, received, {sks, sk_stride, l.z_at - checked}}};
  return pqk_reencrypt(
      slice, &jobs, (struct pqk_choice){sss, received, {sks + l.pk_hash_at, sk_stride, checked}});
}
