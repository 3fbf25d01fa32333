// Arithmetic modulo a prime Q = k 2^s + 1 with a small k, such as 12289 and 3329.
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

  // Barrett reduction of any x. Cutting x loses under 1/4 of the quotient and rounding the
  // reciprocal under 1/2, so the estimate is at most one short. Both factors fit one DSP.
  template <int Width>
  static Coef reduce(const ap_uint<Width>& x) {
#pragma HLS inline
    static_assert(Width <= 2 * kBits + 1, "x is at most the sum of two products");
    constexpr uint64_t kReciprocal = (uint64_t{1} << (2 * kBits + 2)) / Q;
    const auto scaled = bits_at<Width - kBits + 3>(x, kBits - 3) * ap_uint<kBits + 3>(kReciprocal);
    const auto quotient = bits_at<kBits + 1>(scaled, kBits + 5);
    return lift(Centred(Centred(x) - Coef(Q)) - low_bits_of_multiple(quotient));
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
  static constexpr int kShift = trailing_zeros(Q - 1);

  // x Q = x + (x k << s), so only the bits from s up need logic.
  static ap_uint<kBits + 1> low_bits_of_multiple(const ap_uint<kBits + 1>& x) {
#pragma HLS inline
    using Top = ap_uint<kBits + 1 - kShift>;
    const Top top = Top(x >> kShift) + Top(Top(x) * Top(Q >> kShift));
    return join(top, ap_uint<kShift>(x));
  }
};

}  // namespace pqk

#endif
