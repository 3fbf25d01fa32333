// ap_uint and ap_int: the part of Vitis HLS's interface that the open route supports. Results have
// the widths and signs that AMD's have. There is no division, and a shift amount is never negative.
#ifndef HLSFLOW_AP_INT_H
#define HLSFLOW_AP_INT_H

#include "detail/bits.h"

template <int W, bool Signed>
struct ap_int_base;
template <int W>
struct ap_uint;
template <int W>
struct ap_int;

namespace hlsflow {

template <bool Condition, class Then, class Else>
struct Choose {
  using Type = Then;
};
template <class Then, class Else>
struct Choose<false, Then, Else> {
  using Type = Else;
};

template <int W, bool Signed>
using Integer = typename Choose<Signed, ap_int<W>, ap_uint<W>>::Type;

// The ap type that a built-in integer or an enumerator counts as. Other types have none.
template <class T, bool IsEnum = __is_enum(T)>
struct BuiltInOf {};
template <class T>
struct BuiltInOf<T, true> : BuiltInOf<decltype(+T())> {};
template <>
struct BuiltInOf<bool> {
  using Type = ap_uint<1>;
};
#define HLSFLOW_BUILT_IN(T)                                      \
  template <>                                                    \
  struct BuiltInOf<T> {                                          \
    using Type = Integer<8 * sizeof(T), static_cast<T>(-1) < 1>; \
  };
HLSFLOW_BUILT_IN(char)
HLSFLOW_BUILT_IN(signed char)
HLSFLOW_BUILT_IN(unsigned char)
HLSFLOW_BUILT_IN(short)
HLSFLOW_BUILT_IN(unsigned short)
HLSFLOW_BUILT_IN(int)
HLSFLOW_BUILT_IN(unsigned)
HLSFLOW_BUILT_IN(long)
HLSFLOW_BUILT_IN(unsigned long)
HLSFLOW_BUILT_IN(long long)
HLSFLOW_BUILT_IN(unsigned long long)
#undef HLSFLOW_BUILT_IN
template <class T>
using BuiltIn = typename BuiltInOf<T>::Type;

// The narrowest type that holds every value of two others.
template <int W1, bool S1, int W2, bool S2>
struct Common {
  static constexpr int kFirst = W1 + (S2 && !S1 ? 1 : 0);
  static constexpr int kSecond = W2 + (S1 && !S2 ? 1 : 0);
  static constexpr int kWidth = kFirst > kSecond ? kFirst : kSecond;
  using Logic = Integer<kWidth, S1 || S2>;
  using Sum = Integer<kWidth + 1, S1 || S2>;
  using Difference = Integer<kWidth + 1, true>;
  using Product = Integer<W1 + W2, S1 || S2>;
};

template <int W, bool Signed>
struct RangeRef;
template <int W, bool Signed>
struct BitRef;

}  // namespace hlsflow

template <int W, bool Signed>
struct ap_int_base {
  static constexpr int width = W;
  using Self = hlsflow::Integer<W, Signed>;
  using Word = typename hlsflow::Choose<Signed, int64_t, uint64_t>::Type;

  hlsflow::Bits<W> bits{};
#ifdef HLSFLOW_LOWERING
  // Clang stores 14 bits as an i16. This puts the true width into the LLVM type.
  char width_tag[0][W] = {};
#endif

  constexpr ap_int_base() = default;
  template <int W2, bool S2>
  constexpr ap_int_base(const ap_int_base<W2, S2>& other)
      : bits(hlsflow::resize<W, S2, W2>(other.bits)) {}
  template <class T, class Ap = hlsflow::BuiltIn<T>>
  constexpr ap_int_base(T value)
      : bits(hlsflow::resize<W, Ap::kSigned, 64>(
            hlsflow::from_word<64>(static_cast<uint64_t>(value)))) {}

  static constexpr bool kSigned = Signed;
  static constexpr Self from_bits(const hlsflow::Bits<W>& value) {
    Self result;
    result.bits = value;
    return result;
  }

