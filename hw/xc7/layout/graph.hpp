// The chip's wires as a graph. Its edges, the switches, are kept once for each type of tile.
#pragma once

#include <map>
#include <regex>
#include <string>
#include <unordered_map>
#include <vector>

#include "chipdb.hpp"

struct Point {
  int x, y;  // in switch boxes
};

// Above its lowest clock regions the chip has no switch boxes in six columns, where the
// configuration logic is. A wire crosses those as if they were not there.
constexpr int kChipWidth = 74, kChipHeight = 150, kGapLeft = 44, kGapWidth = 6, kGapBottom = 50;

inline Point with_gap_closed(Point at) {
  return {at.y >= kGapBottom && at.x >= kGapLeft ? at.x - kGapWidth : at.x, at.y};
}

inline Point with_gap_open(Point at) {
  return {at.y >= kGapBottom && at.x >= kGapLeft ? at.x + kGapWidth : at.x, at.y};
}

// In picoseconds, at the fast corner and at the slow one.
struct Delay {
  int fast, slow;
  Delay operator+(Delay other) const { return {fast + other.fast, slow + other.slow}; }
};

// The delays in a slice, by FROM>TO. FROM is empty for a way into the slice.
using SiteDelays = std::map<std::string, Delay>;

class Graph {
 public:
  struct Switch {
    int pip;
    uint16_t wire;  // its other end
    uint16_t fast, slow, resistance;
    int16_t track;  // which general wire of a switch box it drives, or -1 if it leads to a cell
  };

  struct TileType {
    std::vector<std::string> names;
    std::unordered_map<std::string, int> wires;
    std::vector<int16_t> tracks;
    std::vector<std::vector<Switch>> downhill, uphill;
    bool is_switch_box = false;
  };

  Graph(const chipdb::Chip& chip, const SiteDelays& site_delays) : chip_(chip) {
    for (const chipdb::TileType& type : chip.types) types_.push_back(read_type(type, site_delays));
    int wires = 0;
    for (int tile = 0; tile < tiles(); ++tile) {
      const chipdb::TileDetail& detail = *chip.tiles[tile].detail.get();
      places_.push_back({detail.x, detail.y});
      first_wire_.push_back(wires);
      wires += static_cast<int>(type(tile).names.size());
      if (type(tile).is_switch_box) switch_boxes_[{detail.x, detail.y}] = tile;
    }
    node_of_.assign(wires, -1);
    for (int tile = 0; tile < tiles(); ++tile) add_nodes(tile);
  }

  int tiles() const { return chip_.tiles.size; }
  int nodes() const { return static_cast<int>(nodes_.size()); }
  int tracks() const { return static_cast<int>(track_names_.size()); }
  const TileType& type(int tile) const { return types_[chip_.tiles[tile].type]; }
  Point place(int tile) const { return places_[tile]; }
  int node(int tile, int wire) const { return node_of_[first_wire_[tile] + wire]; }
  int tile_of(int node) const { return nodes_[node].tile; }

  // The tile of the switch box there, or -1.
  int switch_box(Point at) const {
    const auto found = switch_boxes_.find({at.x, at.y});
    return found == switch_boxes_.end() ? -1 : found->second;
  }

  // The node of a wire that is named as nextpnr names it: X12Y34/NAME. If the wire has an
  // inverter, the cell's pin is behind that.
  int find(const std::string& name) const {
    const size_t y = name.find('Y'), slash = name.find('/');
    const int tile = std::stoi(name.substr(y + 1)) * chip_.width + std::stoi(name.substr(1));
    auto found = type(tile).wires.find(name.substr(slash + 1) + "INV_OUT");
    if (found == type(tile).wires.end()) found = type(tile).wires.find(name.substr(slash + 1));
    if (found == type(tile).wires.end()) throw std::runtime_error("the chip has no wire " + name);
    return node(tile, found->second);
  }

  std::string node_name(int node) const {
    const Node& root = nodes_[node];
    return tile_name(root.tile) + '/' + type(root.tile).names[root.wire];
  }

  std::string pip_name(int tile, int index) const {
    const chipdb::Pip& pip = chip_.types[chip_.tiles[tile].type].pips[index];
    return tile_name(tile) + '/' + type(tile).names[pip.to] + '/' + type(tile).names[pip.from];
  }

  // Through a switch and along the node that it drives.
  Delay delay(const Switch& through, int driven) const {
    const int charging = through.resistance * nodes_[driven].femtofarads / 1000;
    return {through.fast + charging, through.slow + charging};
  }

  // Calls visit(tile, wire) for each of a node's names.
  template <typename Visit>
  void each_wire(int node, Visit visit) const {
    const Node& root = nodes_[node];
    const chipdb::NodeShape* shape = shape_at(root.tile, root.wire);
    if (shape == nullptr) return visit(root.tile, int{root.wire});
    for (const chipdb::NodeWire& at : shape->wires) {
      visit(root.tile + at.dy * chip_.width + at.dx, int{at.wire});
    }
  }

