// Cases without state: control flow, types and tables.
#ifndef TESTS_LANGUAGE_H
#define TESTS_LANGUAGE_H

#include "switchboard.h"

inline uint64_t promotions(uint64_t x) {
  const auto a = static_cast<int8_t>(x);
  const auto b = static_cast<uint8_t>(x >> 8);
  const auto c = static_cast<int16_t>(x >> 16);
  const auto d = static_cast<uint32_t>(x >> 32);
  return static_cast<uint64_t>(a * b - c) ^ (d + a) ^ static_cast<uint64_t>(~b) << 20;
}

inline uint64_t signed_and_unsigned_order(uint64_t x) {
  const auto a = static_cast<int32_t>(x), b = static_cast<int32_t>(x >> 32);
  const auto u = static_cast<uint32_t>(a), v = static_cast<uint32_t>(b);
  const bool tests[] = {(a < b), (a <= b), (a > b), (a >= b), (a == b),
                        (u < v), (u <= v), (u > v), (u >= v), (u != v)};
  uint64_t result = 0;
  for (const bool test : tests) result = result << 1 | test;
  return result;
}

inline uint64_t shifts_by_data(uint64_t x) {
  const unsigned n = x & 63;
  return x << n ^ x >> (63 - n) ^ static_cast<uint64_t>(static_cast<int64_t>(x) >> n) ^
         static_cast<uint32_t>(static_cast<int32_t>(x) >> n / 2);
}

inline uint64_t powers_of_two(uint64_t x) {
  return x / 1024 + x % 8 + static_cast<uint8_t>(x) / 4 + static_cast<uint16_t>(x) % 32;
}

inline uint64_t constant_division(uint64_t x) {
  int a = -7, b = 2;
  return x + a / b + 16 * (a % b) + 256 * (-a % -b) + 4096 * (a >> 1);
}

inline uint64_t short_circuits(uint64_t x) {
  uint64_t calls = 0;
  const auto bit = [&](int i) {
    calls = calls * 8 + i + 1;
    return (x >> i & 1) != 0;
  };
  const bool value = (bit(0) && bit(1)) || !(bit(2) || bit(3));
  if (bit(4) || (bit(5) && value)) calls += 1000;
  return calls * 2 + value;
}

inline uint64_t switch_falling_through(uint64_t x) {
  uint64_t result = 1;
  switch (static_cast<int>(x & 7) - 2) {
    case -2:
      result += 10;  // falls through
    case 1:
    case 2:
      result *= 3;
      break;
    default:
      result += 100;  // falls through
    case 4:
      if (x & 8) return 7;
      result += 1000;
  }
  return result;
}

inline uint64_t early_return(uint64_t x) {
  for (int i = 0; i < 64; i++) {
    if (x >> i & 1) return i;
  }
  return 64;
}

inline uint64_t break_and_continue(uint64_t x) {
  uint64_t sum = 0;
  int i = 0;
  for (; i < 5; i++) {
    const unsigned digit = x >> 3 * i & 7;
    if (digit == 1) continue;
    if (digit == 2) break;
    for (unsigned j = 0; j < 3; j++) {
      if (j == digit) break;
      sum += digit;
    }
  }
  return sum * 8 + i;
}

inline uint64_t long_search(uint64_t x) {
  int i = 0;
  do {
    const bool found = (x >> i & 1) && (x >> (i + 1) & 1);
    if (found) break;
  } while (++i < 40);
  return i;
}

inline uint64_t jumps(uint64_t x) {
  uint64_t result = 0;
  if (x & 1) goto middle;
  result += 5;
  if (x & 2) goto end;
middle:
  result += 70;
end:
  return result;
}

struct Point {
  ap_int<5> x;
  bool flag;
  ap_uint<70> y;
};
struct Shape {
  uint8_t tag[3];
  Point corners[2];
  int16_t size;
};

inline Point point_of(uint64_t x) { return {x, (x & 32) != 0, ap_uint<70>(x) << 5}; }
inline uint64_t digest(const Point& p) { return (p.x + p.flag * 64 + (p.y >> 7)).to_uint64(); }
inline Point spoiled(Point copy) {
  copy.x = -copy.x;
  return copy;
}

inline uint64_t ternaries_on_objects(uint64_t x) {
  Point a = point_of(x), b = point_of(~x >> 3);
  const Point c = x & 64 ? a : x & 128 ? b : point_of(77);
  (x & 256 ? a : b).x += 3;
  (x & 512 ? a : b) = spoiled(x & 1024 ? a : c);
  return digest(a) + 3 * digest(b) + 5 * digest(c);
}

inline uint64_t nested_aggregates(uint64_t x) {
  Shape shapes[3] = {{{1, 2, 3}, {point_of(x), point_of(x >> 9)}, -4}, {}};
  shapes[2] = shapes[0];
  shapes[x & 1].corners[x >> 1 & 1].x = x >> 8;
  shapes[1 + (x >> 2 & 1)].tag[x >> 3 & 1] = x >> 16;
  uint64_t sum = 0;
  for (const Shape& shape : shapes) {
    for (const uint8_t tag : shape.tag) sum = sum * 2 + tag;
    for (const Point& corner : shape.corners) sum += digest(corner) + shape.size;
  }
  return sum;
}

