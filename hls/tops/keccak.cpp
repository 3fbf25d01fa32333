// The sponge alone. Each hash is one word that describes it, then its message:
//
//   bits   1:0        2          15:8     31:16          63:32
//          function   prefixed   prefix   digest words   message bytes
#include "kernels/sponge.hpp"
#include "tops/adapters.hpp"

namespace pqk {
namespace tops {

struct Hashing {
  static void read_hashes(Words& in, hls::stream<HashRequest>& hashes, Words& message) {
#pragma HLS pipeline II = 1 style = flp
    static hls_thread_local MessageBytes words_left = 0;

    const Word word = in.read();
    if (words_left != 0) {
      message.write(word);
      words_left--;
    } else {
      const MessageBytes bytes = word >> 32;
      hashes.write({word, bits_at<1>(word, 2), bits_at<8>(word, 8), bytes, field(word, 1)});
      words_left = (bytes + 7) >> 3;
    }
  }

  static void network(Words& in, Words& out) {
#pragma HLS dataflow
    hls_thread_local hls::stream<HashRequest, 2> hashes("hashes");
    hls_thread_local Link message("message");
    hls_thread_local hls::task read(read_hashes, in, hashes, message);
    sponge<Hashing>(hashes, message, out);
  }
};

}  // namespace tops
}  // namespace pqk

void keccak_top(hls::stream<pqk::Beat>& requests, hls::stream<pqk::Beat>& responses) {
#pragma HLS interface mode = axis port = requests
#pragma HLS interface mode = axis port = responses
#pragma HLS interface mode = ap_ctrl_none port = return
#pragma HLS dataflow
  using namespace pqk::tops;
  serve<Hashing>(requests, responses);
}
