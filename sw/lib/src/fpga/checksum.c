/* The even and the odd beats are summed in the two lanes of a vector, by Horner's rule in x^14. */
#include "fpga/checksum.h"

#include "common/words.h"
#include "job_format.h"

enum { SHIFT = PQK_CHECKSUM_SHIFT, RUN = 4 };
_Static_assert(2 * SHIFT * RUN <= 60, "what overflows in a run is reduced in one step");

static inline pqk_words next_pair(const uint8_t** beats) {
  pqk_words pair;
  memcpy(&pair, *beats, sizeof pair);
  *beats += sizeof pair;
  return pair;
}

/* Each lane to the left, or to the right if `bits` is negative. */
typedef pqk_words (*shifter)(pqk_words words, int bits);

static inline pqk_words shift_in_c(pqk_words words, int bits) {
  return bits < 0 ? words >> -bits : words << bits;
}

/* x^64 is (x + 1)(x^3 + 1). */
static inline pqk_words reduce(shifter shift, pqk_words low, pqk_words overflow) {
  overflow ^= shift(overflow, 1);
  return low ^ overflow ^ shift(overflow, 3);
}

static inline pqk_words times_x(shifter shift, pqk_words sums, int power) {
  return reduce(shift, shift(sums, power), shift(sums, power - 64));
}

static inline uint64_t sum_up(shifter shift, const uint8_t* beats, size_t count) {
  const uint8_t* end = beats + (count * PQK_BEAT_BYTES);
  pqk_words sums = {0};
  if (count % 2 != 0) {
    uint64_t first;
    memcpy(&first, beats, sizeof first);
    sums = (pqk_words){0, first};
    beats += sizeof first;
  }
  for (size_t pairs = count / 2 % RUN; pairs > 0; pairs--) {
    sums = times_x(shift, sums, 2 * SHIFT) ^ next_pair(&beats);
  }
  while (beats < end) {
    pqk_words low = {0}, overflow = {0};
#pragma GCC unroll 4
    for (int power = 2 * SHIFT * RUN; power > 0; power -= 2 * SHIFT) {
      low ^= shift(sums, power);
      overflow ^= shift(sums, power - 64);
      sums = next_pair(&beats);
    }
    sums = reduce(shift, sums ^ low, overflow);
  }
  sums = times_x(shift, sums, SHIFT);
  return times_x(shift, sums, SHIFT)[0] ^ sums[1];
}

#if defined(__arm__) && !defined(__clang__) && (defined(PQK_VECTOR_CODE) || defined(__ARM_NEON))

/* GCC would take 64-bit lanes apart to shift them. */
PQK_ON_NEON static inline pqk_words shift_on_neon(pqk_words words, int bits) {
  __asm__("vshl.u64 %q0, %q1, %q2"
          : "=w"(words)
          : "w"(words), "w"((pqk_words){(uint8_t)bits, (uint8_t)bits}));
  return words;
}

PQK_ON_NEON static uint64_t sum_up_on_neon(const uint8_t* beats, size_t count) {
  return sum_up(shift_on_neon, beats, count);
}

uint64_t pqk_checksum(const uint8_t* beats, size_t count) {
#ifndef __ARM_NEON
  if (!pqk_has_optional_neon()) return sum_up(shift_in_c, beats, count);
#endif
  return sum_up_on_neon(beats, count);
}

#else

uint64_t pqk_checksum(const uint8_t* beats, size_t count) {
  return sum_up(shift_in_c, beats, count);
}

#endif
