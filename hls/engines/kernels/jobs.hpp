// Which jobs of common/kernel_jobs.h are well formed, and how long they are.
#ifndef PYNQKEM_HLS_KERNELS_JOBS_HPP
#define PYNQKEM_HLS_KERNELS_JOBS_HPP

#include "common/kernel_jobs.h"
#include "engines/job_parser.hpp"
#include "kernels/expander.hpp"
#include "kernels/matmul.hpp"

namespace pqk {
namespace kernels {

static_assert(PQK_KERNEL_MAX_N == kLargestMatrix, "the array holds the longest row");

constexpr int kMatrixSeedWords = 2;
constexpr int kMatrixUnit = 16;
using OutputBeats = ap_uint<bits_for(kLargestMatrix* kLargestMatrix / kQuad)>;

// An order keeps its shape where that of a hash would be.
struct Job {
  Order order;

  bool is(int kind) const { return order.kind == kind; }
  bool has(int param) const { return (order.params.to_uint() & param) != 0; }
  bool generates() const { return is(PQK_KIND_MATRIX) || is(PQK_KIND_PRODUCT); }
  bool multiplies() const { return is(PQK_KIND_MATMUL) || is(PQK_KIND_PRODUCT); }
  bool is_of_matrices() const { return generates() || is(PQK_KIND_MATMUL); }
  int matrix_seed_words() const { return generates() ? kMatrixSeedWords : 0; }
  ap_uint<8> rows() const { return order.digest_beats; }
  Dimension n() const { return order.message_bytes; }
  QuadCount row_quads() const { return n() >> 2; }
  ap_uint<13> sample_quads() const { return order.message_bytes >> 2; }

  // Of a TRANSFORM or a SAMPLE.
  ap_uint<9> polynomial_quads() const {
#pragma HLS inline
    if (is(PQK_KIND_TRANSFORM) && has(PQK_TRANSFORM_MLKEM)) return 256 / kQuad;
    return has(PQK_NEWHOPE_1024) ? 1024 / kQuad : 512 / kQuad;
  }

  BeatCount input_beats() const {
#pragma HLS inline
    switch (order.kind.to_uint()) {
      case PQK_KIND_MATRIX:
        return kMatrixSeedWords;
      case PQK_KIND_MATMUL:
        return ap_uint<8>(rows() + kSecretRows) * row_quads();
      case PQK_KIND_PRODUCT:
        return row_quads() * kSecretRows + kMatrixSeedWords;
      case PQK_KIND_TRANSFORM:
        return polynomial_quads();
      case PQK_KIND_BINOMIAL:
        return ap_uint<10>(sample_quads() >> 3) * ap_uint<4>(order.params);
      case PQK_KIND_SAMPLE:
        return kSeedWords + 1;
      default:
        return message_beats(order);
    }
  }

  OutputBeats output_beats() const {
#pragma HLS inline
    switch (order.kind.to_uint()) {
      case PQK_KIND_MATRIX:
        return n() * row_quads();
      case PQK_KIND_MATMUL:
        return rows() * (kSecretRows / kQuad);
      case PQK_KIND_PRODUCT:
        return row_quads() * kSecretRows;
      case PQK_KIND_BINOMIAL:
        return sample_quads();
      case PQK_KIND_HASH:
        return order.digest_beats;
      default:
        return polynomial_quads();
    }
  }
};

// What the parser needs to know of this engine.
struct Jobs {
  static constexpr int kFamily = PQK_FAMILY_KERNELS;
  static constexpr bool kHashes = true;

  static bool has(const Order& order) {
#pragma HLS inline
    const unsigned params = order.params.to_uint();
    switch (order.kind.to_uint()) {
      case PQK_KIND_MATRIX:
        return is_generator(params);
      case PQK_KIND_MATMUL:
        return params == 0;
      case PQK_KIND_PRODUCT:
        return is_generator(params & ~PQK_PRODUCT_LEFT);
      case PQK_KIND_TRANSFORM:
        return (params & ~PQK_TRANSFORM_INVERSE) <= PQK_TRANSFORM_MLKEM;
      case PQK_KIND_BINOMIAL:
        return params == 2 || params == 3 || params == 8;
      case PQK_KIND_SAMPLE:
        return params <= (PQK_NEWHOPE_1024 | PQK_NEWHOPE_TRIVIUM | PQK_SAMPLE_UNIFORM);
      default:
        return false;
    }
  }

  static bool has_shape(const Job& job, const ap_uint<16>& rows, const ap_uint<32>& columns) {
#pragma HLS inline
    switch (job.order.kind.to_uint()) {
      case PQK_KIND_MATRIX:
      case PQK_KIND_PRODUCT:
        return rows == 0 && counts<kMatrixUnit, PQK_KERNEL_MAX_N>(columns);
      case PQK_KIND_MATMUL:
        return counts<1, PQK_MATMUL_MAX_ROWS>(rows) && counts<kQuad, PQK_KERNEL_MAX_N>(columns);
      case PQK_KIND_BINOMIAL:
        return rows == 0 && counts<PQK_BINOMIAL_COLUMN_UNIT, PQK_BINOMIAL_MAX_COLUMNS>(columns);
      case PQK_KIND_HASH:
        return rows != 0 && columns <= PQK_HASH_MAX_MESSAGE_BYTES;
      default:
        return rows == 0 && columns == 0;
    }
  }

 private:
  static bool is_generator(unsigned params) {
    return params == PQK_FRODO_AES || params == PQK_FRODO_SHAKE || params == PQK_FRODO_TRIVIUM;
  }

  // Whether it is a multiple of Unit, a power of two, from Unit to Most.
  template <int Unit, int Most>
  static bool counts(const ap_uint<32>& count) {
    return count != 0 && count <= Most && (count & (Unit - 1)) == 0;
  }
};

}  // namespace kernels

// Here the shape, and not the params alone, gives the length of a job.
template <>
inline bool Transfer<kernels::Jobs>::read_shape(const Word& shape) {
#pragma HLS inline
  const auto rows = bits_at<16>(shape, PQK_SHAPE_ROWS_AT);
  const auto columns = bits_at<32>(shape, PQK_SHAPE_COLUMNS_AT);
  sequence = shape;
  order.message_bytes = columns;
  order.digest_beats = rows;
  const kernels::Job job = {order};
  return jobs == 0 || kernels::Jobs::has_shape(job, rows, columns);
}

template <>
inline BeatCount Transfer<kernels::Jobs>::job_beats() const {
#pragma HLS inline
  const kernels::Job job = {order};
  return job.input_beats();
}

}  // namespace pqk

#endif
