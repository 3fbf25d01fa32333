/* The packets that the driver and an engine exchange. Plain C, shared by both.
 *
 * A beat is 64 bits, little-endian. A packet has TLAST on its last beat.
 *
 *   request   head, shape, then for each job: its tag, its input, a checksum
 *   response  for each job: its output, a checksum, its receipt; then the trailer
 *
 *   bits      15:0          23:16    31:24   39:32  47:40   55:48   63:56
 *   head      MARK_HEAD     version  family  kind   params  number of jobs
 *   shape     sequence      digest beats     message bytes (both 0 unless the kind is HASH)
 *   tag       MARK_TAG      sequence         job index      pause   0
 *   receipt   MARK_RECEIPT  sequence         job index      status  0
 *   trailer   MARK_TRAILER  sequence         receipts sent  status  the engine's family
 *
 * The sequence is any number that the driver picks to tell its transfers apart. A trailer whose
 * status is not OK voids the whole response. A request with no jobs asks whether the engine has
 * that kind and those params. A request may come in pieces: after a job whose pause is 1 comes a
 * TLAST, and then the next job.
 *
 * A checksum starts at 0 and takes in each beat as sum = (sum + beat) x^7, in GF(2^64) modulo
 * x^64 + x^4 + x^3 + x + 1. Bit i of a beat is the coefficient of x^i. In a request it covers all
 * since the checksum before it. In a response it covers the output, and the receipt is added to it.
 *
 * Version 1 has no checksums, no pauses and no REENCRYPT. An engine answers in the version asked.
 */
#ifndef PYNQKEM_JOB_FORMAT_H
#define PYNQKEM_JOB_FORMAT_H

enum { PQK_FIRST_JOB_VERSION = 1, PQK_JOB_VERSION = 2, PQK_BEAT_BYTES = 8 };
enum { PQK_CHECKSUM_SHIFT = 7 };

enum pqk_job_mark {
  PQK_MARK_HEAD = 0x4851,
  PQK_MARK_TAG = 0x4A51,
  PQK_MARK_RECEIPT = 0x5251,
  PQK_MARK_TRAILER = 0x5451
};

/* The lowest bit of each field. */
enum pqk_job_field {
  PQK_HEAD_VERSION_AT = 16,
  PQK_HEAD_FAMILY_AT = 24,
  PQK_HEAD_KIND_AT = 32,
  PQK_HEAD_PARAMS_AT = 40,
  PQK_HEAD_JOBS_AT = 48,
  PQK_SHAPE_DIGEST_BEATS_AT = 16,
  PQK_SHAPE_MESSAGE_BYTES_AT = 32,
  PQK_SEQUENCE_AT = 16,
  PQK_INDEX_AT = 32,
  PQK_TAG_PAUSE_AT = 48,
  PQK_STATUS_AT = 48,
  PQK_TRAILER_FAMILY_AT = 56
};

enum pqk_job_status {
  PQK_JOB_OK = 0,
  PQK_JOB_BAD_HEAD = 1,    /* wrong mark or version */
  PQK_JOB_UNSUPPORTED = 2, /* a family, kind, params or shape that this engine does not have */
  PQK_JOB_BAD_TAG = 3,     /* a beat was lost or added */
  PQK_JOB_TOO_SHORT = 4,   /* TLAST came early */
  PQK_JOB_TOO_LONG = 5,    /* TLAST came late */
  PQK_JOB_BAD_CHECKSUM = 6
};

enum pqk_job_family {
  PQK_FAMILY_NEWHOPE = 1,
  PQK_FAMILY_FRODO = 2,
  PQK_FAMILY_MLKEM = 3,
  PQK_FAMILY_KERNELS = 4 /* kernel_jobs.h has its kinds */
};

