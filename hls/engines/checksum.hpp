// The checksums of common/job_format.h.
#ifndef PYNQKEM_HLS_CHECKSUM_HPP
#define PYNQKEM_HLS_CHECKSUM_HPP

#include "common/job_format.h"
#include "common/types.hpp"

namespace pqk {

// Taking in the sum itself gives 0, from which the next checksum starts.
inline Word add_to_checksum(const Word& sum, const Word& beat) {
#pragma HLS inline
  const Word both = sum ^ beat;
  const Word overflow = both >> (64 - PQK_CHECKSUM_SHIFT);
  return both << PQK_CHECKSUM_SHIFT ^ overflow << 4 ^ overflow << 3 ^ overflow << 1 ^ overflow;
}

// Sees every word of a response. The parser sends each receipt twice, and the first copy becomes
// the checksum.
class ResponseChecksum {
 public:
  Word pass(const Word& word, bool is_from_parser, bool is_first_copy) {
#pragma HLS inline
    const Word beat = word ^ (is_first_copy ? sum_ : Word(0));
    sum_ = is_from_parser ? Word(0) : add_to_checksum(sum_, word);
    return beat;
  }

 private:
  Word sum_ = 0;
};

}  // namespace pqk

#endif
