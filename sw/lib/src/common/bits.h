/* Strings of small values, packed lowest bit first. A value has at most 31 bits, and a string
 * fills whole 32-bit words. Only the widths steer a branch, so the values may be secret. */
#ifndef PYNQKEM_BITS_H
#define PYNQKEM_BITS_H

#include "common/bytes.h"

/* Start either with `next` alone. */
struct pqk_bit_writer {
  uint8_t* next;
  uint64_t held;
  unsigned held_bits;
};

struct pqk_bit_reader {
  const uint8_t* next;
  uint64_t held;
  unsigned held_bits;
};

/* value < 2^width. */
static inline void pqk_write_bits(struct pqk_bit_writer* writer, uint32_t value, unsigned width) {
  writer->held |= (uint64_t)value << writer->held_bits;
  writer->held_bits += width;
  if (writer->held_bits >= 32) {
    const uint32_t word = (uint32_t)writer->held;
    memcpy(writer->next, &word, sizeof word);
    writer->next += sizeof word;
    writer->held >>= 32;
    writer->held_bits -= 32;
  }
}

static inline uint32_t pqk_read_bits(struct pqk_bit_reader* reader, unsigned width) {
  if (reader->held_bits < width) {
    uint32_t word;
    memcpy(&word, reader->next, sizeof word);
    reader->next += sizeof word;
    reader->held |= (uint64_t)word << reader->held_bits;
    reader->held_bits += 32;
  }
  const uint32_t value = (uint32_t)reader->held & ((1U << width) - 1);
  reader->held >>= width;
  reader->held_bits -= width;
  return value;
}

#endif
