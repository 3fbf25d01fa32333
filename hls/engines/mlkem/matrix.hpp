// The matrix A from its seed (SampleNTT, FIPS 203 algorithm 7), four coefficients a cycle.
#ifndef PYNQKEM_HLS_MLKEM_MATRIX_HPP
#define PYNQKEM_HLS_MLKEM_MATRIX_HPP

#include "engines/mlkem/config.hpp"
#include "kernels/expander.hpp"
#include "kernels/gearbox.hpp"
#include "kernels/uniform.hpp"

namespace pqk {
namespace mlkem {

// Three blocks are enough for all but about one entry in 120.
constexpr int kChunkBlocks = 3;
constexpr int kChunkQuads = kChunkBlocks * kShake128Rate * 64 / Quad::width;

struct MatrixEntry {
  ap_uint<3> row = 0;
  ap_uint<2> column = 0;

  bool is_past_end(const Command& command) const { return row == command.rank(); }
  MatrixEntry next(const Command& command) const {
#pragma HLS inline
    if (column + 1 == command.rank()) return {row + 1, 0};
    return {row, column + 1};
  }
  // The column comes first, but encryption uses the transpose.
  ap_uint<16> domain(const Command& command) const {
#pragma HLS inline
    const ap_uint<8> i = row, j = column;
    return command.keygen ? join(i, j) : join(j, i);
  }
};

// Asks for an entry's chunk without waiting for the verdict on the entry before it, even if that is
// the last of another job. When that one falls short, its stream is started again, skipping the
// blocks that it has had, for as many chunks as it needs; and the chunk that overtook it is asked
// for anew.
// @kernel Control
template <class Tag>
void request_matrix(hls::stream<Command>& commands, Words& seeds, hls::stream<Flag>& verdicts,
                    hls::stream<Run>& runs, hls::stream<ExpandRequest>& requests) {
#pragma HLS pipeline II = 1 style = flp
  static hls_thread_local Command command = {0, 0, 0}, next_command = {0, 0, 0};
#pragma HLS reset variable = command
#pragma HLS reset variable = next_command
  static hls_thread_local SeedBuffer seed, next_seed;
#pragma HLS reset variable = seed
#pragma HLS reset variable = next_seed
  static hls_thread_local MatrixEntry judged, to_ask, asking;
#pragma HLS reset variable = judged
#pragma HLS reset variable = to_ask
#pragma HLS reset variable = asking
  static hls_thread_local ap_uint<2> unjudged = 0;
  // An entry that needs 2^16 blocks has a chance far below 2^-1000000.
  static hls_thread_local ap_uint<16> blocks_left = 0, blocks_had = 0;
  static hls_thread_local Flag busy = 0, fresh = 0, announced = 0, overtaken = 0;

  const bool may_ask =
      unjudged < 2 && blocks_had == 0 && (!to_ask.is_past_end(command) || overtaken == 1);
  const bool awaits_verdict = announced == 1 && blocks_left == 0 && !may_ask;
  // The next job's seed comes in meanwhile, if it is there. Waiting for it would strand a lone job.
  const bool takes_seed = !next_seed.is_whole() && (!busy || (awaits_verdict && !seeds.empty()));
  if (takes_seed) {
    if (next_seed.is_empty()) next_command = commands.read();
    next_seed.read_more(seeds);
  } else if (!busy) {
    command = next_command;
    seed = next_seed;
    next_seed.clear();
    judged = MatrixEntry();
    to_ask = {0, unjudged};
    busy = 1;
  } else if (awaits_verdict) {
    if (verdicts.read()) {
      asking = judged;
      to_ask = judged.next(command);
      unjudged = 1;
      blocks_had += kChunkBlocks;
      blocks_left = blocks_had + kChunkBlocks;
      fresh = 1;
    } else {
      judged = judged.next(command);
      unjudged--;
      blocks_had = 0;
      announced = 0;
      busy = !judged.is_past_end(command);
    }
  } else if (!announced) {
    overtaken = !judged.next(command).is_past_end(command) || next_seed.is_whole();
    runs.write({kPolynomialQuads, overtaken});
    announced = 1;
  } else if (blocks_left != 0) {
    const LaneCount words = blocks_left <= kChunkBlocks ? kShake128Rate : 0;
    requests.write(asking.is_past_end(command)
                       ? next_seed.request(0, fresh, words)
                       : seed.request(asking.domain(command), fresh, words));
    fresh = 0;
    blocks_left--;
  } else {
    asking = to_ask;
    to_ask = to_ask.next(command);
    unjudged++;
    blocks_left = kChunkBlocks;
    fresh = 1;
  }
}

// The whole matrix can be ready by the time that the noise has passed the NTT.
using MatrixStream = hls::stream<Quad, kLargestRank * kLargestRank * kPolynomialQuads>;

// Writes the entries row by row: of A for key generation, and of its transpose for encryption.
template <class Tag>
void matrix_source(hls::stream<Command>& commands, Words& seeds, hls::stream<Quad>& a) {
#pragma HLS dataflow
  hls_thread_local hls::stream<ExpandRequest, 1> matrix_requests("matrix_requests");
  hls_thread_local hls::stream<Word, 56> matrix_words("matrix_words");
  hls_thread_local hls::stream<Quad, 2> candidates("candidates");
  hls_thread_local hls::stream<Run, 2> runs("runs");
  hls_thread_local hls::stream<Flag, 2> verdicts("verdicts");

  hls_thread_local hls::task request(request_matrix<Tag>, commands, seeds, verdicts, runs,
                                     matrix_requests);
  // @kernel ..., matrix A
  Expander<SeededShake<kShake128Rate, 2>, false, Tag>::network(matrix_requests, matrix_words);
  hls_thread_local hls::task split(unpack<64, Quad::width, Tag>, matrix_words, candidates);
  hls_thread_local hls::task sample(uniform_sample<kQ, Field::kBits, kChunkQuads, Tag>, runs,
                                    candidates, a, verdicts);
}

}  // namespace mlkem
}  // namespace pqk

#endif
