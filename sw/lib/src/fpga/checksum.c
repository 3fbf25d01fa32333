/* The even and the odd beats are summed in the two lanes of a vector, by Horner's rule in x^14. */
#include "fpga/checksum.h"

#include "common/words.h"
#include "job_format.h"

enum { SHIFT = PQK_CHECKSUM_SHIFT, PAIR = sizeof(pqk_words), RUN = 4 };
_Static_assert(2 * SHIFT * RUN <= 60, "what overflows in a run is reduced in one step");

static inline pqk_words load_pair(const uint8_t* beats) {
  pqk_words pair;
  memcpy(&pair, beats, sizeof pair);
  return pair;
}

/* x^64 is (x + 1)(x^3 + 1). */
static inline pqk_words reduce(pqk_words low, pqk_words overflow) {
  overflow ^= overflow << 1;
  return low ^ overflow ^ (overflow << 3);
}

static inline pqk_words times_x(pqk_words sums, unsigned power) {
  return reduce(sums << power, sums >> (64 - power));
}

static inline uint64_t sum_up(const uint8_t* beats, size_t count) {
  const uint8_t* end = beats + (count * PQK_BEAT_BYTES);
  pqk_words sums = {0};
  if (count % 2 != 0) {
    uint64_t first;
    memcpy(&first, beats, sizeof first);
    sums = (pqk_words){0, first};
    beats += sizeof first;
  }
  for (size_t pairs = count / 2 % RUN; pairs > 0; pairs--, beats += PAIR) {
    sums = times_x(sums, 2 * SHIFT) ^ load_pair(beats);
  }
  while (beats < end) {
    pqk_words low = {0}, overflow = {0};
#pragma GCC unroll 4
    for (unsigned power = 2 * SHIFT * RUN; power > 0; power -= 2 * SHIFT, beats += PAIR) {
      low ^= sums << power;
      overflow ^= sums >> (64 - power);
      sums = load_pair(beats);
    }
    sums = reduce(sums ^ low, overflow);
  }
  sums = times_x(sums, SHIFT);
  return times_x(sums, SHIFT)[0] ^ sums[1];
}

PQK_ON_NEON static uint64_t sum_up_on_neon(const uint8_t* beats, size_t count) {
  return sum_up(beats, count);
}

uint64_t pqk_checksum(const uint8_t* beats, size_t count) {
  return pqk_has_optional_neon() ? sum_up_on_neon(beats, count) : sum_up(beats, count);
}
