// The widths and signs of the operands and results of ap_int.h.
#ifndef HLSFLOW_DETAIL_RESULT_TYPES_H
#define HLSFLOW_DETAIL_RESULT_TYPES_H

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
struct BuiltInOf<T, true> : BuiltInOf<decltype(+static_cast<T>(0))> {};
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
  // As in C, an unsigned operand of 32 bits or more makes a no wider signed one unsigned.
  static constexpr bool kComparesUnsigned =
      S1 != S2 && (S1 ? W2 >= 32 && W2 >= W1 : W1 >= 32 && W1 >= W2);
  using Logic = Integer<kWidth, S1 || S2>;
  using Sum = Integer<kWidth + 1, S1 || S2>;
  using Difference = Integer<kWidth + 1, true>;
  using Product = Integer<W1 + W2, S1 || S2>;
  using Quotient = Integer<W1 + (S2 ? 1 : 0), S1 || S2>;
  using Remainder = Integer<(W1 < kSecond ? W1 : kSecond), S1>;
};

template <int W, bool Signed>
struct RangeRef;
template <int W, bool Signed>
struct BitRef;
template <int W, bool Signed>
struct BuiltInOf<BitRef<W, Signed>, false> : BuiltInOf<bool> {};

template <int W, bool Signed>
constexpr bool is_negative(const ap_int_base<W, Signed>& value) {
  return Signed && value[W - 1];
}
template <class T, class Ap = BuiltIn<T>>
constexpr bool is_negative(T value) {
  return Ap::kSigned && static_cast<long long>(value) < 0;
}

}  // namespace hlsflow

#endif
