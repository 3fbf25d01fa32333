// What a placement costs: the length of its wires, the delay of those that limit the clock, and
// the crowding of pins where wires are scarce. The unit is one switch box's length of wire.
#pragma once

#include <cmath>
#include <set>
#include <vector>

#include "circuit.hpp"
#include "lookahead.hpp"
#include "sites.hpp"

// Where a pin is: in a row of a block, or at a fixed point if the block is -1.
struct PinPlace {
  int block, row;
  bool direct;  // a sink that its source reaches inside the block
  Point fixed;
};

class Cost {
 public:
  Cost(Circuit& circuit, const Sites& sites, const Lookahead& lookahead,
       const std::vector<PinPlace>& pins, float wire_limit)
      : circuit_(circuit), sites_(sites), wire_limit_(wire_limit), links_(sites.blocks().size()) {
    for (int x = 0; x < kChipWidth; ++x) {
      for (int y = 0; y < kChipHeight; ++y) {
        const int least = (lookahead.from_cell(x, y) + lookahead.from_cell(-x, -y)) / 2;
        delays_.push_back(static_cast<float>(least) * kDetour + kPinDelay);
      }
    }
    for (const Block& block : sites.blocks()) {
      first_point_.push_back(count(points_));
      points_.resize(points_.size() + block.rows.size(), {0, 0});
    }
    nets_of_.resize(points_.size());
    for (const PinPlace& pin : pins) {
      point_of_.push_back(pin.block < 0 ? count(points_) : first_point_[pin.block] + pin.row);
      if (pin.block < 0) points_.push_back(pin.fixed);
    }
    for (const Circuit::Net& net : circuit.nets()) {
      if (net.source >= 0) add_net(net, pins);
    }
  }

  int nets() const { return count(nets_); }

  // Where something is that shares a net with the block; `choice` is random.
  Point neighbour(int block, uint32_t choice) const {
    const int own = first_point_[block];
    if (nets_of_[own].empty()) return points_[own];
    const std::vector<int>& points = nets_[nets_of_[own][choice % nets_of_[own].size()]].points;
    const size_t pick = (choice >> 12) % (points.size() - 1);
    return points_[points[pick] == own ? points.back() : points[pick]];
  }

  // Recounts all, and weighs delays and crowding anew. `focus` goes from 0 to 1 as the placement
  // settles, and ever fewer connections count as critical.
  void refresh(float focus) {
    for (Tile& tile : tiles_) tile.pins = 0;
    for (int block = 0; block < count(links_); ++block) {
      locate(block, sites_.blocks()[block].at);
      crowd(block, sites_.blocks()[block].at, 1);
    }
    wire_length_ = 0;
    for (Net& net : nets_) {
      net.box = box(net);
      wire_length_ += net.weight * net.box.length();
    }
    weigh_connections(focus);
    set_capacities();
  }

  // What a move adds to the cost. Either keep() or drop() must follow.
  float consider(const Sites::Move& move) {
    ++stamp_;
    touched_.clear();
    float change = 0;
    for (const Sites::Step& step : move) {
      change += crowd(step.block, step.from, -1) + crowd(step.block, step.to, 1);
      change -= timing(step.block);
      shift(step.block, step.to);
      change += timing(step.block);
    }
    for (Touched& touched : touched_) {
      const Net& net = nets_[touched.net];
      if (touched.shrinks) touched.box = box(net);
      change += net.weight * (touched.box.length() - net.box.length());
    }
    return change;
  }

  void keep() {
    for (const Touched& touched : touched_) nets_[touched.net].box = touched.box;
  }

  void drop(const Sites::Move& move) {
    for (const Sites::Step& step : move) {
      crowd(step.block, step.to, -1);
      crowd(step.block, step.from, 1);
      locate(step.block, step.from);
    }
  }

