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

// Four coefficients side by side, the first lowest.
constexpr int kQuadCoefs = 4;
constexpr int kPolynomialQuads = 256 / kQuadCoefs;
using Quad = ap_uint<kQuadCoefs * Field::kBits>;
using QuadNumber = ap_uint<bits_for(kPolynomialQuads - 1)>;

inline Coef coef_of(const Quad& quad, int lane) {
#pragma HLS inline
  return bits_at<Field::kBits>(quad, Field::kBits * lane);
}

inline Quad quad_of(const Coef (&coefs)[kQuadCoefs]) {
#pragma HLS inline
  return join(join(coefs[3], coefs[2]), join(coefs[1], coefs[0]));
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
  bool starts_job(hls::stream<Command>& commands) {
#pragma HLS inline
    if (busy) return false;
    command = commands.read();
    polynomial = 0;
    busy = 1;
    return true;
  }
  void advance(const Count& last_polynomial) {
#pragma HLS inline
    step++;
    if (step != 0) return;
    busy = polynomial != last_polynomial;
    polynomial++;
  }
};

}  // namespace mlkem
}  // namespace pqk

#endif
