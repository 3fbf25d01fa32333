#include "kem/steps.h"

#include <string.h>

#include "common/secret.h"

pqk_status pqk_run_jobs(const struct pqk_slice* slice, struct pqk_jobs* jobs) {
  const struct pqk_recipe* recipe = slice->recipe;
  jobs->family = (uint8_t)recipe->operations->family;
  jobs->params = jobs->kind == PQK_KIND_HASH ? recipe->hash_function : recipe->params;
  jobs->count = slice->count;
  jobs->cycle_limit = recipe->cycle_limit;
  return slice->backend->run(slice->backend, jobs);
}

struct pqk_jobs pqk_encaps_jobs(const struct pqk_slice* slice, uint8_t* cts, uint8_t* sss,
                                const uint8_t* pks, const uint8_t* coins) {
  const pqk_scheme* s = &slice->recipe->scheme;
  return (struct pqk_jobs){
      .kind = PQK_KIND_ENCAPS,
      .in = {{coins, s->encaps_coin_bytes, s->encaps_coin_bytes},
             {pks, s->public_key_bytes, s->public_key_bytes}},
      .out = {{cts, s->ciphertext_bytes, s->ciphertext_bytes},
              {sss, s->shared_secret_bytes, s->shared_secret_bytes}},
  };
}

pqk_status pqk_plain_encaps(const struct pqk_slice* slice, uint8_t* cts, uint8_t* sss,
                            const uint8_t* pks, const uint8_t* coins) {
  struct pqk_jobs jobs = pqk_encaps_jobs(slice, cts, sss, pks, coins);
  return pqk_run_jobs(slice, &jobs);
}

struct chooser {
  const struct pqk_slice* slice;
  struct pqk_choice choice;
};

static void choose(void* context, size_t item, const uint8_t* output) {
  const struct pqk_slice* slice = ((const struct chooser*)context)->slice;
  const struct pqk_choice* choice = &((const struct chooser*)context)->choice;
  const size_t bytes = slice->recipe->scheme.shared_secret_bytes;
  const uint8_t* if_equal = output + choice->received.bytes;
  const uint8_t* if_forged = if_equal + bytes;
  uint8_t* ss = choice->sss + (item * bytes);

  /* FIPS 203, section 7.3. Both hashes are of the public key, so this may branch. */
  const struct pqk_input stored = choice->stored_hash;
  if (stored.bytes && memcmp(pqk_input_at(stored, item), if_forged + bytes, stored.bytes) != 0) {
    pqk_wipe(ss, bytes);
    pqk_refuse_key(slice, item, slice->recipe->operations->bad_secret_key);
    return;
  }
  const uint8_t forged =
      pqk_difference_mask(pqk_input_at(choice->received, item), output, choice->received.bytes);
  memcpy(ss, if_equal, bytes);
  pqk_copy_masked(ss, if_forged, bytes, forged);
}

pqk_status pqk_reencrypt(const struct pqk_slice* slice, struct pqk_jobs* jobs,
                         struct pqk_choice choice) {
  struct chooser chooser = {slice, choice};
  jobs->kind = PQK_KIND_REENCRYPT;
  jobs->out[0].bytes = choice.received.bytes + (2 * slice->recipe->scheme.shared_secret_bytes) +
                       choice.stored_hash.bytes;
  jobs->take = choose;
  jobs->context = &chooser;
  const pqk_status status = pqk_run_jobs(slice, jobs);
  jobs->context = NULL;
  return status;
}

void pqk_reject_forgeries(const struct pqk_slice* slice, struct pqk_output key,
                          struct pqk_input rejection_secret, struct pqk_input received,
                          struct pqk_input reencrypted) {
  for (size_t i = 0; i < slice->count; i++) {
    const uint8_t forged = pqk_difference_mask(pqk_input_at(received, i),
                                               pqk_input_at(reencrypted, i), received.bytes);
    pqk_copy_masked(pqk_output_at(key, i), pqk_input_at(rejection_secret, i), key.bytes, forged);
  }
}

pqk_status pqk_hash_secrets(const struct pqk_slice* slice, uint8_t* sss, struct pqk_input first,
                            struct pqk_input second) {
  const size_t bytes = slice->recipe->scheme.shared_secret_bytes;
  struct pqk_jobs hash = {
      .kind = PQK_KIND_HASH, .in = {first, second}, .out = {{sss, bytes, bytes}}};
  return pqk_run_jobs(slice, &hash);
}

void pqk_refuse_key(const struct pqk_slice* slice, size_t item, const char* refusal) {
  slice->outcome->refusal = refusal;
  if (slice->outcome->statuses) slice->outcome->statuses[slice->first + item] = PQK_ERROR_KEY;
}