 private:
  static constexpr float kAcross = 1.3F;  // wires across are scarcer than wires up
  // A routed connection takes about kDetour times its least delay, and kPinDelay ps at its ends.
  static constexpr float kDetour = 1.15F, kPinDelay = 250;
  // The bounds of a tile's capacity in pins, and the price of the squared excess.
  static constexpr float kMostPins = 52, kFewestPins = 14, kCrowding = 0.1F;
  static constexpr float kTimingShare = 0.5F;  // what delay weighs in all, beside wire length
  static constexpr float kSharpest = 14;       // the final power to which criticality is raised
  static constexpr float kMemory = 0.8F;  // the share of a connection's weight that a refresh keeps

  struct Box {
    int left, right, bottom, top;
    float length() const {
      return kAcross * static_cast<float>(right - left) + static_cast<float>(top - bottom);
    }
    void cover(Point at) {
      *this = {std::min(left, at.x), std::max(right, at.x), std::min(bottom, at.y),
               std::max(top, at.y)};
    }
  };
  struct Net {
    std::vector<int> points;
    float weight;
    Box box;
    int stamp, slot;
  };
  struct Touched {
    int net;
    Box box;
    bool shrinks;
  };
  struct Connection {
    int sink, from_block, to_block;
    float weight;
  };
  struct Link {
    int from, to;
    float weight;
  };
  struct Tile {
    float pins = 0, capacity = 1000;
  };

  void add_net(const Circuit::Net& net, const std::vector<PinPlace>& pins) {
    std::set<int> points{point_of_[net.source]};
    bool leaves_block = false;
    for (const int sink : net.sinks) {
      points.insert(point_of_[sink]);
      leaves_block |= pins[sink].block != pins[net.source].block;
      if (!pins[sink].direct)
        connections_.push_back({sink, pins[net.source].block, pins[sink].block, 0});
    }
    if (!leaves_block) return;
    for (const int point : points) {
      if (point < count(nets_of_)) nets_of_[point].push_back(nets());
    }
    // A tree through n scattered points is longer than their box's half perimeter by about this.
    const float weight =
        std::max(1.0F, 0.41F * std::sqrt(static_cast<float>(points.size())) + 0.2F);
    nets_.push_back({{points.begin(), points.end()}, weight, {}, 0, 0});
  }

  Box box(const Net& net) const {
    Box found{kChipWidth, 0, kChipHeight, 0};
    for (const int point : net.points) found.cover(points_[point]);
    return found;
  }

  float delay(int from, int to) const {
    const Point a = points_[from], b = points_[to];
    return delays_[std::abs(a.x - b.x) * kChipHeight + std::abs(a.y - b.y)];
  }

  float timing(int block) const {
    float sum = 0;
    for (const Link& link : links_[block]) sum += link.weight * delay(link.from, link.to);
    return sum;
  }

  void locate(int block, Spot at) {
    for (int row = 0; row < count(sites_.blocks()[block].rows); ++row) {
      points_[first_point_[block] + row] = sites_.site(at.column, at.row + row).place;
    }
  }

  // Moves a block's points. A net's box needs a recount only if a point leaves its edge inwards.
  void shift(int block, Spot to) {
    for (int row = 0; row < count(sites_.blocks()[block].rows); ++row) {
      const int point = first_point_[block] + row;
      const Point was = points_[point], now = sites_.site(to.column, to.row + row).place;
      points_[point] = now;
      for (const int index : nets_of_[point]) {
        Net& net = nets_[index];
        if (net.stamp != stamp_) {
          net.stamp = stamp_;
          net.slot = count(touched_);
          touched_.push_back({index, net.box, false});
        }
        Touched& touched = touched_[net.slot];
        touched.shrinks |=
            (now.x > was.x && was.x == net.box.left) || (now.x < was.x && was.x == net.box.right) ||
            (now.y > was.y && was.y == net.box.bottom) || (now.y < was.y && was.y == net.box.top);
        touched.box.cover(now);
      }
    }
  }

