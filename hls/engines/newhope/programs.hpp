// The jobs of common/job_format.h as programs for engines/job_scheduler.hpp.
#ifndef PYNQKEM_HLS_NEWHOPE_PROGRAMS_HPP
#define PYNQKEM_HLS_NEWHOPE_PROGRAMS_HPP

#include "engines/job_scheduler.hpp"
#include "engines/newhope/config.hpp"

namespace pqk {
namespace newhope {

enum OwnSource : uint8_t { kFromPolynomials = kOwnSources, kFromCompressed, kFromPlain };

enum OwnSink : uint16_t {
  kToNoiseSeed = kOwnSinks,
  kToPublicSeed = kOwnSinks << 1,
  kToMessage = kOwnSinks << 2,
  kToKey = kOwnSinks << 3,
  kToU = kOwnSinks << 4,
  kToV = kOwnSinks << 5
};

enum Length : uint8_t {
  kReceipt,
  kBytes32,
  kBytes64,
  kBytes96,
  kPolynomial,
  kCompressed,
  kPublicKey,
  kCcaCiphertext,
  kJobMessage,
  kJobDigest
};

constexpr int polynomial_beats(int n) { return n * Field::kBits / 64; }
constexpr int compressed_beats(int n) { return n * kCompressedBits / 64; }

// The byte in front of a hash's message, which tells its purpose.
enum Domain : uint8_t { kNone = 0, kKeySeed = 1, kCpaCoins = 2, kCcaMessage = 4, kCcaCoins = 8 };

// A digest is collected as late as possible, so that the hash runs while other words move.
template <bool EncryptOnly>
struct Programs {
  ProgramStep steps[kMostProgramSteps] = {};
  uint8_t first[2 * 8] = {};  // by 2 kind + (1 for CCA)
  int used = 0;

  constexpr Programs() {
    encrypt();
    if (EncryptOnly) return;
    hash();
    decrypt();
    keygen(false);
    keygen(true);
    cpa_encaps();
    cca_encaps();
    cpa_decaps();
    cca_decaps();
  }

 private:
  constexpr void begin(int kind) { first[2 * kind] = first[2 * kind + 1] = used; }
  constexpr void begin_cca(int kind) { first[2 * kind + 1] = used; }
  constexpr void add(const ProgramStep& step) { steps[used++] = step; }
  constexpr void end() { add(late(kReceipt, kFromReceipts, kToOutput)); }

  constexpr void take_public_key() {
    add(early(kPolynomial, kFromInput, kToKey));
    add(early(kBytes32, kFromInput, kToPublicSeed));
  }
  constexpr void give_ciphertext() {
    add(late(kPolynomial, kFromPolynomials, kToOutput));
    add(late(kCompressed, kFromCompressed, kToOutput));
  }
  constexpr void take_ciphertext_and_key() {
    add(early(kPolynomial, kFromInput, kToU));
    add(early(kCompressed, kFromInput, kToV));
    add(early(kPolynomial, kFromInput, kToKey));
  }

  constexpr void hash() {
    begin(PQK_KIND_HASH);
    add(early(kJobMessage, kFromInput, kToHash).opening_hash(kNone, kJobMessage, kJobDigest));
    add(late(kJobDigest, kFromDigest, kToOutput));
    end();
  }

  constexpr void encrypt() {
    begin(PQK_KIND_ENCRYPT);
    add(early(kBytes32, kFromInput, kToNoiseSeed));
    add(early(kBytes32, kFromInput, kToMessage));
    take_public_key();
    give_ciphertext();
    end();
  }

  constexpr void decrypt() {
    begin(PQK_KIND_DECRYPT);
    take_ciphertext_and_key();
    add(late(kBytes32, kFromPlain, kToOutput));
    end();
  }

