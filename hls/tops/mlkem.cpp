// The top level of the overlay for ML-KEM and Kyber.
#include "engines/mlkem/engine.hpp"

void mlkem(hls::stream<pqk::Beat>& requests, hls::stream<pqk::Beat>& responses) {
#pragma HLS interface mode = axis port = requests
#pragma HLS interface mode = axis port = responses
#pragma HLS interface mode = ap_ctrl_none port = return
#pragma HLS dataflow
  pqk::mlkem::engine<pqk::mlkem::Tag>(requests, responses);
}
