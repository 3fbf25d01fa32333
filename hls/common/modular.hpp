// Arithmetic modulo a small odd Q, such as 12289 and 3329.
#ifndef PYNQKEM_HLS_MODULAR_HPP
#define PYNQKEM_HLS_MODULAR_HPP

#include "common/types.hpp"

namespace pqk {

constexpr int trailing_zeros(int x) { return x % 2 != 0 ? 0 : 1 + trailing_zeros(x / 2); }

// For tables, at compile time.
constexpr int power_mod(int base, int exponent, int q) {
  int result = 1;
  for (; exponent > 0; exponent /= 2, base = base * base % q) {
    if (exponent % 2 != 0) result = result * base % q;
  }
  return result;
}

// Arguments and results are in 0..Q-1 unless a comment says otherwise.
template <int Q>
struct Modular {
  static_assert(Q % 2 == 1 && Q < 1 << 15, "Q is odd, and a product fits 30 bits");
  static constexpr int kBits = bits_for(Q);
  using Coef = ap_uint<kBits>;
  using Product = ap_uint<2 * kBits>;
  using Centred = ap_int<kBits + 1>;

  // x is in -Q..Q-1. Adding a masked Q takes a carry chain and almost no LUTs.
  static Coef lift(const Centred& x) {
#pragma HLS inline
    return Coef(x) + Coef(x[kBits] ? Q : 0);
  }

  static Coef add(const Coef& a, const Coef& b) {
#pragma HLS inline
    return lift(a + Centred(b - Coef(Q)));
  }

  static Coef subtract(const Coef& a, const Coef& b) {
#pragma HLS inline
    return lift(a - b);
  }

  static Coef halve(const Coef& a) {
#pragma HLS inline
    return (a >> 1) + Coef(a[0] ? (Q + 1) / 2 : 0);
  }

  // Any x, with no multiplier. Two groups of its top bits are replaced by their residues, each a
  // LUT a bit, and then the top bits of that sum.
  template <int Width>
  static Coef reduce(const ap_uint<Width>& x) {
#pragma HLS inline
    static_assert(Width <= 2 * kBits + 1, "x is at most the sum of two products");
    constexpr int kLow = Width - smaller(2 * kLutInputs, Width - kBits);
    constexpr int kSumBits = bits_for((1 << kLow) + 2 * Q), kKept = kBits - 1;
    const ap_uint<kLow + 2 * kLutInputs> wide = x;
    const ap_uint<kSumBits> sum = ap_uint<kLow>(wide) + residue<kLow, kLutInputs, 0>(wide) +
                                  residue<kLow + kLutInputs, kLutInputs, 0>(wide);
    return lift(ap_uint<kKept>(sum) + residue<kKept, kSumBits - kKept, -Q>(sum));
  }

  // a and b may be any kBits-bit values.
  static Coef multiply(const Coef& a, const Coef& b) {
#pragma HLS inline
    return reduce(Product(a * b));
  }

  // a b + c. The three may be any kBits-bit values.
  static Coef multiply_add(const Coef& a, const Coef& b, const Coef& c) {
#pragma HLS inline
    return reduce(Product(a * b + c));
  }

  // a b + c d. The four may be any kBits-bit values.
  static Coef dot(const Coef& a, const Coef& b, const Coef& c, const Coef& d) {
#pragma HLS inline
    return reduce(ap_uint<2 * kBits + 1>(a * b + c * d));
  }

 private:
  static constexpr int kLutInputs = 6;

  template <int Low, int Bits, int Offset>
  struct Residues {
    int16_t of[1 << Bits] = {};
    constexpr Residues() {
      for (int i = 0; i < 1 << Bits; i++) of[i] = (int64_t{i} << Low) % Q + Offset;
    }
  };

  // Offset plus the residue of what Bits bits of x, from bit Low up, are worth. The table is
  // logic, not a memory, so its time does not depend on x.
  template <int Low, int Bits, int Offset, int Width>
  static Centred residue(const ap_uint<Width>& x) {
#pragma HLS inline
    static constexpr Residues<Low, Bits, Offset> kResidues;
#pragma HLS array_partition variable = kResidues.of complete
    return kResidues.of[bits_at<Bits>(x, Low).to_uint()];
  }
};

}  // namespace pqk

#endif
