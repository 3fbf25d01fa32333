/* The input checks of FIPS 203: a bad key fails its own items, and no others. */
#include "exchange.h"

enum { Q = 3329, SECRET_BYTES = 32, SMALL_BATCH = 4 };

/* Sets the first or the last coefficient of an item's public key. */
static void set_coefficient(const struct exchange* e, size_t item, bool last, unsigned value) {
  const size_t bytes = e->scheme->public_key_bytes;
  uint8_t* at = e->pks + (item * bytes) + (last ? bytes - SECRET_BYTES - 2 : 0);
  uint16_t word;
  memcpy(&word, at, sizeof word);
  word = (uint16_t)(last ? (word & 0x000FU) | (value << 4) : (word & 0xF000U) | value);
  memcpy(at, &word, sizeof word);
}

static void spoil_hash(const struct exchange* e, size_t item) {
  e->sks[((item + 1) * e->scheme->secret_key_bytes) - SECRET_BYTES - 1] ^= 0x80;
}

/* Items `a` and `b` were refused and are zero; the others are as expected. */
static void only_two_failed(size_t count, const pqk_status* statuses, size_t a, size_t b,
                            const uint8_t* items, const uint8_t* expected, size_t bytes) {
  for (size_t i = 0; i < count; i++, items += bytes, expected += bytes) {
    const bool refused = i == a || i == b;
    CHECK(statuses[i] == (refused ? PQK_ERROR_KEY : PQK_OK));
    CHECK(refused ? all_bytes_are(0, items, bytes) : memcmp(items, expected, bytes) == 0);
  }
}

static void public_keys_are_checked(const pqk_scheme* scheme, pqk_kem* kem) {
  struct exchange good = exchange_in_software(scheme, SMALL_BATCH);
  struct exchange e = exchange_in_software(scheme, SMALL_BATCH);
  pqk_status statuses[SMALL_BATCH];
  set_coefficient(&e, 0, false, Q);
  set_coefficient(&e, 2, true, Q);
  CHECK(pqk_encaps_batch(kem, e.count, e.cts, e.sent, e.pks, e.encaps_coins, statuses) ==
        PQK_ERROR_KEY);
  CHECK(error_says(scheme->name) && error_says("modulus check"));
  only_two_failed(e.count, statuses, 0, 2, e.cts, good.cts, scheme->ciphertext_bytes);
  only_two_failed(e.count, statuses, 0, 2, e.sent, good.sent, SECRET_BYTES);

  CHECK(pqk_encaps(kem, good.cts, good.sent, e.pks, NULL) == PQK_ERROR_KEY);
  CHECK(all_bytes_are(0, good.cts, scheme->ciphertext_bytes));
  CHECK(all_bytes_are(0, good.sent, SECRET_BYTES));

  set_coefficient(&e, 0, false, Q - 1);
  set_coefficient(&e, 2, true, Q - 1);
  CHECK(pqk_encaps_batch(kem, e.count, e.cts, e.sent, e.pks, NULL, statuses) == PQK_OK);
  CHECK(statuses[0] == PQK_OK && statuses[2] == PQK_OK);
  exchange_free(&e);
  exchange_free(&good);
}

static void secret_keys_are_checked(const pqk_scheme* scheme, pqk_kem* kem) {
  struct exchange e = exchange_in_software(scheme, SMALL_BATCH);
  pqk_status statuses[SMALL_BATCH];
  spoil_hash(&e, 0);
  e.sks[(3 * scheme->secret_key_bytes) + scheme->public_key_bytes] ^= 1;
  CHECK(pqk_decaps_batch(kem, e.count, e.received, e.sks, e.count, e.cts, statuses) ==
        PQK_ERROR_KEY);
  CHECK(error_says(scheme->name) && error_says("hash check"));
  only_two_failed(e.count, statuses, 0, 3, e.received, e.sent, SECRET_BYTES);

  CHECK(pqk_decaps(kem, e.sent, e.sks, e.cts) == PQK_ERROR_KEY);
  CHECK(all_bytes_are(0, e.sent, SECRET_BYTES));

  CHECK(pqk_decaps_batch(kem, e.count, e.received, e.sks, 1, e.cts, statuses) == PQK_ERROR_KEY);
  CHECK(all_bytes_are(0, e.received, e.count * SECRET_BYTES));
  for (size_t i = 0; i < e.count; i++) CHECK(statuses[i] == PQK_ERROR_KEY);
  exchange_free(&e);
}

/* 2 MiB of scratch memory holds 2,259 of these decapsulations. */
static void statuses_keep_their_place_across_slices(void) {
  enum { SLICE = 2259, COUNT = SLICE + 3 };
  static pqk_status statuses[COUNT];
  const pqk_scheme* scheme = pqk_scheme_find("ML-KEM-512");
  struct exchange e = exchange_in_software(scheme, COUNT);
  spoil_hash(&e, SLICE - 1);
  spoil_hash(&e, SLICE + 1);
  pqk_kem* kem = NULL;
  CHECK(pqk_open_cpu(&kem, scheme) == PQK_OK);
  CHECK(pqk_decaps_batch(kem, COUNT, e.received, e.sks, COUNT, e.cts, statuses) == PQK_ERROR_KEY);
  only_two_failed(COUNT, statuses, SLICE - 1, SLICE + 1, e.received, e.sent, SECRET_BYTES);
  pqk_close(kem);
  exchange_free(&e);
}

int main(void) {
  static const char* const names[] = {"ML-KEM-512", "ML-KEM-768", "ML-KEM-1024"};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    const pqk_scheme* scheme = pqk_scheme_find(names[i]);
    pqk_kem* kem = NULL;
    CHECK(pqk_open_cpu(&kem, scheme) == PQK_OK);
    public_keys_are_checked(scheme, kem);
    secret_keys_are_checked(scheme, kem);
    pqk_close(kem);

    const struct rig rig = rig_open(scheme, 8192);
    public_keys_are_checked(scheme, rig.kem);
    secret_keys_are_checked(scheme, rig.kem);
    rig_close(rig);
  }
  statuses_keep_their_place_across_slices();
}
