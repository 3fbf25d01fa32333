#include "open/self_test.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/error.h"
#include "cpu/keccak.h"
#include "kem/kem.h"
#include "pynqkem_board.h"

/* From the cpu backend. tests/lib/test_self_test.c prints the row of a scheme that lacks one. */
static const struct {
  const char *scheme, *digest;
} known_digests[] = {
    {"NewHope512-CPA", "afcb21176b605b9b0375d92ddaddb41f"},
    {"NewHope512-CCA", "3514e0b79ab71c126c3e49f22ee95896"},
    {"NewHope1024-CPA", "4b706f0237185499d1b17c9653f8d195"},
    {"NewHope1024-CCA", "3c7137ad3c4b8d0275873fe21a63fdb2"},
    {"NewHope512-CPA-Trivium", "a7cd6c35500887d14817ef0fc295b98f"},
    {"FrodoKEM-640-AES", "0e496d126f7c7edd051e955223cb1e9a"},
    {"FrodoKEM-640-SHAKE", "1b34b3b18476fcb9c478430a86b8b4ed"},
    {"FrodoKEM-976-AES", "3fda43c70e6780f0837ba2ead73dff4c"},
    {"FrodoKEM-976-SHAKE", "23caeb6f8698a4d862dd2690d8933c28"},
    {"FrodoKEM-1344-AES", "f8878ec6097a71d515475a925639ff1f"},
    {"FrodoKEM-1344-SHAKE", "d5195f7b17a57c6fc649eb75537f05d6"},
    {"eFrodoKEM-640-AES", "420b311156a997fd5b72659178a614ae"},
    {"eFrodoKEM-640-SHAKE", "07901b54b4d6c4222a93c93abd154619"},
    {"eFrodoKEM-976-AES", "9532dc07d7c33a9763ec18ca3d902194"},
    {"eFrodoKEM-976-SHAKE", "f258ab04eef1392a60d93a92af119274"},
    {"eFrodoKEM-1344-AES", "f794b1d4e3debbd759fa7d72a58ea240"},
    {"eFrodoKEM-1344-SHAKE", "a36c1675e5c48219e5622fee6001c48d"},
    {"FrodoKEM-640-Trivium", "e668116a64cf2c58ff3a12745bb6780d"},
    {"FrodoKEM-976-Trivium", "de78ef037d837dbce5388da1beacb835"},
    {"FrodoKEM-1344-Trivium", "6957f021f13163fcd62afcaa71641f42"},
    {"ML-KEM-512", "0db60efc0024512568a42de6988ce844"},
    {"ML-KEM-768", "41cb9029c23d4c25f700ae2f2f09a11f"},
    {"ML-KEM-1024", "50300e2420cf8f3bf8dd9e379e92a3b5"},
    {"Kyber512", "c16c6866255d2f24fc0d4bccd0dfeac9"},
    {"Kyber768", "cb3b4c60d468165d75408ce3af180f2a"},
    {"Kyber1024", "575e29449c7c0ab907a24b1174dc318e"},
};

pqk_status pqk_exchange_digest(pqk_kem* kem, char digest[PQK_DIGEST_TEXT_BYTES]) {
  const pqk_scheme* scheme = &kem->recipe->scheme;
  const size_t coin_bytes = scheme->keygen_coin_bytes + scheme->encaps_coin_bytes;
  const size_t secret_bytes = scheme->shared_secret_bytes;
  const size_t output_bytes = scheme->public_key_bytes + scheme->secret_key_bytes +
                              scheme->ciphertext_bytes + (3 * secret_bytes);
  uint8_t* coins = calloc(1, coin_bytes + output_bytes);
  if (!coins) return pqk_fail(PQK_ERROR_MEMORY, "out of memory");
  uint8_t* pk = coins + coin_bytes;
  uint8_t* sk = pk + scheme->public_key_bytes;
  uint8_t* ct = sk + scheme->secret_key_bytes;
  uint8_t* sent = ct + scheme->ciphertext_bytes;
  uint8_t* received = sent + secret_bytes;
  pqk_shake256(coins, coin_bytes, (const uint8_t*)scheme->name, strlen(scheme->name), NULL, 0);

  pqk_status status = pqk_keygen(kem, pk, sk, coins);
  if (status == PQK_OK) status = pqk_encaps(kem, ct, sent, pk, coins + scheme->keygen_coin_bytes);
  if (status == PQK_OK) status = pqk_decaps(kem, received, sk, ct);
  ct[0] ^= 1;
  if (status == PQK_OK) status = pqk_decaps(kem, received + secret_bytes, sk, ct);
  ct[0] ^= 1;

  uint8_t hash[PQK_DIGEST_BYTES];
  pqk_shake256(hash, sizeof hash, pk, output_bytes, NULL, 0);
  for (size_t i = 0; i < sizeof hash; i++) (void)snprintf(digest + (2 * i), 3, "%02x", hash[i]);
  free(coins);
  return status;
}

static pqk_status compare_digest(pqk_kem* kem) {
  const char* name = kem->recipe->scheme.name;
  char digest[PQK_DIGEST_TEXT_BYTES] = "";
  const pqk_status status = pqk_exchange_digest(kem, digest);
  /* A key that the engine made, and that is then refused, is one more wrong answer. */
  if (status != PQK_OK && status != PQK_ERROR_KEY) return status;
  for (size_t i = 0; status == PQK_OK && i < sizeof known_digests / sizeof known_digests[0]; i++) {
    if (strcmp(known_digests[i].scheme, name) == 0 && strcmp(known_digests[i].digest, digest) == 0)
      return PQK_OK;
  }
  return pqk_fail(PQK_ERROR_DEVICE,
                  "the engine failed its self-test with wrong bytes for %s: check that its clock "
                  "is no faster than it was built for, or build the overlay again",
                  name);
}

pqk_status pqk_self_test(pqk_kem* kem) {
  if (!kem) return pqk_fail(PQK_ERROR_ARGUMENT, "the pqk_kem is NULL");
  const pqk_status status = compare_digest(kem);
  const bool retries = status == PQK_ERROR_DEVICE && pqk_distrust_coherence(kem->backend);
  return retries ? compare_digest(kem) : status;
}