  constexpr void keygen(bool cca) {
    cca ? begin_cca(PQK_KIND_KEYGEN) : begin(PQK_KIND_KEYGEN);
    add(early(kBytes32, kFromInput, kToHash).opening_hash(kKeySeed, kBytes32, kBytes64));
    add(early(kBytes32, kFromDigest, kToPublicSeed | kToNote));
    add(early(kBytes32, kFromDigest, kToNoiseSeed));
    add(late(kPolynomial, kFromPolynomials, kToOutput));
    if (cca) {
      add(late(kPolynomial, kFromPolynomials, kToOutput | kToHash)
              .opening_hash(kNone, kPublicKey, kBytes32));
      add(late(kBytes32, kFromNote, kToOutput | kToHash));
      add(late(kBytes32, kFromDigest, kToOutput));
    } else {
      add(late(kPolynomial, kFromPolynomials, kToOutput));
      add(late(kBytes32, kFromNote, kToOutput));
    }
    end();
  }

  // The note holds m.
  constexpr void cpa_encaps() {
    begin(PQK_KIND_ENCAPS);
    add(early(kBytes32, kFromInput, kToHash).opening_hash(kCpaCoins, kBytes32, kBytes64));
    add(early(kBytes32, kFromDigest, kToMessage | kToNote));
    add(early(kBytes32, kFromDigest, kToNoiseSeed));
    take_public_key();
    add(late(kBytes32, kFromNote, kToHash).opening_hash(kNone, kBytes32, kBytes32));
    give_ciphertext();
    add(late(kBytes32, kFromDigest, kToOutput));
    end();
  }

  // Note 0 holds k, and note 1 holds d.
  constexpr void cca_encaps() {
    begin_cca(PQK_KIND_ENCAPS);
    add(early(kBytes32, kFromInput, kToHash).opening_hash(kCcaMessage, kBytes32, kBytes32));
    add(early(kPolynomial, kFromInput, kToKey | kToHash).opening_hash(kNone, kPublicKey, kBytes32));
    add(early(kBytes32, kFromInput, kToPublicSeed | kToHash));
    add(early(kBytes32, kFromDigest, kToMessage | kToHash)
            .opening_hash(kCcaCoins, kBytes64, kBytes96));
    add(early(kBytes32, kFromDigest, kToHash));
    add(early(kBytes32, kFromDigest, kToNote));
    add(early(kBytes32, kFromDigest, kToNoiseSeed));
    add(early(kBytes32, kFromDigest, kToNote).using_note(1));
    add(late(kPolynomial, kFromPolynomials, kToOutput | kToHash)
            .opening_hash(kNone, kCcaCiphertext, kBytes32));
    add(late(kCompressed, kFromCompressed, kToOutput | kToHash));
    add(late(kBytes32, kFromNote, kToOutput | kToHash).using_note(1));
    add(late(kBytes32, kFromNote, kToHash).opening_hash(kNone, kBytes64, kBytes32));
    add(late(kBytes32, kFromDigest, kToHash));
    add(late(kBytes32, kFromDigest, kToOutput));
    end();
  }

  constexpr void cpa_decaps() {
    begin(PQK_KIND_DECAPS);
    add(late(kBytes32, kFromPlain, kToHash).opening_hash(kNone, kBytes32, kBytes32));
    take_ciphertext_and_key();
    add(late(kBytes32, kFromDigest, kToOutput));
    end();
  }

  // Note 0 holds H(pk), and note 1 holds H(c || d).
  constexpr void cca_decaps() {
    begin_cca(PQK_KIND_DECAPS);
    add(late(kBytes32, kFromPlain, kToOutput | kToHash)
            .opening_hash(kCcaCoins, kBytes64, kBytes96));
    add(late(kBytes32, kFromNote, kToHash));
    add(early(kPolynomial, kFromInput, kToU | kToHash)
            .opening_hash(kNone, kCcaCiphertext, kBytes32));
    add(early(kCompressed, kFromInput, kToV | kToHash));
    add(early(kBytes32, kFromInput, kToHash));
    add(early(kPolynomial, kFromInput, kToKey));
    add(early(kBytes32, kFromInput, kToNote));
    add(late(kBytes96, kFromDigest, kToOutput));
    add(early(kBytes32, kFromDigest, kToNote).using_note(1));
    add(late(kBytes32, kFromNote, kToOutput).using_note(1));
    end();
  }
};

// Five jobs in flight cover the pipeline's latency.
constexpr int kLag = 4;
// A hash runs ahead only if the digests in flight fit their stream.
constexpr int kHashLag = 3;
constexpr int kShortDigestBeats = 8;

// What the parser and the scheduler need to know.
template <class Config>
struct Jobs {
  using Command = newhope::Command;
  static constexpr int kFamily = PQK_FAMILY_NEWHOPE;
  static constexpr bool kHashes = !Config::kEncryptOnly;

