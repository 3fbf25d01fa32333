#include "cpu/trivium.h"

#include "common/bytes.h"
#include "common/secret.h"

enum { A_BITS = 93, B_BITS = 84, C_BITS = 111, WARM_UP_WORDS = 1152 / 64 };

/* The 64 bits from bit `at` up; `at` is in 1..63. */
static inline uint64_t tap(struct pqk_trivium_register r, unsigned at) {
  return (r.low >> at) | (r.high << (64 - at));
}

static inline struct pqk_trivium_register shift_in(struct pqk_trivium_register r, unsigned bits,
                                                   uint64_t word) {
  return (struct pqk_trivium_register){r.high | (word << (bits - 64)), word >> (128 - bits)};
}

/* A register whose newest 80 bits are a little-endian key or IV. */
static struct pqk_trivium_register load(const uint8_t bytes[PQK_TRIVIUM_KEY_BYTES], unsigned bits) {
  const uint64_t low = pqk_load64(bytes);
  const uint64_t high = bytes[8] | ((uint64_t)bytes[9] << 8);
  const unsigned gap = bits - 80;
  return (struct pqk_trivium_register){low << gap, (high << gap) | (low >> (64 - gap))};
}

/* No tap is nearer than 66 places to its register's input, so 64 steps go at once. */
uint64_t pqk_trivium_next(struct pqk_trivium* core) {
  const uint64_t a = core->a.low ^ tap(core->a, 27);
  const uint64_t b = core->b.low ^ tap(core->b, 15);
  const uint64_t c = core->c.low ^ tap(core->c, 45);
  const uint64_t into_b = a ^ (tap(core->a, 2) & tap(core->a, 1)) ^ tap(core->b, 6);
  const uint64_t into_c = b ^ (tap(core->b, 2) & tap(core->b, 1)) ^ tap(core->c, 24);
  const uint64_t into_a = c ^ (tap(core->c, 2) & tap(core->c, 1)) ^ tap(core->a, 24);
  core->a = shift_in(core->a, A_BITS, into_a);
  core->b = shift_in(core->b, B_BITS, into_b);
  core->c = shift_in(core->c, C_BITS, into_c);
  return a ^ b ^ c;
}

void pqk_trivium_init(struct pqk_trivium* core, const uint8_t key[PQK_TRIVIUM_KEY_BYTES],
                      const uint8_t iv[PQK_TRIVIUM_KEY_BYTES]) {
  *core = (struct pqk_trivium){load(key, A_BITS), load(iv, B_BITS), {.low = 7}};
  for (unsigned i = 0; i < WARM_UP_WORDS; i++) pqk_trivium_next(core);
}

void pqk_trivium_stream_init(struct pqk_trivium_stream* stream, const uint8_t seed[32],
                             uint8_t domain) {
  for (size_t core = 0; core < 2; core++) {
    /* Of each half of the seed, 10 bytes are the key and 6 begin the IV. */
    const uint8_t* half = seed + (16 * core);
    uint8_t iv[PQK_TRIVIUM_KEY_BYTES] = {[6] = domain, [7] = (uint8_t)core};
    memcpy(iv, half + PQK_TRIVIUM_KEY_BYTES, 6);
    pqk_trivium_init(&stream->cores[core], half, iv);
    pqk_wipe(iv, sizeof iv);
  }
}

void pqk_trivium_stream_read(struct pqk_trivium_stream* stream, uint8_t* out, size_t bytes) {
  for (size_t at = 0; at < bytes; at += PQK_TRIVIUM_STEP_BYTES) {
    pqk_store64(out + at, pqk_trivium_next(&stream->cores[0]));
    pqk_store64(out + at + 8, pqk_trivium_next(&stream->cores[1]));
  }
}
