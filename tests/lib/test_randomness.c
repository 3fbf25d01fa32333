/* What the library does with the operating system's randomness, and without it. */
#include <errno.h>
#include <sys/random.h>

#include "exchange.h"

static size_t bytes_left;
static uint64_t stream;

/* Takes the place of libc's. It gives the coins of exchange_new(), until it runs dry. */
int getentropy(void* buffer, size_t length) {  // NOLINT(readability-inconsistent-*)
  if (length > bytes_left || length > 256) {
    errno = EIO;
    return -1;
  }
  bytes_left -= length;
  for (size_t i = 0; i < length; i++) ((uint8_t*)buffer)[i] = (uint8_t)next_random(&stream);
  return 0;
}

static void every_coin_comes_from_the_system(const pqk_scheme* scheme, pqk_kem* kem) {
  struct exchange expected = exchange_in_software(scheme, 20);
  struct exchange e = exchange_new(scheme, 20);
  bytes_left = e.count * (scheme->keygen_coin_bytes + scheme->encaps_coin_bytes);
  stream = 1;
  CHECK(pqk_keygen_batch(kem, e.count, e.pks, e.sks, NULL, NULL) == PQK_OK);
  stream = 2;
  CHECK(pqk_encaps_batch(kem, e.count, e.cts, e.sent, e.pks, NULL, NULL) == PQK_OK);
  CHECK(exchanges_equal(&e, &expected) && bytes_left == 0);
  exchange_free(&e);
  exchange_free(&expected);
}

static void no_randomness_gives_no_output(const pqk_scheme* scheme, pqk_kem* kem) {
  struct exchange e = exchange_in_software(scheme, 20);
  pqk_status statuses[20] = {PQK_OK};
  bytes_left = 300;
  CHECK(pqk_encaps_batch(kem, e.count, e.cts, e.sent, e.pks, NULL, statuses) == PQK_ERROR_RANDOM);
  CHECK(error_says("no randomness"));
  for (size_t i = 0; i < e.count; i++) CHECK(statuses[i] == PQK_ERROR_RANDOM);
  CHECK(all_bytes_are(0, e.cts, e.count * scheme->ciphertext_bytes));
  CHECK(all_bytes_are(0, e.sent, e.count * scheme->shared_secret_bytes));
  CHECK(pqk_keygen_batch(kem, e.count, e.pks, e.sks, NULL, NULL) == PQK_ERROR_RANDOM);
  CHECK(all_bytes_are(0, e.pks, e.count * scheme->public_key_bytes));
  CHECK(all_bytes_are(0, e.sks, e.count * scheme->secret_key_bytes));
  exchange_free(&e);
}

int main(void) {
  for (size_t i = 0; quick_scheme_at(i); i++) {
    pqk_kem* kem = NULL;
    CHECK(pqk_open_cpu(&kem, quick_scheme_at(i)) == PQK_OK);
    every_coin_comes_from_the_system(quick_scheme_at(i), kem);
    no_randomness_gives_no_output(quick_scheme_at(i), kem);
    pqk_close(kem);
  }
}