/* Inputs and outputs for NewHope. H is SHAKE256; sk0 and c are the PKE's secret key and ciphertext;
 * every other field but pk, message and digest has 32 bytes.
 *
 *   kind          input               output
 *   HASH          message             digest
 *   KEYGEN  CPA   coins               sk0, pk
 *           CCA   coins               sk0, pk, H(pk)
 *   ENCRYPT       coins, m, pk        c
 *   DECRYPT       c, sk0              m
 *   ENCAPS  CPA   random bytes, pk    c, ss
 *           CCA   random bytes, pk    c, d, ss
 *   DECAPS  CPA   c, sk0              ss
 *           CCA   c, d, sk0, H(pk)    m', k', coins', d', H(c || d)
 *   REENCRYPT CCA s, c, d, sk0, pk, H(pk)    c', d', ss if they match, ss if not
 *
 * For FrodoKEM. c is Pack(B1) || Pack(C), St is as in the secret key, and the salt may be empty.
 *
 *   kind          input               output
 *   HASH          message             digest
 *   KEYGEN        z, seedSE           St, pk, pkh
 *   ENCRYPT       pk, mu, seedSE      c
 *   DECRYPT       St, c               mu
 *   ENCAPS        pk, mu, salt        c, salt, ss
 *   DECAPS        St, c, salt, pkh    mu', seedSE', k'
 *   REENCRYPT     St, c, salt, s, pkh, pk    c', ss if it matches, ss if not
 *
 * For ML-KEM and Kyber, with H, G and J as in FIPS 203. x is ML-KEM's m, or what Kyber hashes to
 * get m. The byte k is the rank.
 *
 *   kind            input               output
 *   HASH            message             digest
 *   KEYGEN  ML-KEM  d, byte k           sk0, pk, H(pk)
 *           Kyber   d                   sk0, pk, H(pk)
 *   ENCRYPT ML-KEM  r, m, pk            c, H(pk)
 *           Kyber   r, m, pk            c
 *   DECRYPT         c, sk0              m
 *   ENCAPS          x, pk               c, ss
 *   DECAPS  ML-KEM  z, c, sk0, H(pk)    m', K', r', J(z || c)
 *           Kyber   c, sk0, H(pk)       m', K', r', H(c)
 *   REENCRYPT ML-KEM  z, c, sk0, pk          c', ss if it matches, ss if not, H(pk)
 *             Kyber   z, c, sk0, pk, H(pk)   c', ss if it matches, ss if not
 *
 * The ARM ends a CCA decapsulation. After REENCRYPT, only the comparison and the choice of key are
 * left. After DECAPS it needs ENCRYPT before them and, but for ML-KEM, HASH after them. An input
 * that ends within a beat is filled up with anything.
 */
enum pqk_job_kind {
  PQK_KIND_HASH = 1,
  PQK_KIND_KEYGEN = 2,
  PQK_KIND_ENCRYPT = 3,
  PQK_KIND_DECRYPT = 4,
  PQK_KIND_ENCAPS = 5,
  PQK_KIND_DECAPS = 6,
  PQK_KIND_REENCRYPT = 7
};

/* The params of HASH. A message fills whole beats; the engine ignores the bytes past its end. */
enum pqk_hash_function { PQK_SHAKE128 = 0, PQK_SHAKE256 = 1, PQK_SHA3_256 = 2, PQK_SHA3_512 = 3 };
enum { PQK_HASH_MAX_MESSAGE_BYTES = 0xFFFF * PQK_BEAT_BYTES };

/* NewHope's params for the other kinds: any sum of these. A kind ignores those it has no use for.
 */
enum pqk_newhope_flag { PQK_NEWHOPE_1024 = 1, PQK_NEWHOPE_TRIVIUM = 2, PQK_NEWHOPE_CCA = 4 };

/* FrodoKEM's: a size, plus a generator, plus SALTED unless it is eFrodoKEM. */
enum pqk_frodo_param {
  PQK_FRODO_640 = 0,
  PQK_FRODO_976 = 1,
  PQK_FRODO_1344 = 2,
  PQK_FRODO_SIZE_MASK = 3,
  PQK_FRODO_AES = 0,
  PQK_FRODO_SHAKE = 4,
  PQK_FRODO_TRIVIUM = 8,
  PQK_FRODO_GENERATOR_MASK = 12,
  PQK_FRODO_SALTED = 16
};

/* ML-KEM's: a size, plus KYBER for round-3 Kyber. The size is the rank k, less 2. */
enum pqk_mlkem_param {
  PQK_MLKEM_512 = 0,
  PQK_MLKEM_768 = 1,
  PQK_MLKEM_1024 = 2,
  PQK_MLKEM_SIZE_MASK = 3,
  PQK_MLKEM_KYBER = 4
};

#endif