  constexpr uint64_t to_uint64() const {
    return hlsflow::low_word<64>(hlsflow::resize<64, Signed, W>(bits));
  }
  constexpr int64_t to_int64() const { return static_cast<int64_t>(to_uint64()); }
  constexpr unsigned to_uint() const { return static_cast<unsigned>(to_uint64()); }
  constexpr int to_int() const { return static_cast<int>(to_uint64()); }
  // As in AMD's header this keeps the low 64 bits, so test a wider value with != 0.
  constexpr operator Word() const { return static_cast<Word>(to_uint64()); }

  template <class Index>
  constexpr bool operator[](Index index) const {
    return (hlsflow::low_word<W>(bits >> static_cast<int>(index)) & 1) != 0;
  }
  template <class Index>
  constexpr hlsflow::BitRef<W, Signed> operator[](Index index) {
    return {*this, static_cast<int>(index)};
  }
  constexpr ap_uint<W> range(int high, int low) const {
    return ap_uint<W>::from_bits(bits >> low & ~hlsflow::Bits<W>{} >> (W - 1 - high + low));
  }
  constexpr hlsflow::RangeRef<W, Signed> range(int high, int low) { return {*this, high, low}; }
  constexpr bool xor_reduce() const {
    bool parity = false;
    for (int i = 0; i < W; i++) parity = parity != (*this)[i];
    return parity;
  }

  constexpr bool operator!() const { return bits == hlsflow::Bits<W>{}; }
  constexpr Self operator~() const { return from_bits(~bits); }
  constexpr ap_int<W + 1> operator-() const { return Self() - *this; }

  template <class Amount>
  constexpr Self operator<<(Amount amount) const {
    const auto places = static_cast<unsigned>(amount);
    return places < W ? from_bits(bits << static_cast<int>(places)) : Self();
  }
  template <class Amount>
  constexpr Self operator>>(Amount amount) const {
    const auto places = static_cast<unsigned>(amount);
    const auto sign =
        hlsflow::resize<W, Signed, 1>(hlsflow::from_word<1>(Signed && (*this)[W - 1]));
    return from_bits(places < W ? (bits ^ sign) >> static_cast<int>(places) ^ sign : sign);
  }

#define HLSFLOW_ASSIGNMENT(op)                              \
  template <class T>                                        \
  constexpr ap_int_base& operator op## = (const T& other) { \
    bits = ap_int_base(*this op other).bits;                \
    return *this;                                           \
  }
  HLSFLOW_ASSIGNMENT(+)
  HLSFLOW_ASSIGNMENT(-)
  HLSFLOW_ASSIGNMENT(*)
  HLSFLOW_ASSIGNMENT(&)
  HLSFLOW_ASSIGNMENT(|)
  HLSFLOW_ASSIGNMENT(^)
  HLSFLOW_ASSIGNMENT(<<)
  HLSFLOW_ASSIGNMENT(>>)
#undef HLSFLOW_ASSIGNMENT

  constexpr ap_int_base& operator++() { return *this += true; }
  constexpr ap_int_base& operator--() { return *this -= true; }
  constexpr Self operator++(int) {
    const Self before = *this;
    ++*this;
    return before;
  }
  constexpr Self operator--(int) {
    const Self before = *this;
    --*this;
    return before;
  }
};

template <int W>
struct ap_uint : ap_int_base<W, false> {
  using ap_int_base<W, false>::ap_int_base;
  constexpr ap_uint() = default;
  constexpr ap_uint(const ap_int_base<W, false>& other) : ap_int_base<W, false>(other) {}
};

template <int W>
struct ap_int : ap_int_base<W, true> {
  using ap_int_base<W, true>::ap_int_base;
  constexpr ap_int() = default;
  constexpr ap_int(const ap_int_base<W, true>& other) : ap_int_base<W, true>(other) {}
};

namespace hlsflow {

// Reads as the bits that it names, and can be assigned to.
template <int W, bool Signed>
struct RangeRef : ap_int_base<W, false> {
  ap_int_base<W, Signed>& whole;
  int high, low;

  constexpr RangeRef(ap_int_base<W, Signed>& of, int high_bit, int low_bit)
      : ap_int_base<W, false>(
            static_cast<const ap_int_base<W, Signed>&>(of).range(high_bit, low_bit)),
        whole(of),
        high(high_bit),
        low(low_bit) {}
  constexpr RangeRef(const RangeRef&) = default;

