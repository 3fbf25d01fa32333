/* The public calls. They check arguments, draw coins, cut a batch into slices that fit the scratch
 * memory, and see that a failure leaves nothing behind. The schemes do the rest. */
#include "kem/kem.h"

#include <stdbool.h>
#include <stdlib.h>

#include "common/bytes.h"
#include "common/error.h"
#include "common/secret.h"

pqk_status pqk_probe(pqk_kem* kem) {
  const struct pqk_operations* operations = kem->recipe->operations;
  struct pqk_slice empty = {kem->recipe, kem->backend, 0, kem->scratch, 0, &kem->outcome, false};
  uint8_t* unused = kem->scratch;
  kem->reencrypts = false;
  pqk_status status = operations->keygen(&empty, unused, unused, unused);
  if (status == PQK_OK) status = operations->encaps(&empty, unused, unused, unused, unused);
  if (status == PQK_OK && kem->backend->link) {
    /* An engine of version 1 lacks REENCRYPT, and small DMA buffers may have no room for it. */
    empty.reencrypts = true;
    status = operations->decaps(&empty, unused, unused, 0, unused);
    kem->reencrypts = status == PQK_OK;
    if (status != PQK_ERROR_UNSUPPORTED && status != PQK_ERROR_ARGUMENT) return status;
    empty.reencrypts = false;
    status = PQK_OK;
  }
  return status == PQK_OK ? operations->decaps(&empty, unused, unused, 0, unused) : status;
}

void pqk_close(pqk_kem* kem) {
  if (kem) pqk_backend_close(kem->backend);
  free(kem);
}

pqk_link pqk_link_of(const pqk_kem* kem) {
  return kem && kem->backend->link ? *kem->backend->link : (pqk_link){0};
}

pqk_traffic pqk_traffic_so_far(const pqk_kem* kem) {
  return kem ? kem->backend->traffic : (pqk_traffic){0};
}

/* ---- What the three operations share ---- */

static pqk_status check_batch(const pqk_kem* kem, size_t count, bool has_buffers) {
  if (!kem) return pqk_fail(PQK_ERROR_ARGUMENT, "the pqk_kem is NULL");
  if (count > 0 && !has_buffers) return pqk_fail(PQK_ERROR_ARGUMENT, "a buffer is NULL");
  const pqk_scheme* scheme = &kem->recipe->scheme;
  if (count > SIZE_MAX / (scheme->secret_key_bytes + scheme->ciphertext_bytes)) {
    return pqk_fail(PQK_ERROR_ARGUMENT, "a batch of %zu items cannot fit in memory", count);
  }
  return PQK_OK;
}

static void set_statuses(const pqk_kem* kem, size_t count, pqk_status status) {
  for (size_t i = 0; kem->outcome.statuses && i < count; i++) kem->outcome.statuses[i] = status;
}

static void begin_batch(pqk_kem* kem, size_t count, pqk_status* statuses) {
  kem->outcome = (struct pqk_outcome){.statuses = statuses};
  set_statuses(kem, count, PQK_OK);
}

/* As many of the items from `first` on as the scratch memory takes, at `item_bytes` each. */
static struct pqk_slice next_slice(pqk_kem* kem, size_t first, size_t total, size_t item_bytes) {
  const size_t remaining = total - first;
  const size_t count =
      item_bytes ? pqk_min(remaining, sizeof kem->scratch / item_bytes) : remaining;
  return (struct pqk_slice){kem->recipe, kem->backend,  count,          kem->scratch,
                            first,       &kem->outcome, kem->reencrypts};
}

/* Points *coins at the slice's coins: the caller's, or else fresh ones. */
static pqk_status coins_for(const struct pqk_slice* slice, const uint8_t* given, size_t item_bytes,
                            const uint8_t** coins) {
  *coins = given ? given + (slice->first * item_bytes) : slice->scratch;
  return given ? PQK_OK : pqk_random(slice->scratch, slice->count * item_bytes);
}

/* A refused key has failed its own items. Any other failure is that of them all. */
static pqk_status end_batch(const pqk_kem* kem, size_t count, pqk_status status) {
  if (status != PQK_OK) {
    set_statuses(kem, count, status);
  } else if (kem->outcome.refusal) {
    return pqk_fail(PQK_ERROR_KEY, "the %s %s", kem->recipe->scheme.name, kem->outcome.refusal);
  }
  return status;
}

/* ---- Backends that take whole operations ---- */

static struct pqk_input rows_in(const uint8_t* base, size_t bytes) {
  return (struct pqk_input){base, bytes, bytes};
}

static struct pqk_output rows_out(uint8_t* base, size_t bytes) {
  return (struct pqk_output){base, bytes, bytes};
}

static pqk_status hand_over(pqk_kem* kem, size_t count, struct pqk_batch* batch) {
  const struct pqk_operations* operations = kem->recipe->operations;
  batch->family = (uint8_t)operations->family;
  batch->params = kem->recipe->params;
  batch->count = count;
  batch->statuses = kem->outcome.statuses;
  bool has_refused = false;
  const pqk_status status = kem->backend->run_batch(kem->backend, batch, &has_refused);
  if (has_refused) {
    kem->outcome.refusal =
        batch->kind == PQK_KIND_ENCAPS ? operations->bad_public_key : operations->bad_secret_key;
  }
  return end_batch(kem, count, status);
}

/* ---- The operations ---- */

