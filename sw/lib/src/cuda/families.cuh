// Each family's three operations, as kernels on a chunk. `params` is as in job_format.h.
#ifndef PYNQKEM_CUDA_FAMILIES_CUH
#define PYNQKEM_CUDA_FAMILIES_CUH

#include "cuda/chunk.cuh"

extern "C" {
#include "common/families.h"
}

namespace pqk {

struct Family {
  void (*keygen)(Chunk& chunk, unsigned params, Field pk, Field sk, Field coins);
  void (*encaps)(Chunk& chunk, unsigned params, Field ct, Field ss, Field pk, Field coins);
  void (*decaps)(Chunk& chunk, unsigned params, Field ss, Field sk, Field ct);
};

#define PQK_DECLARE_FAMILY(NUMBER, name) Family name##_family();
PQK_FAMILIES(PQK_DECLARE_FAMILY)

}  // namespace pqk

#endif