  static bool has(const Order& order) {
#pragma HLS inline
    if (order.kind == PQK_KIND_HASH) return kHashes && order.params <= PQK_SHA3_512;
    const bool known = order.kind >= PQK_KIND_KEYGEN && order.kind <= PQK_KIND_DECAPS;
    return (Config::kEncryptOnly ? order.kind == PQK_KIND_ENCRYPT : known) &&
           (Config::kMaxN == 1024 || !flagged(order, PQK_NEWHOPE_1024)) &&
           (Config::kTrivium || !flagged(order, PQK_NEWHOPE_TRIVIUM));
  }

  static BeatCount input_beats(const Order& order) {
#pragma HLS inline
    switch (kind_of(order)) {
      case PQK_KIND_KEYGEN:
        return 4;
      case PQK_KIND_ENCRYPT:
        return sized(order, 1, 0, 12);
      case PQK_KIND_ENCAPS:
        return sized(order, 1, 0, 8);
      case PQK_KIND_DECAPS:
        return flagged(order, PQK_NEWHOPE_CCA) ? sized(order, 2, 1, 8) : sized(order, 2, 1, 0);
      default:
        return sized(order, 2, 1, 0);
    }
  }

  static BeatCount beats(unsigned length, const Order& order) {
#pragma HLS inline
    if (kHashes && length == kJobMessage) return message_beats(order);
    if (kHashes && length == kJobDigest) return order.digest_beats;
    const BeatCount fixed[] = {1,
                               4,
                               8,
                               12,
                               sized(order, 1, 0, 0),
                               sized(order, 0, 1, 0),
                               sized(order, 1, 0, 4),
                               sized(order, 1, 1, 4)};
#pragma HLS array_partition variable = fixed complete
    return fixed[length % kJobMessage];
  }

  static JobSlot lag(const Order& order) {
#pragma HLS inline
    if (kind_of(order) != PQK_KIND_HASH) return kLag;
    return order.digest_beats <= kShortDigestBeats ? kHashLag : 0;
  }

  static Command command(const Order& order) {
#pragma HLS inline
    return {order.kind == PQK_KIND_KEYGEN,
            order.kind == PQK_KIND_DECRYPT || order.kind == PQK_KIND_DECAPS,
            !flagged(order, PQK_NEWHOPE_1024), flagged(order, PQK_NEWHOPE_TRIVIUM)};
  }

  static StepNumber first_step(const Order& order) {
#pragma HLS inline
    return programs().first[2 * kind_of(order) + (flagged(order, PQK_NEWHOPE_CCA) ? 1 : 0)];
  }

  static ProgramStep step(const StepNumber& number) {
#pragma HLS inline
    constexpr int kBits = bits_for(Programs<Config::kEncryptOnly>().used - 1);
    return programs().steps[ap_uint<kBits>(number).to_uint()];
  }

 private:
  static const Programs<Config::kEncryptOnly>& programs() {
#pragma HLS inline
    static constexpr Programs<Config::kEncryptOnly> kPrograms;
    return kPrograms;
  }
  static unsigned kind_of(const Order& order) {
#pragma HLS inline
    return Config::kEncryptOnly ? unsigned{PQK_KIND_ENCRYPT} : order.kind.to_uint();
  }
  static bool flagged(const Order& order, unsigned flag) {
#pragma HLS inline
    return (order.params.to_uint() & flag) != 0;
  }
  // The beats in so many packed polynomials, compressed polynomials and single beats.
  static BeatCount sized(const Order& order, int packed, int compressed, int single) {
#pragma HLS inline
    const int at_512 = packed * polynomial_beats(512) + compressed * compressed_beats(512);
    const bool large = Config::kMaxN == 1024 && flagged(order, PQK_NEWHOPE_1024);
    return large ? 2 * at_512 + single : at_512 + single;
  }
};

}  // namespace newhope
}  // namespace pqk

#endif
