// Cases with registers and RAMs. Each RAM is overwritten before it is used, and no address is read
// in the step after it was written.
#ifndef TESTS_STATE_H
#define TESTS_STATE_H

#include "language.h"

inline uint64_t running_sum(uint64_t x) {
  static hls_thread_local uint64_t sum = 1000;
  return sum += x;
}

inline uint64_t initial_values(uint64_t x) {
  static hls_thread_local Shape shape = {{7, 0, 9}, {{-5, true, ap_uint<70>(3) << 68}}, -300};
  static hls_thread_local bool toggle = true;
  const uint64_t result = digest(shape.corners[toggle]) + shape.size + shape.tag[x & 2];
  if (x & 4) exchange(shape.corners[0], shape.corners[1]);
  if (x & 8) shape.corners[1] = point_of(x);
  shape.tag[2]++;
  toggle = !toggle;
  return result;
}

inline uint64_t register_file(uint64_t x) {
  static hls_thread_local uint16_t registers[5] = {1, 2, 3, 4, 5};
  registers[(x & 3) + (x >> 2 & 1)] += registers[x >> 3 & 3];
  if (x & 32) registers[x >> 6 & 3] = x >> 8;
  return registers[1 + (x >> 24 & 3)];
}

inline uint64_t long_shift_register(uint64_t x) {
  static hls_thread_local ap_uint<3> line[40];
  const uint64_t oldest = line[39];
  for (int i = 39; i > 0; i--) line[i] = line[i - 1];
  line[0] = x;
  return oldest;
}

// Names that mean something to Verilog or XLS.
inline uint64_t awkward_names(uint64_t x) {
  static hls_thread_local uint8_t reg = 1, bits = 2, token = 3, größe = 4, task_module = 5;
  reg += x;
  bits ^= reg;
  token += bits;
  größe -= token;
  return task_module ^= größe;
}

// Counts 0..N-1 again and again.
template <int N>
struct Cursor {
  ap_uint<8> at = 0;
  bool wrapped = false;
  void advance() {
    wrapped = wrapped || at == N - 1;
    at = at == N - 1 ? 0 : at.to_int() + 1;
  }
};

inline uint64_t ram_delay(uint64_t x) {
  static hls_thread_local uint64_t ram[37];
  static hls_thread_local Cursor<37> cursor;
  const uint64_t old = cursor.wrapped ? ram[cursor.at] : 0;
  ram[cursor.at] = x;
  cursor.advance();
  return old;
}

// Each word is read back two steps after it is written, which is as soon as is allowed.
inline uint64_t ram_at_distance_two(uint64_t x) {
  static hls_thread_local uint32_t ram[64];
  static hls_thread_local Cursor<2> cursor;
  const unsigned address = 61 * cursor.at;
  const uint32_t sum = (cursor.wrapped ? ram[address] : 0) * 5 + static_cast<uint32_t>(x);
  ram[address] = sum;
  cursor.advance();
  return sum;
}

inline uint64_t ram_of_structs(uint64_t x) {
  static hls_thread_local Point ram[40] = {};
  static hls_thread_local Cursor<40> cursor;
  Point old{};
  if (cursor.wrapped && (x & 1)) old = ram[cursor.at];
  if (!cursor.wrapped || (x & 2)) ram[cursor.at].y = x;
  if (!cursor.wrapped || (x & 4)) ram[cursor.at].x = old.x + (x >> 8);
  cursor.advance();
  return digest(old);
}

// Even steps write even words and odd steps odd ones, so a step may read any word of its own kind.
inline uint64_t ram_at_random(uint64_t x) {
  static hls_thread_local uint16_t ram[64];
  static hls_thread_local Cursor<64> cursor;
  const unsigned own = cursor.at & 1;
  uint16_t word = 0;
  if (!cursor.wrapped) {
    ram[cursor.at] = x;
  } else {
    if (x & 1) {
      word = ram[(x >> 8 & 62) | own];
    } else if (x & 2) {
      word = ~ram[(x >> 16 & 62) | own];
    }
    if (x & 4) ram[(x >> 24 & 62) | own] = word + (x >> 32);
  }
  cursor.advance();
  return word;
}

// A step reads, in one bank, the address that the step before wrote in the other.
inline uint64_t ram_banks(uint64_t x) {
  static hls_thread_local uint16_t banks[2][33];
  static hls_thread_local Cursor<66> cursor;
  const unsigned bank = cursor.at & 1, address = cursor.at >> 1;
  uint16_t old = 0;
  if (cursor.wrapped) old = banks[bank][address];
  banks[bank][address] = x;
  cursor.advance();
  return old;
}

inline uint64_t rams_in_a_row(uint64_t x) {
  static hls_thread_local uint8_t first[50], second[50][2];
  static hls_thread_local Cursor<50> cursor;
  const uint8_t a = cursor.wrapped ? first[cursor.at] : 1;
  const uint8_t b = cursor.wrapped ? second[cursor.at][a & 1] : 2;
  first[cursor.at] = x;
  second[cursor.at][0] = a;
  second[cursor.at][1] = a + b;
  cursor.advance();
  return a * 256 + b;
}

#endif
