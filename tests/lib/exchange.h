/* The buffers of a batch of key exchanges with fixed coins, and boards to run them on. */
#ifndef PYNQKEM_TESTS_EXCHANGE_H
#define PYNQKEM_TESTS_EXCHANGE_H

#include "board.h"
#include "check.h"

enum { UNWRITTEN = 0xEE };

/* Each buffer lies at an odd address and ends with its allocation. Outputs start as UNWRITTEN. */
struct exchange {
  const pqk_scheme* scheme;
  size_t count;
  uint8_t *keygen_coins, *encaps_coins, *pks, *sks, *cts, *sent, *received;
};

/* NewHope's schemes, a salted and an unsalted FrodoKEM, an ML-KEM and a Kyber; NULL past the last.
 * Under the sanitizers, all 26 would take too long to go through every test. */
const pqk_scheme* quick_scheme_at(size_t index);

struct exchange exchange_new(const pqk_scheme* scheme, size_t count);
void exchange_free(struct exchange* exchange);

/* Runs all three operations, which must succeed and agree on the secrets. */
void exchange_run(struct exchange* exchange, pqk_kem* kem);
struct exchange exchange_in_software(const pqk_scheme* scheme, size_t count);
bool exchanges_equal(const struct exchange* a, const struct exchange* b);

/* The driver on a simulated board around the fake fabric. */
struct rig {
  struct sim_board* board;
  pqk_kem* kem;
};

struct rig rig_open(const pqk_scheme* scheme, size_t transfer_bytes);
struct rig rig_open_coherent(const pqk_scheme* scheme, size_t transfer_bytes);
void rig_close(struct rig rig);

#endif