  template <class T>
  constexpr RangeRef& operator=(T value) {
    const Bits<W> mask = ~Bits<W>{} >> (W - 1 - high + low) << low;
    whole.bits = (whole.bits & ~mask) | (ap_uint<W>(value).bits << low & mask);
    return *this;
  }
  constexpr RangeRef& operator=(const RangeRef& other) { return *this = ap_uint<W>(other); }
};

template <int W, bool Signed>
struct BitRef : ap_int_base<1, false> {
  ap_int_base<W, Signed>& whole;
  int index;

  constexpr BitRef(ap_int_base<W, Signed>& of, int bit)
      : ap_int_base<1, false>(static_cast<const ap_int_base<W, Signed>&>(of)[bit]),
        whole(of),
        index(bit) {}
  constexpr BitRef(const BitRef&) = default;

  template <class T>
  constexpr BitRef& operator=(T value) {
    whole.range(index, index) = !!value;
    return *this;
  }
  constexpr BitRef& operator=(const BitRef& other) { return *this = !!other; }
};

}  // namespace hlsflow

#define HLSFLOW_WITH_BUILT_IN(op)                                   \
  template <int W, bool S, class T, class Ap = hlsflow::BuiltIn<T>> \
  constexpr auto operator op(const ap_int_base<W, S>& a, T b) {     \
    return a op Ap(b);                                              \
  }                                                                 \
  template <int W, bool S, class T, class Ap = hlsflow::BuiltIn<T>> \
  constexpr auto operator op(T a, const ap_int_base<W, S>& b) {     \
    return Ap(a) op b;                                              \
  }

#define HLSFLOW_ARITHMETIC(op, Kind)                                                       \
  template <int W1, bool S1, int W2, bool S2>                                              \
  constexpr auto operator op(const ap_int_base<W1, S1>& a, const ap_int_base<W2, S2>& b) { \
    using Result = typename hlsflow::Common<W1, S1, W2, S2>::Kind;                         \
    return Result::from_bits(hlsflow::resize<Result::width, S1, W1>(a.bits)                \
                                 op hlsflow::resize<Result::width, S2, W2>(b.bits));       \
  }                                                                                        \
  HLSFLOW_WITH_BUILT_IN(op)

HLSFLOW_ARITHMETIC(+, Sum)
HLSFLOW_ARITHMETIC(-, Difference)
HLSFLOW_ARITHMETIC(*, Product)
HLSFLOW_ARITHMETIC(&, Logic)
HLSFLOW_ARITHMETIC(|, Logic)
HLSFLOW_ARITHMETIC(^, Logic)

// Flipping the sign bits makes the signed order the unsigned one.
#define HLSFLOW_COMPARISON(op, test)                                                       \
  template <int W1, bool S1, int W2, bool S2>                                              \
  constexpr bool operator op(const ap_int_base<W1, S1>& a, const ap_int_base<W2, S2>& b) { \
    constexpr int kWidth = hlsflow::Common<W1, S1, W2, S2>::kWidth;                        \
    constexpr auto kFlip = hlsflow::from_word<kWidth>(S1 || S2) << (kWidth - 1);           \
    const hlsflow::Bits<kWidth> x = hlsflow::resize<kWidth, S1, W1>(a.bits) ^ kFlip;       \
    const hlsflow::Bits<kWidth> y = hlsflow::resize<kWidth, S2, W2>(b.bits) ^ kFlip;       \
    return test;                                                                           \
  }                                                                                        \
  HLSFLOW_WITH_BUILT_IN(op)

HLSFLOW_COMPARISON(==, x == y)
HLSFLOW_COMPARISON(!=, !(x == y))
HLSFLOW_COMPARISON(<, x < y)
HLSFLOW_COMPARISON(>, y < x)
HLSFLOW_COMPARISON(<=, !(y < x))
HLSFLOW_COMPARISON(>=, !(x < y))

#undef HLSFLOW_COMPARISON
#undef HLSFLOW_ARITHMETIC
#undef HLSFLOW_WITH_BUILT_IN

#endif
