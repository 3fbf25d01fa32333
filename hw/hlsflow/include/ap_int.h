// ap_uint and ap_int: the part of Vitis HLS's interface that the open route supports. Results have
// the widths and signs that AMD's have. Division takes at most 64 bits.
#ifndef HLSFLOW_AP_INT_H
#define HLSFLOW_AP_INT_H

#include "detail/bits.h"
#include "detail/result_types.h"

template <int W, bool Signed>
struct ap_int_base {
  static constexpr int width = W;
  using Self = hlsflow::Integer<W, Signed>;
  using Word = typename hlsflow::Choose<Signed, long long, unsigned long long>::Type;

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
    HLSFLOW_CHECK_BITS(static_cast<int>(index), static_cast<int>(index), W);
    return (hlsflow::low_word<W>(bits >> static_cast<int>(index)) & 1) != 0;
  }
  template <class Index>
  constexpr hlsflow::BitRef<W, Signed> operator[](Index index) {
    return {*this, static_cast<int>(index)};
  }
  constexpr ap_uint<W> range(int high, int low) const {
    HLSFLOW_CHECK_BITS(high, low, W);
    return ap_uint<W>::from_bits(bits >> low & ~hlsflow::Bits<W>{} >> (W - 1 - high + low));
  }
  constexpr hlsflow::RangeRef<W, Signed> range(int high, int low) { return {*this, high, low}; }
  constexpr bool xor_reduce() const {
    static_assert(!Signed, "AMD's xor_reduce() counts the sign bit more than once; use ap_uint");
    bool parity = false;
    for (int i = 0; i < W; i++) parity = parity != (*this)[i];
    return parity;
  }

  constexpr bool operator!() const { return bits == hlsflow::Bits<W>{}; }
  constexpr Self operator~() const { return from_bits(~bits); }
  constexpr auto operator-() const { return ap_int_base<1, false>() - *this; }

  // A negative amount shifts the other way, so a signed one that varies costs two shifters.
  template <class Amount>
  constexpr Self operator<<(Amount amount) const {
    const auto places = static_cast<unsigned>(amount);
    return hlsflow::is_negative(amount) ? shifted_right(-places) : shifted_left(places);
  }
  template <class Amount>
  constexpr Self operator>>(Amount amount) const {
    const auto places = static_cast<unsigned>(amount);
    return hlsflow::is_negative(amount) ? shifted_left(-places) : shifted_right(places);
  }

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators.
#define HLSFLOW_ASSIGNMENT(op)                       \
  template <class T>                                 \
  constexpr ap_int_base& operator op## = (T other) { \
    bits = ap_int_base(*this op other).bits;         \
    return *this;                                    \
  }
  HLSFLOW_ASSIGNMENT(+)
  HLSFLOW_ASSIGNMENT(-)
  HLSFLOW_ASSIGNMENT(*)
  HLSFLOW_ASSIGNMENT(/)
  HLSFLOW_ASSIGNMENT(%)
  HLSFLOW_ASSIGNMENT(&)
  HLSFLOW_ASSIGNMENT(|)
  HLSFLOW_ASSIGNMENT(^)
  HLSFLOW_ASSIGNMENT(<<)
  HLSFLOW_ASSIGNMENT(>>)
#undef HLSFLOW_ASSIGNMENT
  // NOLINTEND(bugprone-macro-parentheses)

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

 private:
  constexpr Self shifted_left(unsigned places) const {
    return places < W ? from_bits(bits << static_cast<int>(places)) : Self();
  }
  constexpr Self shifted_right(unsigned places) const {
    const auto sign =
        hlsflow::resize<W, Signed, 1>(hlsflow::from_word<1>(Signed && (*this)[W - 1]));
    return from_bits(places < W ? (bits ^ sign) >> static_cast<int>(places) ^ sign : sign);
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

#include "detail/bit_refs.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators and type names.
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

// The lowering takes these only for constants, or for an unsigned value and a power of two.
#define HLSFLOW_DIVISION(op, Kind)                                                         \
  template <int W1, bool S1, int W2, bool S2>                                              \
  constexpr auto operator op(const ap_int_base<W1, S1>& a, const ap_int_base<W2, S2>& b) { \
    using Types = hlsflow::Common<W1, S1, W2, S2>;                                         \
    static_assert(Types::kWidth <= 64, "division takes at most 64 bits, with the sign");   \
    using Word = typename Types::Logic::Word;                                              \
    return typename Types::Kind(static_cast<Word>(a.to_uint64())                           \
                                    op static_cast<Word>(b.to_uint64()));                  \
  }                                                                                        \
  HLSFLOW_WITH_BUILT_IN(op)

HLSFLOW_DIVISION(/, Quotient)
HLSFLOW_DIVISION(%, Remainder)

namespace hlsflow {

template <int W1, bool S1, int W2, bool S2>
constexpr bool equal(const ap_int_base<W1, S1>& a, const ap_int_base<W2, S2>& b) {
  using Types = Common<W1, S1, W2, S2>;
  constexpr int kWidth = Types::kWidth - (Types::kComparesUnsigned ? 1 : 0);
  return resize<kWidth, S1, W1>(a.bits) == resize<kWidth, S2, W2>(b.bits);
}

// Flipping the sign bits makes the signed order the unsigned one.
template <int W1, bool S1, int W2, bool S2>
constexpr bool less(const ap_int_base<W1, S1>& a, const ap_int_base<W2, S2>& b) {
  using Types = Common<W1, S1, W2, S2>;
  constexpr int kWidth = Types::kWidth;
  constexpr auto kFlip = from_word<kWidth>((S1 || S2) && !Types::kComparesUnsigned) << (kWidth - 1);
  return (resize<kWidth, S1, W1>(a.bits) ^ kFlip) < (resize<kWidth, S2, W2>(b.bits) ^ kFlip);
}

}  // namespace hlsflow

#define HLSFLOW_COMPARISON(op, test)                                                       \
  template <int W1, bool S1, int W2, bool S2>                                              \
  constexpr bool operator op(const ap_int_base<W1, S1>& a, const ap_int_base<W2, S2>& b) { \
    return test;                                                                           \
  }                                                                                        \
  HLSFLOW_WITH_BUILT_IN(op)

HLSFLOW_COMPARISON(==, hlsflow::equal(a, b))
HLSFLOW_COMPARISON(!=, !hlsflow::equal(a, b))
HLSFLOW_COMPARISON(<, hlsflow::less(a, b))
HLSFLOW_COMPARISON(>, hlsflow::less(b, a))
HLSFLOW_COMPARISON(<=, !hlsflow::less(b, a))
HLSFLOW_COMPARISON(>=, !hlsflow::less(a, b))

#undef HLSFLOW_COMPARISON
#undef HLSFLOW_DIVISION
#undef HLSFLOW_ARITHMETIC
#undef HLSFLOW_WITH_BUILT_IN
// NOLINTEND(bugprone-macro-parentheses)

#endif