template <class T>
void exchange(T& a, T& b) {
  const T kept = a;
  a = b;
  b = kept;
}

inline uint64_t references_and_pointers(uint64_t x) {
  uint8_t bytes[5] = {10, 20, 30, 40, 50};
  exchange(bytes[x & 3], bytes[1 + (x >> 2 & 3)]);
  const uint8_t* tail = bytes + 1;
  uint64_t result = tail[static_cast<uint8_t>(x >> 4 & 3)];
  for (const uint8_t* p = bytes; p != bytes + 5; ++p) result = result << 8 | *p;
  return result;
}

template <int N>
uint64_t bits_set(uint64_t x) {
  return bits_set<N / 2>(x) + bits_set<N - N / 2>(x >> N / 2);
}
template <>
inline uint64_t bits_set<1>(uint64_t x) {
  return x & 1;
}
inline uint64_t factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

inline uint64_t recursion_at_compile_time(uint64_t x) { return bits_set<13>(x) + factorial(5); }

enum class Colour : uint8_t { kRed = 3, kGreen = 200 };
enum Direction { kBack = -1, kAhead = 1 };

struct Base {
  explicit Base(int start);
  int total;
  bool odd = true;
};
inline Base::Base(int start) : total(start) {}
struct Derived : Base {
  using Base::Base;
  uint8_t extra = 9;
  Derived& add(int amount) {
    total += amount + extra;
    return *this;
  }
};
struct Doubler {
  int& value;
  ~Doubler() { value *= 2; }
};

inline uint64_t classes_and_enums(uint64_t x) {
  const Colour colour = x & 1 ? Colour::kRed : Colour::kGreen;
  Derived counter(static_cast<uint8_t>(x >> 8));
  for (int i = 0; i < 2; i++) {
    const Doubler doubler{counter.total};
    if (x >> i & 4) break;
    counter.add(static_cast<int>(colour)).add(x & 2 ? kBack : kAhead);
  }
  static_cast<Base&>(counter) = Base(counter.total + 1);
  return counter.total + counter.odd + counter.extra;
}

inline uint64_t bit_references(uint64_t x) {
  ap_uint<100> wide = x;
  wide[x & 63] = wide[99 - (x >> 6 & 31)] == 0;
  wide.range(90, 60) = wide.range(30, 0);
  const int low = x >> 11 & 31;
  wide.range(low + 40, low) = ap_int<9>(x >> 16);
  wide[3] = wide[4];
  return (wide ^ wide >> 50).to_uint64() + (wide[5] << 8);
}

// In C++14, binding a reference to such a member would need a definition of it.
struct Sizes {
  static constexpr int kBits = 3;
};

inline uint64_t constant_members(uint64_t x) {
  ap_uint<20> value = ap_uint<20>(x) << Sizes::kBits;
  value += Sizes::kBits;
  value.range(19, 18) = Sizes::kBits;
  value[Sizes::kBits] = value[0];
  return value;
}

struct Squares {
  uint16_t of[100];
  constexpr Squares() : of() {
    for (int i = 0; i < 70; i++) of[i] = i * i;
  }
};

inline uint64_t rom(uint64_t x) {
  static constexpr Squares kSquares;
  return kSquares.of[(x & 63) + (x >> 6 & 31)] + 65536U * kSquares.of[x >> 11 & 3];
}

struct LargeTables {
  uint64_t wide[64];
  int8_t negative[300];
  bool flags[2][128];
  constexpr LargeTables() : wide(), negative(), flags() {
    for (int i = 0; i < 64; i++) wide[i] = ~uint64_t{0} / (i + 1);
    for (int i = 0; i < 300; i++) negative[i] = static_cast<int8_t>(-(i % 101));
    for (int i = 0; i < 256; i++) flags[i / 128][i % 128] = i % 3 == 0;
  }
};

inline uint64_t rom_modules(uint64_t x) {
  static constexpr LargeTables kTables;
  const int64_t negative = kTables.negative[(x >> 6 & 255) + (x >> 14 & 31)];
  return kTables.wide[x & 63] + 2 * negative + kTables.flags[x >> 27 & 1][x >> 20 & 127];
}

inline uint64_t rom_in_two_dimensions(uint64_t x) {
  static const int8_t kTable[3][5] = {{1, -2, 3, -4, 5}, {6, 7}, {-128, 127, 0, 92, 34}};
  const unsigned row = (x & 1) + (x >> 1 & 1), column = (x >> 2 & 3) + (x >> 4 & 1);
  return kTable[row][column] * 256 + "a\"b\\c\n\xff"[x >> 5 & 7];
}

inline uint64_t rom_of_structs(uint64_t x) {
  static const Point kPoints[3] = {{-3, true, ap_uint<70>(5) << 66}, {}, {15, false, 999}};
  return digest(kPoints[(x & 1) + (x >> 1 & 1)]);
}

#endif