  float crowd(int block, Spot at, float sign) {
    float change = 0;
    for (const Block::Row& row : sites_.blocks()[block].rows) {
      const Point place = sites_.site(at.column, at.row++).place;
      Tile& tile = tiles_[place.x * kChipHeight + place.y];
      const float before = std::max(0.0F, tile.pins - tile.capacity);
      tile.pins += sign * static_cast<float>(row.pins);
      const float after = std::max(0.0F, tile.pins - tile.capacity);
      change += after * after - before * before;
    }
    return kCrowding * change;
  }

  void weigh_connections(float focus) {
    for (const Connection& connection : connections_) {
      const float estimate =
          delay(point_of_[circuit_.source(connection.sink)], point_of_[connection.sink]);
      circuit_.set_delay(connection.sink, {0, static_cast<int>(estimate)});
    }
    circuit_.analyse();
    float weighted = 1;
    for (Connection& connection : connections_) {
      const float now = std::pow(circuit_.criticality(connection.sink), 1 + focus * kSharpest);
      connection.weight = kMemory * connection.weight + (1 - kMemory) * now;
      weighted += connection.weight *
                  (static_cast<float>(circuit_.delay(connection.sink).slow) - delays_[0]);
    }
    const float scale = kTimingShare * wire_length_ / std::max(weighted, 1.0F);
    constexpr float kNegligible = 0.0005F;
    for (std::vector<Link>& links : links_) links.clear();
    for (const Connection& connection : connections_) {
      const Link link{point_of_[circuit_.source(connection.sink)], point_of_[connection.sink],
                      connection.weight * scale};
      if (link.weight < kNegligible || connection.from_block == connection.to_block) continue;
      if (connection.from_block >= 0) links_[connection.from_block].push_back(link);
      if (connection.to_block >= 0) links_[connection.to_block].push_back(link);
    }
  }

  // Each net's wire is spread evenly over its box. Where the sum is above the limit, a tile takes
  // fewer pins than before, and elsewhere more.
  void set_capacities() {
    constexpr int kRows = kChipHeight + 1, kBlur = 2;
    std::vector<float> demand(static_cast<size_t>(kChipWidth + 1) * kRows);
    for (const Net& net : nets_) {
      const int left = std::max(net.box.left - kBlur, 0),
                right = std::min(net.box.right + kBlur + 1, +kChipWidth);
      const int bottom = std::max(net.box.bottom - kBlur, 0),
                top = std::min(net.box.top + kBlur + 1, +kChipHeight);
      const float share =
          net.weight * net.box.length() / static_cast<float>((right - left) * (top - bottom));
      demand[left * kRows + bottom] += share;
      demand[right * kRows + bottom] -= share;
      demand[left * kRows + top] -= share;
      demand[right * kRows + top] += share;
    }
    std::vector<float> sums(kChipHeight);
    for (int x = 0; x < kChipWidth; ++x) {
      float column = 0;
      for (int y = 0; y < kChipHeight; ++y) {
        column += demand[x * kRows + y];
        sums[y] += column;
        float& capacity = tiles_[x * kChipHeight + y].capacity;
        capacity *= std::sqrt(wire_limit_ / std::max(sums[y], 1.0F));
        capacity = std::max(+kFewestPins, std::min(capacity, +kMostPins));
      }
    }
  }

  Circuit& circuit_;
  const Sites& sites_;
  float wire_limit_, wire_length_ = 0;
  int stamp_ = 0;
  std::vector<float> delays_;
  std::vector<Point> points_;
  std::vector<int> first_point_, point_of_;
  std::vector<Net> nets_;
  std::vector<std::vector<int>> nets_of_;
  std::vector<Touched> touched_;
  std::vector<Connection> connections_;
  std::vector<std::vector<Link>> links_;
  std::vector<Tile> tiles_{static_cast<size_t>(kChipWidth * kChipHeight)};
};
