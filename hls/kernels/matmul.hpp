// A multiply-accumulate array that holds an 8 x n matrix S, and multiplies it by a matrix M that
// streams by row by row, modulo 2^16. The same multipliers give M S^T and S M.
//
// It is made of tiles of 8 x 4 multipliers. A wide M feeds every tile in each step. A narrow one,
// like S itself and the results, comes four entries (a quad) at a time.
#ifndef PYNQKEM_HLS_MATMUL_HPP
#define PYNQKEM_HLS_MATMUL_HPP

#include "kernels/matrix.hpp"

namespace pqk {

constexpr int kSecretRows = 8;
constexpr int kQuad = 4;
using Entry = ap_uint<16>;
using Quad = Vector<kQuad>;
using QuadCount = ap_uint<9>;

// S M lands in accumulators that are 8 rows by kAccumulatorQuads quads: room for the largest M, and
// beside it, from kSpareQuad, for one that has 8 columns.
constexpr int kSpareQuad = kLargestMatrix / kQuad;
constexpr int kAccumulatorQuads = kSpareQuad + 4;

enum MatmulOperation : uint8_t {
  kLoad,          // reads S
  kTimesSecret,   // reads M, and writes each row of M S^T
  kSecretTimes,   // reads M, and sets the accumulators to S M. A row takes two steps or more
  kReadProducts,  // writes the accumulators
};

// An operation on `rows` rows of `quads` quads each.
struct MatmulOrder {
  ap_uint<2> operation;
  Flag wide;
  Flag spare;  // use the spare accumulators
  Dimension rows;
  QuadCount quads;
};

// What a step adds to a row of M S^T.
struct PartialRow {
  Entry sums[kSecretRows];
  Flag ends_row;
};

struct Tile {
  Quad rows[kSecretRows];
};

inline Entry entry_of(const Quad& quad, const ap_uint<2>& lane) {
#pragma HLS inline
  const Entry entries[kQuad] = {quad, quad >> 16, quad >> 32, quad >> 48};
  return entries[lane.to_uint()];
}

inline Quad quad_of(const Entry (&entries)[kQuad]) {
#pragma HLS inline
  return join(join(entries[3], entries[2]), join(entries[1], entries[0]));
}

template <int Lanes, class Tag>
void multiply_accumulate(hls::stream<MatmulOrder>& orders, hls::stream<Quad>& quads,
                         hls::stream<Vector<Lanes>>& vectors, hls::stream<PartialRow>& partials,
                         hls::stream<Quad>& products) {
#pragma HLS pipeline II = 1 style = flp
  static_assert(Lanes == 8 || Lanes == 16, "a row is whole vectors, and the tiles are two or four");
  constexpr int kTiles = Lanes / kQuad;
  // Quad c of a row is in tile c mod kTiles. An order's first step touches no RAM, and a row of S M
  // takes two steps, so nothing is read in the step after it is written.
  static hls_thread_local Tile secret[kTiles][kSpareQuad / kTiles];
  static hls_thread_local Tile accumulators[kTiles][kAccumulatorQuads / kTiles];
#pragma HLS array_partition variable = secret complete dim = 1
#pragma HLS array_partition variable = accumulators complete dim = 1
#pragma HLS disaggregate variable = secret
#pragma HLS reset variable = secret off
#pragma HLS reset variable = accumulators off
#pragma HLS dependence variable = secret type = inter direction = RAW distance = 2 dependent = true
#pragma HLS dependence variable = accumulators type = inter direction = RAW distance = \
    2 dependent = true
  static hls_thread_local MatmulOrder order = {0, 0, 0, 0, 0};
  static hls_thread_local Dimension row = 0;
  static hls_thread_local QuadCount column = 0;

  if (row == order.rows) {
    order = orders.read();
    row = 0;
    return;
  }
  const bool loads = order.operation == kLoad, unloads = order.operation == kReadProducts;
  const bool dots = order.operation == kTimesSecret, accumulates = order.operation == kSecretTimes;
  Vector<Lanes> vector = 0;
  Quad quad = 0;
  if (order.wide) {
    vector = vectors.read();
  } else if (!unloads) {
    quad = quads.read();
  }

  // For S M, row i of M meets column i of S in every multiplier.
  const unsigned secret_quad = accumulates ? row.to_uint() / kQuad : column.to_uint();
  const unsigned secret_at = secret_quad / kTiles;
  const unsigned sum_at = (column.to_uint() + (order.spare ? kSpareQuad : 0)) / kTiles;
  const unsigned own_tile = column.to_uint() % kTiles, own_row = row.to_uint() % kSecretRows;
  Tile s[kTiles] = {}, sums[kTiles] = {};
#pragma HLS array_partition variable = s complete
#pragma HLS array_partition variable = sums complete
  for (unsigned t = 0; t < kTiles; t++) {
    const bool active = order.wide || t == own_tile;
    if (dots || accumulates) s[t] = secret[t][secret_at];
    if (active && (unloads || (accumulates && row != 0))) sums[t] = accumulators[t][sum_at];
  }
  if (unloads) products.write(sums[own_tile].rows[own_row]);

  PartialRow partial = {};
  for (unsigned t = 0; t < kTiles; t++) {
    const Quad m = bits_at<64>(vector, 64 * t) | (t == own_tile ? quad : Quad(0));
    for (unsigned k = 0; k < kSecretRows; k++) {
      const Entry shared = entry_of(s[secret_quad % kTiles].rows[k], row);
      Entry totals[kQuad];
      for (int lane = 0; lane < kQuad; lane++) {
        const Entry factor = accumulates ? shared : entry_of(s[t].rows[k], lane);
        const Entry product = entry_of(m, lane) * factor;
        partial.sums[k] += product;
        totals[lane] = entry_of(sums[t].rows[k], lane) + product;
      }
      sums[t].rows[k] = quad_of(totals);
      if (loads && t == own_tile && k == own_row) secret[t][secret_at].rows[k] = quad;
    }
    if (accumulates && (order.wide || t == own_tile)) accumulators[t][sum_at] = sums[t];
  }

  column += order.wide ? kTiles : 1;
  partial.ends_row = column == order.quads;
  if (dots) partials.write(partial);
  if (partial.ends_row) {
    column = 0;
    row++;
  }
}

// Apart from the array, so that the running sum is one adder and not the end of a tree.
template <class Tag>
void sum_rows(hls::stream<PartialRow>& partials, hls::stream<Vector<kSecretRows>>& rows) {
#pragma HLS pipeline II = 1 style = flp
  static hls_thread_local Entry sums[kSecretRows];
#pragma HLS array_partition variable = sums complete
  const PartialRow partial = partials.read();
  Vector<kSecretRows> row = 0;
  for (int k = 0; k < kSecretRows; k++) {
    const Entry sum = sums[k] + partial.sums[k];
    row |= Vector<kSecretRows>(sum) << (16 * k);
    sums[k] = partial.ends_row ? Entry(0) : sum;
  }
  if (partial.ends_row) rows.write(row);
}

// `rows` gets M S^T, and `products` gets S M.
template <int Lanes, class Tag>
void matmul(hls::stream<MatmulOrder>& orders, hls::stream<Quad>& quads,
            hls::stream<Vector<Lanes>>& vectors, hls::stream<Quad>& rows,
            hls::stream<Quad>& products) {
#pragma HLS dataflow
  hls_thread_local hls::stream<PartialRow, 2> partials("partials");
  hls_thread_local hls::stream<Vector<kSecretRows>, 1> whole_rows("whole_rows");
  hls_thread_local hls::task array(multiply_accumulate<Lanes, Tag>, orders, quads, vectors,
                                   partials, products);
  hls_thread_local hls::task sum(sum_rows<Tag>, partials, whole_rows);
  hls_thread_local hls::task split(unpack<16 * kSecretRows, 64, Tag>, whole_rows, rows);
}

}  // namespace pqk

#endif