pqk_status pqk_keygen_batch(pqk_kem* kem, size_t count, uint8_t* pks, uint8_t* sks,
                            const uint8_t* coins, pqk_status* statuses) {
  pqk_status status = check_batch(kem, count, pks && sks);
  if (status != PQK_OK) return status;
  const pqk_scheme* scheme = &kem->recipe->scheme;

  begin_batch(kem, count, statuses);
  if (kem->backend->run_batch) {
    struct pqk_batch batch = {
        .kind = PQK_KIND_KEYGEN,
        .in = {rows_in(coins, scheme->keygen_coin_bytes)},
        .out = {rows_out(pks, scheme->public_key_bytes), rows_out(sks, scheme->secret_key_bytes)},
    };
    return hand_over(kem, count, &batch);
  }
  for (size_t done = 0; done < count && status == PQK_OK;) {
    const struct pqk_slice slice = next_slice(kem, done, count, scheme->keygen_coin_bytes);
    const uint8_t* slice_coins = NULL;
    status = coins_for(&slice, coins, scheme->keygen_coin_bytes, &slice_coins);
    if (status == PQK_OK) {
      status =
          kem->recipe->operations->keygen(&slice, pks + (done * scheme->public_key_bytes),
                                          sks + (done * scheme->secret_key_bytes), slice_coins);
    }
    pqk_wipe(slice.scratch, slice.count * scheme->keygen_coin_bytes);
    done += slice.count;
  }
  if (status != PQK_OK) {
    pqk_wipe(pks, count * scheme->public_key_bytes);
    pqk_wipe(sks, count * scheme->secret_key_bytes);
  }
  return end_batch(kem, count, status);
}

pqk_status pqk_encaps_batch(pqk_kem* kem, size_t count, uint8_t* cts, uint8_t* sss,
                            const uint8_t* pks, const uint8_t* coins, pqk_status* statuses) {
  pqk_status status = check_batch(kem, count, cts && sss && pks);
  if (status != PQK_OK) return status;
  const pqk_scheme* scheme = &kem->recipe->scheme;

  begin_batch(kem, count, statuses);
  if (kem->backend->run_batch) {
    struct pqk_batch batch = {
        .kind = PQK_KIND_ENCAPS,
        .in = {rows_in(pks, scheme->public_key_bytes), rows_in(coins, scheme->encaps_coin_bytes)},
        .out = {rows_out(cts, scheme->ciphertext_bytes),
                rows_out(sss, scheme->shared_secret_bytes)},
    };
    return hand_over(kem, count, &batch);
  }
  for (size_t done = 0; done < count && status == PQK_OK;) {
    const struct pqk_slice slice = next_slice(kem, done, count, scheme->encaps_coin_bytes);
    const uint8_t* slice_coins = NULL;
    status = coins_for(&slice, coins, scheme->encaps_coin_bytes, &slice_coins);
    if (status == PQK_OK) {
      status =
          kem->recipe->operations->encaps(&slice, cts + (done * scheme->ciphertext_bytes),
                                          sss + (done * scheme->shared_secret_bytes),
                                          pks + (done * scheme->public_key_bytes), slice_coins);
    }
    pqk_wipe(slice.scratch, slice.count * scheme->encaps_coin_bytes);
    done += slice.count;
  }
  if (status != PQK_OK) {
    pqk_wipe(cts, count * scheme->ciphertext_bytes);
    pqk_wipe(sss, count * scheme->shared_secret_bytes);
  }
  return end_batch(kem, count, status);
}

pqk_status pqk_decaps_batch(pqk_kem* kem, size_t count, uint8_t* sss, const uint8_t* sks,
                            size_t sk_count, const uint8_t* cts, pqk_status* statuses) {
  pqk_status status = check_batch(kem, count, sss && sks && cts);
  if (status != PQK_OK) return status;
  if (sk_count != count && sk_count != 1) {
    return pqk_fail(PQK_ERROR_ARGUMENT, "expected 1 or %zu secret keys, got %zu", count, sk_count);
  }
  const pqk_scheme* scheme = &kem->recipe->scheme;
  const size_t sk_stride = sk_count == 1 ? 0 : scheme->secret_key_bytes;

  begin_batch(kem, count, statuses);
  if (kem->backend->run_batch) {
    struct pqk_batch batch = {
        .kind = PQK_KIND_DECAPS,
        .in = {{sks, sk_stride, scheme->secret_key_bytes}, rows_in(cts, scheme->ciphertext_bytes)},
        .out = {rows_out(sss, scheme->shared_secret_bytes)},
    };
    return hand_over(kem, count, &batch);
  }
  const size_t scratch_bytes = kem->reencrypts ? 0 : kem->recipe->decaps_scratch_bytes;
  for (size_t done = 0; done < count && status == PQK_OK;) {
    const struct pqk_slice slice = next_slice(kem, done, count, scratch_bytes);
    status = kem->recipe->operations->decaps(&slice, sss + (done * scheme->shared_secret_bytes),
                                             sks + (done * sk_stride), sk_stride,
                                             cts + (done * scheme->ciphertext_bytes));
    pqk_wipe(slice.scratch, slice.count * scratch_bytes);
    done += slice.count;
  }
  if (status != PQK_OK) pqk_wipe(sss, count * scheme->shared_secret_bytes);
  return end_batch(kem, count, status);
}

pqk_status pqk_keygen(pqk_kem* kem, uint8_t* pk, uint8_t* sk, const uint8_t* coins) {
  return pqk_keygen_batch(kem, 1, pk, sk, coins, NULL);
}

pqk_status pqk_encaps(pqk_kem* kem, uint8_t* ct, uint8_t* ss, const uint8_t* pk,
                      const uint8_t* coins) {
  return pqk_encaps_batch(kem, 1, ct, ss, pk, coins, NULL);
}

pqk_status pqk_decaps(pqk_kem* kem, uint8_t* ss, const uint8_t* sk, const uint8_t* ct) {
  return pqk_decaps_batch(kem, 1, ss, sk, 1, ct, NULL);
}
