/* The key exchange behind pqk_self_test. */
#ifndef PYNQKEM_SELF_TEST_H
#define PYNQKEM_SELF_TEST_H

#include "pynqkem.h"

enum { PQK_DIGEST_BYTES = 16, PQK_DIGEST_TEXT_BYTES = (2 * PQK_DIGEST_BYTES) + 1 };

/* The coins are SHAKE256 of the scheme's name. The digest, in hex, is SHAKE256 of pk, sk, ct, the
 * secret as sent, the secret as received, and the one received once bit 0 of ct is flipped. */
PQK_CHECKED pqk_status pqk_exchange_digest(pqk_kem* kem, char digest[PQK_DIGEST_TEXT_BYTES]);

#endif
