// The products of a matrix and a vector in the NTT domain, and the rounding of the results.
#ifndef PYNQKEM_HLS_MLKEM_ARITHMETIC_HPP
#define PYNQKEM_HLS_MLKEM_ARITHMETIC_HPP

#include "engines/mlkem/operands.hpp"
#include "kernels/base_multiply.hpp"

namespace pqk {
namespace mlkem {

// Sums that are not reduced, so that a single adder lies between a RAM's read and its write.
template <int Lanes>
struct Sums {
  ap_uint<bits_for((kLargestRank + 1) * (kQ - 1))> lane[Lanes];

  // Adds group number `number` of a b + c.
  void add(const Group<Lanes>& a, const Group<Lanes>& b, const GroupNumber<Lanes>& number,
           const Group<Lanes>& c) {
#pragma HLS inline
    Coef f[Lanes], g[Lanes], product[Lanes];
    for (int i = 0; i < Lanes; i++) {
      f[i] = coef_of(a, i);
      g[i] = coef_of(b, i);
    }
    base_multiply(f, g, number, product);
    for (int i = 0; i < Lanes; i++) lane[i] += product[i] + coef_of(c, i);
  }

  Group<Lanes> reduced() const {
#pragma HLS inline
    Coef coefs[Lanes];
    for (int i = 0; i < Lanes; i++) coefs[i] = Field::reduce(lane[i]);
    return group_of(coefs);
  }
};

// Multiplies rows by a vector, a group of coefficients a step. The vector is the first polynomials
// of `transformed`, and is kept as the first row goes by. `key` may hold values of q or more.
//
//             vector   rows
//   keygen    s        none (s itself is written); each row of A, plus the next e
//   encrypt   y        each row of A's transpose; then t, from `key`
//   decrypt   u        s, from `key`
// @kernel Multipliers
template <int Lanes, class Tag, class Item = Group<Lanes>>
void multiply_rows(hls::stream<Command>& commands, hls::stream<Item>& transformed,
                   hls::stream<Item>& a, hls::stream<Item>& key, hls::stream<Item>& key_parts,
                   hls::stream<Item>& to_invert) {
#pragma HLS pipeline II = 1 style = flp
  static hls_thread_local Item vector[kLargestRank * 256 / Lanes];
  static hls_thread_local Sums<Lanes> sums[256 / Lanes];
#pragma HLS reset variable = vector off
#pragma HLS reset variable = sums off
#pragma HLS dependence variable = vector type = inter direction = RAW distance = 64 dependent = true
#pragma HLS dependence variable = sums type = inter direction = RAW distance = 64 dependent = true
  static hls_thread_local Cursor<GroupNumber<Lanes>::width> at;  // in a row
#pragma HLS reset variable = at
  static hls_thread_local Count row = 0;

  if (!at.busy) return at.start_job(commands);
  const Command& command = at.command;
  const bool last_row = command.decrypt || row == command.rank();
  const bool copies = command.keygen && row == 0;
  const bool first_column = at.polynomial == 0, last_column = at.polynomial + 1 == command.rank();

  Item fresh = 0, factor = 0;
  if (row == 0 || (command.keygen && first_column)) fresh = transformed.read();
  if (!copies) factor = last_row && !command.keygen ? key.read() : a.read();

  const unsigned place = join(ap_uint<2>(at.polynomial), at.step).to_uint();
  Item element = fresh;
  if (row == 0) {
    vector[place] = fresh;
  } else {
    element = vector[place];
  }
  Sums<Lanes> sum;
  for (int i = 0; i < Lanes; i++) sum.lane[i] = 0;
  if (!first_column && !copies) sum = sums[at.step.to_uint()];

  sum.add(factor, element, at.step, command.keygen ? fresh : Item(0));
  sums[at.step.to_uint()] = sum;
  const Item total = sum.reduced();
  if (command.keygen && (copies || last_column)) key_parts.write(total);
  if (!command.keygen && last_column) to_invert.write(total);

  at.advance(command.rank() - 1);
  if (!at.busy) {
    at.polynomial = 0;
    at.busy = !last_row;
    row = last_row ? 0 : row.to_int() + 1;
  }
}

using RoundedPair = SizedItem<2 * Field::kBits>;

//   keygen    s and t as they are
//   encrypt   Compress(product + e1) for u, then Compress(product + e2 + Decompress(m)) for v
//   decrypt   Compress(v - product) for m
// @kernel Encoding, rounding
template <int Lanes, class Product, class Tag>
void round_results(hls::stream<Command>& commands, hls::stream<Group<Lanes>>& key_parts,
                   hls::stream<Product>& products, hls::stream<Group<Lanes>>& addends,
                   hls::stream<ap_uint<2>>& message, hls::stream<RoundedPair>& out) {
#pragma HLS pipeline II = 1 style = flp
  static hls_thread_local Cursor<Ring::kLogSize - 1> at;
#pragma HLS reset variable = at
  static hls_thread_local PairReader key_splitter, addend_splitter;
#pragma HLS reset variable = key_splitter
#pragma HLS reset variable = addend_splitter

  if (!at.busy) return at.start_job(commands);
  const Command& command = at.command;
  if (command.keygen) {
    const Pair<Ring> pair = key_splitter.read(key_parts);
    out.write({join(pair.coef[1], pair.coef[0]), int{Field::kBits}});
    at.advance(command.last_nonce());
    return;
  }

  const bool is_v = !command.decrypt && at.polynomial == command.rank();
  const Pair<Ring> product = PairReader::read(products), addend = addend_splitter.read(addends);
  ap_uint<2> message_bits = 0;
  if (is_v) message_bits = message.read();
  const Width bits = command.decrypt ? Width(1) : (is_v ? command.v_bits() : command.u_bits());
  decltype(RoundedPair::bits) rounded[2];
  for (int i = 0; i < 2; i++) {
    const Coef base = Field::add(addend.coef[i], message_bits[i] ? (kQ + 1) / 2 : 0);
    const Coef x = command.decrypt ? Field::subtract(base, product.coef[i])
                                   : Field::add(base, product.coef[i]);
    rounded[i] = compress<kQ, kMostCompressedBits>(x, bits);
  }
  out.write({rounded[1] << bits | rounded[0], bits});
  at.advance(command.decrypt ? Count(0) : command.rank());
}

}  // namespace mlkem
}  // namespace pqk

#endif