 private:
  struct Node {
    int tile;
    uint16_t wire, femtofarads;
  };

  // A switch loads the wire before it. That wire's driver usually has other loads too.
  static constexpr int kLeastOhms = 1100, kUsualOhms = 2500;

  static std::string in_slice(const std::string& wire) {
    return wire.find("SLICE") == 0 ? wire.substr(wire.find('.') + 1) : "";
  }

  std::string tile_name(int tile) const {
    return 'X' + std::to_string(tile % chip_.width) + 'Y' + std::to_string(tile / chip_.width);
  }

  const chipdb::NodeLink* link(int tile, int wire) const {
    const auto& links = chip_.tile_shapes[chip_.tiles[tile].shape].links;
    return wire < links.size && links[wire].dx != chipdb::kAlone ? &links[wire] : nullptr;
  }

  const chipdb::NodeShape* shape_at(int tile, int root) const {
    const chipdb::NodeLink* found = link(tile, root);
    return found == nullptr ? nullptr : &chip_.node_shapes[found->shape()];
  }

  void add_nodes(int tile) {
    for (int wire = 0; wire < static_cast<int>(type(tile).names.size()); ++wire) {
      const chipdb::NodeLink* found = link(tile, wire);
      if (found != nullptr && found->dx != chipdb::kRoot) continue;
      const chipdb::NodeShape* shape = shape_at(tile, wire);
      int load = 0;
      if (shape != nullptr && shape->timing >= 0) {
        load = chip_.speed_grades[0].nodes[shape->timing].capacitance.slow_max / 1000;
      }
      const int added = nodes();
      nodes_.push_back({tile, static_cast<uint16_t>(wire), static_cast<uint16_t>(load)});
      each_wire(added, [&](int in, int as) { node_of_[first_wire_[in] + as] = added; });
    }
  }

  int16_t track(const std::string& wire) {
    static const std::regex general(
        R"([NSEW][NSEWLR]\dBEG.*|L[HV].*|(BYP|FAN)_(ALT|BOUNCE)\d|GFAN\d)");
    static const std::regex side("_L");
    if (!std::regex_match(wire, general)) return -1;
    const auto next = static_cast<int16_t>(track_names_.size());
    return track_names_.emplace(std::regex_replace(wire, side, ""), next).first->second;
  }

  // Left out: paths through a cell, the swaps of LUT pins, which the router makes in its own way,
  // and the block RAMs' address cascades.
  static bool usable(const chipdb::Pip& pip, const TileType& type) {
    const int config = pip.detail.get()->config;
    if (pip.kind == chipdb::kLutPermutation) return (config & 0xF) == (config >> 4 & 0xF);
    if (pip.kind == chipdb::kTilePip && config == 1) return false;
    return pip.kind != chipdb::kLutRouteThrough && type.names[pip.from].find("BRAM_CASC") != 0;
  }

  TileType read_type(const chipdb::TileType& record, const SiteDelays& site_delays) {
    TileType type;
    for (const chipdb::Wire& wire : record.wires) {
      type.names.push_back(chip_.text(wire.name));
      type.wires.emplace(type.names.back(), type.names.size() - 1);
    }
    type.is_switch_box = type.wires.count("EE2BEG0") != 0 && type.wires.count("GFAN0") != 0;
    for (const std::string& name : type.names) {
      type.tracks.push_back(type.is_switch_box ? track(name) : int16_t{-1});
    }
    type.downhill.resize(type.names.size());
    type.uphill.resize(type.names.size());
    for (int index = 0; index < record.pips.size; ++index) {
      const chipdb::Pip& pip = record.pips[index];
      if (!usable(pip, type)) continue;
      Switch edge{index, static_cast<uint16_t>(pip.to), 0, 0, 0, type.tracks[pip.to]};
      const auto listed =
          site_delays.find(in_slice(type.names[pip.from]) + '>' + in_slice(type.names[pip.to]));
      if (listed != site_delays.end()) {
        edge.fast = listed->second.fast;
        edge.slow = listed->second.slow;
      } else if (pip.kind == chipdb::kTilePip && pip.timing >= 0) {
        const chipdb::PipTiming& timing = chip_.speed_grades[0].pips[pip.timing];
        const int load = timing.capacitance.slow_max;
        edge.fast = timing.delay.fast_min + load * kLeastOhms / 1000000;
        edge.slow = timing.delay.slow_max + load * kUsualOhms / 1000000;
        edge.resistance = timing.resistance.slow_max;
      }
      type.downhill[pip.from].push_back(edge);
      edge.wire = pip.from;
      type.uphill[pip.to].push_back(edge);
    }
    return type;
  }

  const chipdb::Chip& chip_;
  std::vector<TileType> types_;
  std::map<std::string, int16_t> track_names_;
  std::vector<Point> places_;
  std::map<std::pair<int, int>, int> switch_boxes_;
  std::vector<int> first_wire_, node_of_;
  std::vector<Node> nodes_;
};
