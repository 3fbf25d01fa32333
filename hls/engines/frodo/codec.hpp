// FrodoKEM's Pack and Unpack, and its Encode and Decode.
#ifndef PYNQKEM_HLS_FRODO_CODEC_HPP
#define PYNQKEM_HLS_FRODO_CODEC_HPP

#include "engines/frodo/config.hpp"

namespace pqk {
namespace frodo {

// Pack puts the highest bit of each entry first, and fills each byte from the top. That is ordinary
// little-endian packing with each entry, and then each byte, reversed.
template <int Field, int Width>
ap_uint<Width> reverse_fields(const ap_uint<Width>& x) {
#pragma HLS inline
  ap_uint<Width> reversed = 0;
  for (int bit = 0; bit < Width; bit++) {
    reversed |= ap_uint<Width>(x[bit]) << (bit - bit % Field + Field - 1 - bit % Field);
  }
  return reversed;
}

// At 16 bits, both reversals together only swap bytes.
inline Word swap_entry_bytes(const Word& word) {
#pragma HLS inline
  const Word low_bytes = uint64_t{0x00FF00FF00FF00FF};
  return (word & low_bytes) << 8 | (word >> 8 & low_bytes);
}

class MatrixUnpacker {
  Unpacker<64, 60> narrow_;

 public:
  Quad read(Words& packed, const Size& size) {
#pragma HLS inline
    Word word = 0;
    if (!has_15_bits(size) || narrow_.needs_item()) word = packed.read();
    if (!has_15_bits(size)) return swap_entry_bytes(word);
    const ap_uint<60> fields = reverse_fields<15>(narrow_.next(reverse_fields<8>(word)));
    Entry entries[kQuad];
    for (int i = 0; i < kQuad; i++) entries[i] = bits_at<15>(fields, 15 * i);
    return quad_of(entries);
  }
};

class MatrixPacker {
  Packer<60, 64> narrow_;

 public:
  // Returns whether `word` is complete.
  bool add(const Quad& quad, const Size& size, Word& word) {
#pragma HLS inline
    word = swap_entry_bytes(quad);
    if (!has_15_bits(size)) return true;
    ap_uint<60> fields = 0;
    for (int i = 0; i < kQuad; i++) fields |= ap_uint<60>(bits_at<15>(quad, 16 * i)) << (15 * i);
    const bool complete = narrow_.completes_item();
    word = reverse_fields<8>(narrow_.add(reverse_fields<15>(fields)));
    return complete;
  }
};

// The message's bits for a quad of C: four digits of four bits, of which the low B count.
struct Digits {
  ap_uint<16> bits;
  Size size;
};

// D - B.
inline bool digit_is_at_12(const Size& size) { return size == PQK_FRODO_1344; }

inline Entry encode(const Digits& digits, int lane) {
#pragma HLS inline
  const Entry digit = bits_at<4>(digits.bits, 4 * lane);
  return digit_is_at_12(digits.size) ? digit << 12 : digit << 13;
}

inline ap_uint<4> decode(const Entry& x, const Size& size) {
#pragma HLS inline
  const ap_uint<5> doubled = digit_is_at_12(size) ? x >> 11 : x >> 12;
  return (doubled + 1) >> 1;
}

// The message is short and the matrix slow, so these two go a bit a step, which takes no logic.

// @kernel Packing
template <class Config>
void spread_message(hls::stream<Size>& sizes, hls::stream<Flag>& bits, hls::stream<Digits>& out) {
#pragma HLS pipeline II = 1 style = flp
  static hls_thread_local Digits digits = {0, 0};
#pragma HLS reset variable = digits
  static hls_thread_local ap_uint<8> place = 0;

  if (place == 0) digits.size = sizes.read();
  Flag bit = 0;
  if (ap_uint<2>(place) < message_bits(digits.size)) bit = bits.read();
  digits.bits = join(bit, digits.bits) >> 1;
  if (ap_uint<4>(place) == 15) out.write(digits);
  place++;
}

// @kernel Packing
template <class Config>
void gather_message(hls::stream<Digits>& in, hls::stream<Flag>& bits) {
#pragma HLS pipeline II = 1 style = flp
  static hls_thread_local Digits digits = {0, 0};
#pragma HLS reset variable = digits
  static hls_thread_local ap_uint<4> place = 0;

  if (place == 0) digits = in.read();
  if (ap_uint<2>(place) < message_bits(digits.size)) bits.write(Flag(digits.bits));
  digits.bits >>= 1;
  place++;
}

}  // namespace frodo
}  // namespace pqk

#endif
