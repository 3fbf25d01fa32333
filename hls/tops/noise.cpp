// The noise samplers alone: the centred binomial, and FrodoKEM's table.
#include "kernels/binomial.hpp"
#include "kernels/cdf.hpp"
#include "tops/adapters.hpp"

namespace pqk {
namespace tops {

// Four samples from the low 8 Eta bits of a word.
template <int Eta>
struct FourSamples {
  static Word apply(const Word& word) {
#pragma HLS inline
    return Binomial<Eta>::template samples<4>(word);
  }
};

// The fields of a word are three random values and the size.
struct ThreeFromTable {
  static Word apply(const Word& word) {
#pragma HLS inline
    const ap_uint<2> size = field(word, 3);
    return from_fields(cdf_sample(field(word, 0), size), cdf_sample(field(word, 1), size),
                       cdf_sample(field(word, 2), size));
  }
};

}  // namespace tops
}  // namespace pqk

void noise_top(hls::stream<pqk::Beat>& requests, hls::stream<pqk::Beat>& responses) {
#pragma HLS interface mode = axis port = requests
#pragma HLS interface mode = axis port = responses
#pragma HLS interface mode = ap_ctrl_none port = return
#pragma HLS dataflow
  using namespace pqk::tops;
  serve<EachWord<FourSamples<2>>, EachWord<FourSamples<3>>, EachWord<FourSamples<8>>,
        EachWord<ThreeFromTable>>(requests, responses);
}
