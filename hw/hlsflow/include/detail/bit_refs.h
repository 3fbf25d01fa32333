// What range() and [] give for a variable. Part of ap_int.h.
#ifndef HLSFLOW_DETAIL_BIT_REFS_H
#define HLSFLOW_DETAIL_BIT_REFS_H

#include "bits.h"
#include "result_types.h"

namespace hlsflow {

// Reads as the bits that it named when it was made, and can be assigned to.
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
    const Bits<W> ones = ~Bits<W>{} >> (W - 1 - high + low);
    this->bits = ap_uint<W>(value).bits & ones;
    whole.bits = (whole.bits & ~(ones << low)) | this->bits << low;
    return *this;
  }
  // NOLINTNEXTLINE(cert-oop54-cpp): the bits are read before they are written.
  constexpr RangeRef& operator=(const RangeRef& other) { return *this = ap_uint<W>(other); }

  // The base's compound assignments would change only the copy.
#define HLSFLOW_DELETE(op) \
  template <class T>       \
  void operator op(T) = delete;
  HLSFLOW_DELETE(+=)
  HLSFLOW_DELETE(-=)
  HLSFLOW_DELETE(*=)
  HLSFLOW_DELETE(/=)
  HLSFLOW_DELETE(%=)
  HLSFLOW_DELETE(&=)
  HLSFLOW_DELETE(|=)
  HLSFLOW_DELETE(^=)
  HLSFLOW_DELETE(<<=)
  HLSFLOW_DELETE(>>=)
#undef HLSFLOW_DELETE
  void operator++() = delete;
  void operator--() = delete;
};

// Reads as a bool, and can be assigned to.
template <int W, bool Signed>
struct BitRef {
  ap_int_base<W, Signed>& whole;
  int index;

  constexpr BitRef(ap_int_base<W, Signed>& of, int bit) : whole(of), index(bit) {}
  constexpr BitRef(const BitRef&) = default;

  constexpr operator bool() const {
    return static_cast<const ap_int_base<W, Signed>&>(whole)[index];
  }
  constexpr bool operator~() const { return !*this; }

  template <class T>
  constexpr BitRef& operator=(T value) {
    whole.range(index, index) = !!value;
    return *this;
  }
  // NOLINTNEXTLINE(cert-oop54-cpp): the bit is read before it is written.
  constexpr BitRef& operator=(const BitRef& other) { return *this = !!other; }
};

}  // namespace hlsflow

#endif
