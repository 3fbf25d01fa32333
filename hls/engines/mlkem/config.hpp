// The parameters of ML-KEM (FIPS 203), which round-3 Kyber shares.
#ifndef PYNQKEM_HLS_MLKEM_CONFIG_HPP
#define PYNQKEM_HLS_MLKEM_CONFIG_HPP

#include "kernels/rings.hpp"

namespace pqk {
namespace mlkem {

struct Tag;
using Ring = MlKemRing;
constexpr int kQ = Ring::kModulus;
using Field = Modular<kQ>;
using Coef = Field::Coef;

constexpr int kLargestRank = 4;
constexpr int kMostCompressedBits = 11;

// A design point. The streaming NTTs have a butterfly for each of their 14 stages, and the folded
// ones have one for each direction.
template <int KeccakCores, int Butterflies>
struct Config {
  static_assert((KeccakCores == 3 && Butterflies == 14) || (KeccakCores == 1 && Butterflies == 2),
                "there are 3 Keccak cores and 14 butterflies, or 1 and 2");
  static constexpr bool kSharesSponge = KeccakCores == 1;
  static constexpr int kLag = kSharesSponge ? 2 : 5;  // covers the pipeline's latency
};

// Coefficients side by side, the first lowest.
template <int Lanes>
using Group = ap_uint<Lanes * Field::kBits>;
template <int Lanes>
using GroupNumber = ap_uint<bits_for(256 / Lanes - 1)>;

constexpr int kQuadCoefs = 4;
constexpr int kPolynomialQuads = 256 / kQuadCoefs, kPolynomialPairs = 256 / 2;
using Quad = Group<kQuadCoefs>;

template <int Bits>
Coef coef_of(const ap_uint<Bits>& group, int lane) {
#pragma HLS inline
  return bits_at<Field::kBits>(group, Field::kBits * lane);
}

template <int Lanes>
Group<Lanes> group_of(const Coef (&coefs)[Lanes]) {
#pragma HLS inline
  Group<Lanes> group = 0;
  for (int i = 0; i < Lanes; i++) group |= Group<Lanes>(coefs[i]) << (Field::kBits * i);
  return group;
}

using Width = ap_uint<bits_for(kMostCompressedBits)>;
using Count = ap_uint<4>;  // of polynomials

// What the arithmetic does for one job. With neither of the first two flags it encrypts.
struct Command {
  Flag keygen;
  Flag decrypt;
  ap_uint<2> size;  // the rank less 2

  bool encrypts() const { return !keygen && !decrypt; }
  Count rank() const { return size + 2; }
  Width u_bits() const { return size[1] ? 11 : 10; }
  Width v_bits() const { return size[1] ? 5 : 4; }

  // Noise is numbered by its nonce. The first polynomials go through the NTT, and have eta1.
  Count transformed_noise() const { return keygen ? Count(rank() << 1) : rank(); }
  Count last_nonce() const { return (rank() << 1) - keygen; }
  bool has_eta_3(const Count& nonce) const { return size == 0 && nonce < transformed_noise(); }
};

// Where a task is in a job's polynomials, which it handles in 2^StepBits steps each.
template <int StepBits>
struct Cursor {
  Command command = {0, 0, 0};
  Count polynomial = 0;
  ap_uint<StepBits> step = 0;
  Flag busy = 0;

  // A job starts with a step that only reads its command.
  void start_job(hls::stream<Command>& commands) {
#pragma HLS inline
    command = commands.read();
    polynomial = 0;
    busy = 1;
  }
  bool ends_polynomial() const { return step == (1 << StepBits) - 1; }
  void advance(const Count& last_polynomial) {
#pragma HLS inline
    const bool ends = ends_polynomial();
    step++;
    if (!ends) return;
    busy = polynomial != last_polynomial;
    polynomial++;
  }
};

}  // namespace mlkem
}  // namespace pqk

#endif
