// Compression alone. The first field of a word is compressed, and the second decompressed.
#include "kernels/compress.hpp"
#include "tops/adapters.hpp"

namespace pqk {
namespace tops {

template <int Q, int Bits>
struct BothWays {
  static Word apply(const Word& word) {
#pragma HLS inline
    return from_fields(compress<Q, Bits>(field(word, 0)), decompress<Q, Bits>(field(word, 1)));
  }
};

template <int Q, int Bits>
using Rounding = EachWord<BothWays<Q, Bits>>;

// The third field is the width.
template <int Q, int Most>
struct AnyWidth {
  static Word apply(const Word& word) {
#pragma HLS inline
    return from_fields(compress<Q, Most>(field(word, 0), field(word, 2)),
                       decompress<Q, Most>(field(word, 1), field(word, 2)));
  }
};

}  // namespace tops
}  // namespace pqk

void compression_top(hls::stream<pqk::Beat>& requests, hls::stream<pqk::Beat>& responses) {
#pragma HLS interface mode = axis port = requests
#pragma HLS interface mode = axis port = responses
#pragma HLS interface mode = ap_ctrl_none port = return
#pragma HLS dataflow
  using namespace pqk::tops;
  serve<Rounding<12289, 3>, Rounding<3329, 1>, Rounding<3329, 4>, Rounding<3329, 5>,
        Rounding<3329, 10>, Rounding<3329, 11>, EachWord<AnyWidth<3329, 11>>>(requests, responses);
}
