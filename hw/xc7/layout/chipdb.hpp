// The records of nextpnr's chip database, version 6, as far as routing reads them.
#pragma once

#include <cstdint>
#include <fstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace chipdb {

// Pointers are offsets from their own address, so no record may be copied.
template <typename T>
struct Pointer {
  int32_t offset;
  const T* get() const {
    return reinterpret_cast<const T*>(reinterpret_cast<const char*>(this) + offset);
  }
};

template <typename T>
struct Array {
  Pointer<T> first;
  int32_t size;
  const T& operator[](int index) const { return first.get()[index]; }
  const T* begin() const { return first.get(); }
  const T* end() const { return first.get() + size; }
};

using Unread = Array<char>;

struct Wire {
  int32_t name, type, tile_wire, constant, flags, timing;
  Unread uphill, downhill, bel_pins;
};

enum PipKind : uint32_t { kTilePip = 0, kLutPermutation = 4, kLutRouteThrough = 5 };

struct PipDetail {
  int32_t site, bel, config;
};

struct Pip {
  int32_t from, to;
  uint32_t type, kind;
  int32_t timing;
  Pointer<PipDetail> detail;
};

struct TileType {
  int32_t name;
  Unread bels;
  Array<Wire> wires;
  Array<Pip> pips;
  Unread groups;
  int32_t detail;
};

struct TileDetail {
  int32_t name;
  int16_t x, y;  // as in the tile's name: in switch boxes, for the tiles that have one
};

struct Tile {
  int32_t name, type, shape;
  Pointer<TileDetail> detail;
};

// A node is one conductor, which has a name in each tile that it crosses.
struct NodeWire {
  int16_t dx, dy, wire;
};

struct NodeShape {
  Array<NodeWire> wires;
  int32_t timing;
};

struct NodeLink {
  int16_t dx;  // or kAlone, or kRoot
  uint16_t dy, wire;
  int shape() const { return static_cast<int>(dy | uint32_t{wire} << 16); }
};
constexpr int16_t kAlone = 0x7000, kRoot = 0x7001;

struct TileShape {
  Array<NodeLink> links;
  int32_t timing;
};

struct Corners {
  int32_t fast_min, fast_max, slow_min, slow_max;
};

// Picoseconds, attofarads and ohms.
struct PipTiming {
  Corners delay, capacitance, resistance;
  uint32_t flags;
};

struct NodeTiming {
  Corners capacitance, resistance, delay;
};

struct SpeedGrade {
  int32_t name;
  Array<PipTiming> pips;
  Array<NodeTiming> nodes;
};

struct Names {
  int32_t built_in;  // nextpnr itself holds this many; no wire that we route is among them
  Array<Pointer<char>> rest;
};

struct Chip {
  int32_t magic, version, width, height;
  Pointer<char> family, name, generator;
  Array<TileType> types;
  Array<Tile> tiles;
  Array<NodeShape> node_shapes;
  Array<TileShape> tile_shapes;
  Unread packages;
  Array<SpeedGrade> speed_grades;
  Pointer<Names> names;

  std::string text(int id) const {
    const Names& table = *names.get();
    return id < table.built_in ? "" : table.rest[id - table.built_in].get();
  }
};

class File {
 public:
  explicit File(const std::string& path) {
    constexpr int32_t kMagic = 0x00ca7ca7, kVersion = 6;
    std::ifstream in(path, std::ios::binary | std::ios::ate);
    const std::streamoff bytes = in ? std::streamoff{in.tellg()} : 0;
    words_.resize(bytes / 4 + 1);
    in.seekg(0).read(reinterpret_cast<char*>(words_.data()), bytes);
    if (words_[0] <= 0 || words_[0] % 4 != 0 || words_[0] > bytes - int{sizeof(Chip)} ||
        chip().magic != kMagic || chip().version != kVersion) {
      throw std::runtime_error(path + " is not a chip database of version 6, as nextpnr 0.11 has");
    }
  }

  const Chip& chip() const { return *reinterpret_cast<const Pointer<Chip>*>(words_.data())->get(); }

 private:
  std::vector<int32_t> words_;
};

}  // namespace chipdb
