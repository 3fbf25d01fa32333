// Bits<W>: a W-bit unsigned integer that wraps. It is clang's _BitInt when lowering to Verilog,
// and an array of limbs for any other compiler.
#ifndef HLSFLOW_DETAIL_BITS_H
#define HLSFLOW_DETAIL_BITS_H

#include <stdint.h>

namespace hlsflow {

#ifdef HLSFLOW_LOWERING

template <int W>
using Bits = unsigned _BitInt(W);

// The lowering refuses constant bit numbers that the value does not have.
extern "C" void hlsflow_check_bits(int high, int low, int width);
#define HLSFLOW_CHECK_BITS(high, low, width) \
  (__builtin_is_constant_evaluated() ? void() : hlsflow::hlsflow_check_bits(high, low, width))

template <int W>
constexpr Bits<W> from_word(uint64_t word) {
  return static_cast<Bits<W>>(word);
}

template <int W>
constexpr uint64_t low_word(Bits<W> x) {
  return static_cast<uint64_t>(x);
}

template <int To, bool Signed, int From>
constexpr Bits<To> resize(Bits<From> x) {
  // A signed _BitInt needs two bits.
  using Negative = _BitInt(From > 1 ? From : 2);
  if (!Signed) return static_cast<Bits<To>>(x);
  if (From == 1) return -static_cast<Bits<To>>(x);
  return static_cast<Bits<To>>(static_cast<Negative>(x));
}

#else

#define HLSFLOW_CHECK_BITS(high, low, width) void()

template <int W>
struct Bits {
  static constexpr int kLimbs = (W + 63) / 64;
  static constexpr uint64_t kTopMask = ~uint64_t{0} >> (64 * kLimbs - W);

  uint64_t limb[kLimbs];

  constexpr Bits wrapped() const {
    Bits r = *this;
    r.limb[kLimbs - 1] &= kTopMask;
    return r;
  }
  // Limbs outside the number read as 0.
  constexpr uint64_t at(int i) const { return i >= 0 && i < kLimbs ? limb[i] : 0; }

  friend constexpr Bits operator~(Bits a) {
    for (int i = 0; i < kLimbs; i++) a.limb[i] = ~a.limb[i];
    return a.wrapped();
  }
  friend constexpr Bits operator&(Bits a, const Bits& b) {
    for (int i = 0; i < kLimbs; i++) a.limb[i] &= b.limb[i];
    return a;
  }
  friend constexpr Bits operator|(Bits a, const Bits& b) {
    for (int i = 0; i < kLimbs; i++) a.limb[i] |= b.limb[i];
    return a;
  }
  friend constexpr Bits operator^(Bits a, const Bits& b) {
    for (int i = 0; i < kLimbs; i++) a.limb[i] ^= b.limb[i];
    return a;
  }
  friend constexpr Bits operator+(Bits a, const Bits& b) {
    uint64_t carry = 0;
    for (int i = 0; i < kLimbs; i++) {
      const uint64_t partial = a.limb[i] + carry;
      a.limb[i] = partial + b.limb[i];
      carry = partial < carry || a.limb[i] < partial ? 1 : 0;
    }
    return a.wrapped();
  }
  friend constexpr Bits operator-(const Bits& a, const Bits& b) { return ~(~a + b); }
  friend constexpr Bits operator*(const Bits& a, const Bits& b) {
    if (kLimbs == 1) return Bits{{a.limb[0] * b.limb[0]}}.wrapped();
    Bits sum{};
    for (int i = 0; i < W; i += 32) {
      for (int j = 0; i + j < W; j += 32) {
        const uint64_t x = static_cast<uint32_t>(a.limb[i / 64] >> (i % 64));
        const uint64_t y = static_cast<uint32_t>(b.limb[j / 64] >> (j % 64));
        sum = sum + (Bits{{x * y}} << (i + j));
      }
    }
    return sum;
  }
  // Shifts take 0..W-1 places.
  friend constexpr Bits operator<<(const Bits& a, int places) {
    const int whole = places / 64, part = places % 64;
    Bits r{};
    for (int i = 0; i < kLimbs; i++) {
      r.limb[i] = a.at(i - whole) << part | a.at(i - whole - 1) >> 1 >> (63 - part);
    }
    return r.wrapped();
  }
  friend constexpr Bits operator>>(const Bits& a, int places) {
    const int whole = places / 64, part = places % 64;
    Bits r{};
    for (int i = 0; i < kLimbs; i++) {
      r.limb[i] = a.at(i + whole) >> part | a.at(i + whole + 1) << 1 << (63 - part);
    }
    return r;
  }
  friend constexpr bool operator<(const Bits& a, const Bits& b) {
    for (int i = kLimbs - 1; i > 0; i--) {
      if (a.limb[i] != b.limb[i]) return a.limb[i] < b.limb[i];
    }
    return a.limb[0] < b.limb[0];
  }
  friend constexpr bool operator==(const Bits& a, const Bits& b) { return !(a < b) && !(b < a); }
};

template <int W>
constexpr Bits<W> from_word(uint64_t word) {
  return Bits<W>{{word}}.wrapped();
}

template <int W>
constexpr uint64_t low_word(const Bits<W>& x) {
  return x.limb[0];
}

template <int To, bool Signed, int From>
constexpr Bits<To> resize(const Bits<From>& x) {
  Bits<To> r{};
  for (int i = 0; i < Bits<To>::kLimbs; i++) r.limb[i] = x.at(i);
  if (Signed && To > From && low_word<From>(x >> (From - 1)) != 0) r = r | ~Bits<To>{} << From;
  return r.wrapped();
}

#endif

}  // namespace hlsflow

#endif
