// The centred binomial sampler alone: four samples from the low 8 Eta bits of each word.
#include "kernels/binomial.hpp"
#include "tops/adapters.hpp"

namespace pqk {
namespace tops {

template <int Eta>
struct FourSamples {
  static Word apply(const Word& word) {
#pragma HLS inline
    return Binomial<Eta>::template samples<4>(word);
  }
};

}  // namespace tops
}  // namespace pqk

void cbd_top(hls::stream<pqk::Beat>& requests, hls::stream<pqk::Beat>& responses) {
#pragma HLS interface mode = axis port = requests
#pragma HLS interface mode = axis port = responses
#pragma HLS interface mode = ap_ctrl_none port = return
#pragma HLS dataflow
  using namespace pqk::tops;
  serve<EachWord<FourSamples<2>>, EachWord<FourSamples<3>>, EachWord<FourSamples<8>>>(requests,
                                                                                      responses);
}
