// The uniform sampler alone, for NewHope and for ML-KEM. A chunk is one block of SHAKE128.
//
// A word goes before each chunk: the length of the run that it starts, or 0 if it goes on with one.
// The bit above a length says that the run is overtaken.
// The answer to a run is its groups, then its verdicts, a word each.
#include "kernels/uniform.hpp"

#include "tops/adapters.hpp"

namespace pqk {
namespace tops {

template <int Q, int Bits>
struct Uniform {
  using Candidates = ap_uint<kUniformLanes * Bits>;
  using Group = ap_uint<kUniformLanes * Modular<Q>::kBits>;
  static constexpr int kChunkItems = 168 * 8 / Candidates::width;
  static constexpr int kMostChunksInRun = 32;

  static void read_chunks(Words& in, hls::stream<Run>& to_sample, hls::stream<RunLength>& to_answer,
                          hls::stream<Candidates>& candidates) {
#pragma HLS pipeline II = 1 style = flp
    static hls_thread_local ap_uint<bits_for(kChunkItems)> items_left = 0;

    const Word word = in.read();
    if (items_left != 0) {
      candidates.write(word);
      items_left--;
      return;
    }
    if (word != 0) {
      to_sample.write({word, word >> RunLength::width});
      to_answer.write(word);
    }
    items_left = kChunkItems;
  }

  static void answer_runs(hls::stream<RunLength>& runs, hls::stream<Group>& groups,
                          hls::stream<Flag>& verdicts, Words& out) {
#pragma HLS pipeline II = 1 style = flp
    static hls_thread_local RunLength groups_left = 0;
    static hls_thread_local Flag in_run = 0;

    if (!in_run) {
      groups_left = runs.read();
      in_run = 1;
      return;
    }
    Word word = 0;
    if (groups_left != 0) {
      word = groups.read();
      groups_left--;
    } else {
      in_run = verdicts.read();
      word = in_run;
    }
    out.write(word);
  }

  static void network(Words& in, Words& out) {
#pragma HLS dataflow
    hls_thread_local hls::stream<Run, 2> to_sample("to_sample");
    hls_thread_local hls::stream<RunLength, 2> to_answer("to_answer");
    hls_thread_local hls::stream<Candidates, 2> candidates("candidates");
    hls_thread_local hls::stream<Group, 2> groups("groups");
    hls_thread_local hls::stream<Flag, kMostChunksInRun> verdicts("verdicts");
    hls_thread_local hls::task read(read_chunks, in, to_sample, to_answer, candidates);
    hls_thread_local hls::task sample(uniform_sample<Q, Bits, kChunkItems, Uniform>, to_sample,
                                      candidates, groups, verdicts);
    hls_thread_local hls::task answer(answer_runs, to_answer, groups, verdicts, out);
  }
};

}  // namespace tops
}  // namespace pqk

void uniform_top(hls::stream<pqk::Beat>& requests, hls::stream<pqk::Beat>& responses) {
#pragma HLS interface mode = axis port = requests
#pragma HLS interface mode = axis port = responses
#pragma HLS interface mode = ap_ctrl_none port = return
#pragma HLS dataflow
  using namespace pqk::tops;
  serve<Uniform<12289, 16>, Uniform<3329, 12>>(requests, responses);
}
