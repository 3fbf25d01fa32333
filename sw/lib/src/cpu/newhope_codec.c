#include "cpu/newhope_codec.h"

#include "common/bytes.h"
#include "common/secret.h"

enum { Q = PQK_NEWHOPE_Q, HALF_Q = Q / 2, MESSAGE_BITS = 8 * PQK_NEWHOPE_SEED };

/* Four coefficients fill 7 bytes. */
void pqk_newhope_pack(size_t n, uint8_t* out, const int32_t* p) {
  for (size_t i = 0; i < n; i += 4, out += 7) {
    uint64_t bits = 0;
    for (size_t j = 0; j < 4; j++) bits |= (uint64_t)pqk_newhope_reduce(p[i + j]) << (14 * j);
    memcpy(out, &bits, 7);
  }
}

void pqk_newhope_unpack(size_t n, int32_t* p, const uint8_t* in) {
  for (size_t i = 0; i < n; i += 4, in += 7) {
    uint64_t bits = 0;
    memcpy(&bits, in, 7);
    for (size_t j = 0; j < 4; j++) p[i + j] = (int32_t)((bits >> (14 * j)) & 0x3FFF);
  }
}

/* Eight coefficients fill 3 bytes. */
void pqk_newhope_compress(size_t n, uint8_t* out, const int32_t* p) {
  for (size_t i = 0; i < n; i += 8, out += 3) {
    uint32_t bits = 0;
    for (size_t j = 0; j < 8; j++) {
      /* (8x + q/2) div q without dividing: 349497 = ceil(2^32 / q) is exact up to 2^21. */
      const uint64_t scaled = (8 * pqk_newhope_reduce(p[i + j])) + HALF_Q;
      bits |= ((uint32_t)((scaled * 349497) >> 32) & 7) << (3 * j);
    }
    memcpy(out, &bits, 3);
  }
}

void pqk_newhope_subtract_decompressed(size_t n, int32_t* p, const uint8_t* in) {
  for (size_t i = 0; i < n; i += 8, in += 3) {
    uint32_t bits = 0;
    memcpy(&bits, in, 3);
    for (size_t j = 0; j < 8; j++) p[i + j] -= (int32_t)(((((bits >> (3 * j)) & 7) * Q) + 4) >> 3);
  }
}

void pqk_newhope_add_message(size_t n, int32_t* p, const uint8_t message[PQK_NEWHOPE_SEED]) {
  for (size_t i = 0; i < MESSAGE_BITS; i++) {
    const uint32_t mask = pqk_opaque(0U - (((uint32_t)message[i / 8] >> (i % 8)) & 1U));
    for (size_t at = i; at < n; at += MESSAGE_BITS) p[at] += (int32_t)(mask & HALF_Q);
  }
}

void pqk_newhope_decode_message(size_t n, uint8_t message[PQK_NEWHOPE_SEED], const int32_t* p) {
  const int32_t threshold = n == 512 ? HALF_Q : Q;
  memset(message, 0, PQK_NEWHOPE_SEED);
  for (size_t i = 0; i < MESSAGE_BITS; i++) {
    int32_t distance = 0;
    for (size_t at = i; at < n; at += MESSAGE_BITS) {
      const int32_t offset = (int32_t)pqk_newhope_reduce(p[at]) - HALF_Q;
      const int32_t sign = offset >> 31;
      distance += (offset ^ sign) - sign;
    }
    message[i / 8] |= (uint8_t)(((uint32_t)(distance - threshold) >> 31) << (i % 8));
  }
}
