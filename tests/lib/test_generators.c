/* Keccak, AES and Trivium against published values, and against Python's hashlib. */
#include "check.h"
#include "cpu/aes.h"
#include "cpu/keccak.h"
#include "cpu/trivium.h"

static bool starts_with(const void* bytes, const char* hex) {
  for (size_t i = 0; hex[2 * i]; i++) {
    const char digits[] = {hex[2 * i], hex[(2 * i) + 1], 0};
    if (((const uint8_t*)bytes)[i] != strtoul(digits, NULL, 16)) return false;
  }
  return true;
}

static void fill_with_pattern(uint8_t* bytes, size_t count) {
  for (size_t i = 0; i < count; i++) bytes[i] = (uint8_t)(i % 251);
}

/* `chained` is the hash of the 16-byte hashes of the pattern's first 0, 1, ... 400 bytes. */
static void hashes_of_every_length(void) {
  static const struct {
    enum pqk_hash_function function;
    const char *empty, *chained;
  } cases[] = {
      {PQK_SHAKE128, "7f9c2ba4e88f827d616045507605853e", "2bf97a83e38d7dc7eee0859466f425c8"},
      {PQK_SHAKE256, "46b9dd2b0ba88d13233b3feb743eeb24", "dcdeebbfc64539a80c7eac4586be4bc1"},
      {PQK_SHA3_256, "a7ffc6f8bf1ed76651c14756a061d662", "eb0ba04615d9d054901c0e42ecdc5613"},
      {PQK_SHA3_512, "a69f73cca23a9ac5c8b567dc185a756e", "1110412f27d79436d2eb08b6dcc99c9e"},
  };
  uint8_t message[400], digest[16];
  fill_with_pattern(message, sizeof message);
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    struct pqk_sponge sponge, chain;
    pqk_sponge_init(&chain, cases[i].function);
    for (size_t bytes = 0; bytes <= sizeof message; bytes++) {
      pqk_sponge_init(&sponge, cases[i].function);
      pqk_sponge_absorb(&sponge, message, bytes);
      pqk_sponge_squeeze(&sponge, digest, sizeof digest);
      CHECK(bytes > 0 || starts_with(digest, cases[i].empty));
      pqk_sponge_absorb(&chain, digest, sizeof digest);
    }
    pqk_sponge_squeeze(&chain, digest, sizeof digest);
    CHECK(starts_with(digest, cases[i].chained));
  }
}

static void squeezing_in_pieces_crosses_blocks(void) {
  uint8_t message[200], stream[1000];
  fill_with_pattern(message, sizeof message);
  struct pqk_sponge sponge;
  pqk_sponge_init(&sponge, PQK_SHAKE128);
  pqk_sponge_absorb(&sponge, message, sizeof message);
  for (size_t at = 0; at < sizeof stream; at += 25) pqk_sponge_squeeze(&sponge, stream + at, 25);
  CHECK(starts_with(stream + sizeof stream - 16, "8db6ca17df9bd00747b84e92e68bc165"));
}

static void trivium_gives_the_estream_vectors(void) {
  static const struct {
    uint8_t key[PQK_TRIVIUM_KEY_BYTES], iv[PQK_TRIVIUM_KEY_BYTES];
    const char* stream;
  } cases[] = {
      {{0}, {0}, "FBE0BF265859051B517A2E4E239FC97F"},
      {{0x80}, {0}, "38EB86FF730D7A9CAF8DF13A4420540D"},
      {{0x00, 0x53, 0xA6, 0xF9, 0x4C, 0x9F, 0xF2, 0x45, 0x98, 0xEB},
       {0x0D, 0x74, 0xDB, 0x42, 0xA9, 0x10, 0x77, 0xDE, 0x45, 0xAC},
       "F4CD954A717F26A7D6930830C4E7CF08"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    struct pqk_trivium core;
    uint64_t words[2];
    pqk_trivium_init(&core, cases[i].key, cases[i].iv);
    for (size_t j = 0; j < COUNT_OF(words); j++) words[j] = pqk_trivium_next(&core);
    CHECK(starts_with(words, cases[i].stream));
  }
}

static void the_two_cores_take_turns(void) {
  static const char* const by_domain[] = {
      "d6ad8f10d882f27fcae2ca5e139d5e094679aa388e1d056897b5ebeddae16917",
      "1d98bae8e338542ed66544757f9044aa129484e6ba19b230de196ed135f733d4",
  };
  uint8_t seed[32], out[32];
  fill_with_pattern(seed, sizeof seed);
  for (size_t domain = 0; domain < COUNT_OF(by_domain); domain++) {
    struct pqk_trivium_stream stream;
    pqk_trivium_stream_init(&stream, seed, (uint8_t)domain);
    pqk_trivium_stream_read(&stream, out, sizeof out);
    CHECK(starts_with(out, by_domain[domain]));
  }
}

/* FIPS 197, appendix C.1. */
static void aes_gives_the_standards_example(void) {
  uint8_t key[PQK_AES_BLOCK_BYTES], block[PQK_AES_BLOCK_BYTES];
  fill_with_pattern(key, sizeof key);
  for (size_t i = 0; i < sizeof block; i++) block[i] = (uint8_t)(0x11 * i);
  struct pqk_public_aes aes;
  pqk_public_aes_init(&aes, key);
  pqk_public_aes_encrypt(&aes, block, block);
  CHECK(starts_with(block, "69c4e0d86a7b0430d8cdb78070b4c55a"));
}

int main(void) {
  aes_gives_the_standards_example();
  hashes_of_every_length();
  squeezing_in_pieces_crosses_blocks();
  trivium_gives_the_estream_vectors();
  the_two_cores_take_turns();
}
