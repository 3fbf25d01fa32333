// Trivium (eSTREAM), 64 steps at a time.
#ifndef PYNQKEM_HLS_TRIVIUM_HPP
#define PYNQKEM_HLS_TRIVIUM_HPP

#include "common/types.hpp"

namespace pqk {

// 1152 steps.
constexpr int kTriviumWarmUpWords = 18;

// Each register has its oldest bit lowest: a holds s93..s1, b s177..s94 and c s288..s178.
struct Trivium {
  ap_uint<93> a = 0;
  ap_uint<84> b = 0;
  ap_uint<111> c = 0;

  // The key and the IV are their ten bytes as little-endian numbers.
  void load(const ap_uint<80>& key, const ap_uint<80>& iv) {
#pragma HLS inline
    a = join(key, ap_uint<13>(0));
    b = join(iv, ap_uint<4>(0));
    c = 7;
  }

  // No tap is within 66 places of a register's input, so the 64 steps are independent.
  Word next_word() {
#pragma HLS inline
    const Word t1 = Word(a) ^ Word(a >> 27);
    const Word t2 = Word(b) ^ Word(b >> 15);
    const Word t3 = Word(c) ^ Word(c >> 45);
    const Word into_b = t1 ^ (Word(a >> 2) & Word(a >> 1)) ^ Word(b >> 6);
    const Word into_c = t2 ^ (Word(b >> 2) & Word(b >> 1)) ^ Word(c >> 24);
    const Word into_a = t3 ^ (Word(c >> 2) & Word(c >> 1)) ^ Word(a >> 24);
    a = join(into_a, bits_at<29>(a, 64));
    b = join(into_b, bits_at<20>(b, 64));
    c = join(into_c, bits_at<47>(c, 64));
    return t1 ^ t2 ^ t3;
  }
};

// The two ciphers behind a 32-byte seed. Cipher c has the key seed[16c : 16c+10] and the IV
// seed[16c+10 : 16c+16] || domain || c || 0 || 0. Their stream takes a word from each in turn.
inline void load_trivium_pair(Trivium (&ciphers)[2], const Word (&seed)[4],
                              const ap_uint<8>& domain) {
#pragma HLS inline
  for (int c = 0; c < 2; c++) {
    const ap_uint<128> half = join(seed[2 * c + 1], seed[2 * c]);
    ciphers[c].load(half, join(join(ap_uint<8>(c), domain), bits_at<48>(half, 80)));
  }
}

}  // namespace pqk

#endif
