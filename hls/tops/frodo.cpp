// The top level of the FrodoKEM overlays. An overlay.toml gives the parameters.
#include "engines/frodo/engine.hpp"

#ifndef FRODO_AES_CORES
#define FRODO_AES_CORES 1
#endif
#ifndef FRODO_KECCAK_CORES
#define FRODO_KECCAK_CORES 3
#endif
#ifndef FRODO_MULTIPLIERS
#define FRODO_MULTIPLIERS 64
#endif

void frodo(hls::stream<pqk::Beat>& requests, hls::stream<pqk::Beat>& responses) {
#pragma HLS interface mode = axis port = requests
#pragma HLS interface mode = axis port = responses
#pragma HLS interface mode = ap_ctrl_none port = return
#pragma HLS dataflow
  using Config = pqk::frodo::Config<FRODO_AES_CORES, FRODO_KECCAK_CORES, FRODO_MULTIPLIERS>;
  pqk::frodo::engine<Config>(requests, responses);
}
