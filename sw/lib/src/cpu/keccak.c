#include "cpu/keccak.h"

#include "common/bytes.h"
#include "common/secret.h"

enum { ROUNDS = 24, LANES = 25 };

/* FIPS 202, algorithm 6. */
static const uint64_t round_constants[ROUNDS] = {
    0x0000000000000001, 0x0000000000008082, 0x800000000000808A, 0x8000000080008000,
    0x000000000000808B, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
    0x000000000000008A, 0x0000000000000088, 0x0000000080008009, 0x000000008000000A,
    0x000000008000808B, 0x800000000000008B, 0x8000000000008089, 0x8000000000008003,
    0x8000000000008002, 0x8000000000000080, 0x000000000000800A, 0x800000008000000A,
    0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
};

/* FIPS 202, table 2, mod 64, by y and x. */
static const uint8_t rotations[5][5] = {
    {0, 1, 62, 28, 27},  {36, 44, 6, 55, 20}, {3, 10, 43, 25, 39},
    {41, 45, 15, 21, 8}, {18, 2, 61, 56, 14},
};

static inline uint64_t rotate_left(uint64_t lane, unsigned by) {
  return (lane << by) | (lane >> ((64 - by) & 63));
}

/* One round, FIPS 202 section 3.3; lane (x, y) is at x + 5y. Unrolled, all indices are constants.
 */
static inline void keccak_round(uint64_t* restrict to, const uint64_t* restrict from,
                                uint64_t round_constant) {
  uint64_t parity[5];
  uint64_t theta[5];
#pragma GCC unroll 5
  for (unsigned x = 0; x < 5; x++) {
    parity[x] = from[x] ^ from[x + 5] ^ from[x + 10] ^ from[x + 15] ^ from[x + 20];
  }
#pragma GCC unroll 5
  for (unsigned x = 0; x < 5; x++) {
    theta[x] = parity[(x + 4) % 5] ^ rotate_left(parity[(x + 1) % 5], 1);
  }
#pragma GCC unroll 5
  for (unsigned y = 0; y < 5; y++) {
    uint64_t row[5];
#pragma GCC unroll 5
    for (unsigned x = 0; x < 5; x++) {
      /* Pi brings lane (x + 3y, x) to (x, y). */
      const unsigned from_x = (x + (3 * y)) % 5;
      row[x] = rotate_left(from[from_x + (5 * x)] ^ theta[from_x], rotations[x][from_x]);
    }
#pragma GCC unroll 5
    for (unsigned x = 0; x < 5; x++) {
      to[x + (5 * y)] = row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]);
    }
  }
  to[0] ^= round_constant;
}

static void permute(struct pqk_sponge* sponge) {
  uint64_t between[LANES];
  for (unsigned round = 0; round < ROUNDS; round += 2) {
    keccak_round(between, sponge->lanes, round_constants[round]);
    keccak_round(sponge->lanes, between, round_constants[round + 1]);
  }
  pqk_wipe(between, sizeof between);
  sponge->position = 0;
}

void pqk_sponge_init(struct pqk_sponge* sponge, enum pqk_hash_function function) {
  static const struct {
    uint8_t rate, suffix;
  } functions[] = {
      [PQK_SHAKE128] = {PQK_SHAKE128_RATE, 0x1F},
      [PQK_SHAKE256] = {136, 0x1F},
      [PQK_SHA3_256] = {136, 0x06},
      [PQK_SHA3_512] = {72, 0x06},
  };
  *sponge =
      (struct pqk_sponge){.rate = functions[function].rate, .suffix = functions[function].suffix};
}

void pqk_sponge_absorb(struct pqk_sponge* sponge, const uint8_t* in, size_t bytes) {
  while (bytes > 0) {
    uint8_t* block = (uint8_t*)sponge->lanes + sponge->position;
    const size_t taken = pqk_min(bytes, sponge->rate - sponge->position);
    for (size_t i = 0; i < taken; i++) block[i] ^= in[i];
    in += taken;
    bytes -= taken;
    sponge->position += taken;
    if (sponge->position == sponge->rate) permute(sponge);
  }
}

void pqk_sponge_squeeze(struct pqk_sponge* sponge, uint8_t* out, size_t bytes) {
  uint8_t* block = (uint8_t*)sponge->lanes;
  if (!sponge->squeezing) {
    block[sponge->position] ^= sponge->suffix;
    block[sponge->rate - 1] ^= 0x80;
    sponge->position = sponge->rate;
    sponge->squeezing = true;
  }
  while (bytes > 0) {
    if (sponge->position == sponge->rate) permute(sponge);
    const size_t given = pqk_min(bytes, sponge->rate - sponge->position);
    memcpy(out, block + sponge->position, given);
    out += given;
    bytes -= given;
    sponge->position += given;
  }
}

void pqk_shake256(uint8_t* out, size_t out_bytes, const uint8_t* first, size_t first_bytes,
                  const uint8_t* second, size_t second_bytes) {
  struct pqk_sponge sponge;
  pqk_sponge_init(&sponge, PQK_SHAKE256);
  pqk_sponge_absorb(&sponge, first, first_bytes);
  pqk_sponge_absorb(&sponge, second, second_bytes);
  pqk_sponge_squeeze(&sponge, out, out_bytes);
  pqk_wipe(&sponge, sizeof sponge);
}
