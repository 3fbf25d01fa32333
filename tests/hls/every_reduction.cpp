// Checks Modular<Q>::reduce on every input that it accepts.
#include <cstdio>

#include "common/modular.hpp"

namespace {

template <int Q>
bool reduces_everything() {
  using Field = pqk::Modular<Q>;
  constexpr uint32_t kInputs = uint32_t{2} << (2 * Field::kBits);
  for (uint32_t x = 0; x < kInputs; x++) {
    if (Field::reduce(ap_uint<2 * Field::kBits + 1>(x)).to_uint() != x % Q) {
      std::printf("%d: wrong for %u\n", Q, x);
      return false;
    }
  }
  std::printf("%d: %u right\n", Q, kInputs);
  return true;
}

}  // namespace

int main() { return reduces_everything<12289>() && reduces_everything<3329>() ? 0 : 1; }
