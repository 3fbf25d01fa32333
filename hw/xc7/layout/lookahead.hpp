// The least delay that remains from any wire to a cell some way off, when nothing is in the way.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <queue>
#include <vector>

#include "graph.hpp"

// The chip repeats itself, so one search, backwards from one switch box, serves for all.
class Lookahead {
 public:
  // The delays from the tracks of one switch box.
  struct Row {
    const uint16_t* delays;
    int beyond;
    int operator[](int track) const { return delays[track] + beyond; }
  };

  explicit Lookahead(const Graph& graph) : columns_(graph.tracks() + 1) {
    const std::vector<uint16_t> remaining = search(graph);
    table_.assign(static_cast<size_t>(2 * kReachX + 1) * (2 * kReachY + 1) * columns_, kUnknown);
    for (int dx = -kReachX; dx <= kReachX; ++dx) {
      for (int dy = -kReachY; dy <= kReachY; ++dy) fill(graph, remaining, dx, dy);
    }
  }

  Row row(Point from, Point to) const {
    const bool crosses_gap = std::max(from.y, to.y) >= kGapBottom &&
                             std::min(from.x, to.x) < kGapLeft &&
                             std::max(from.x, to.x) >= kGapLeft + kGapWidth;
    const int gap = from.x > to.x ? kGapWidth : -kGapWidth;
    return row(from.x - to.x - (crosses_gap ? gap : 0), from.y - to.y);
  }

  // From a cell's output.
  int between(Point from, Point to) const { return row(from, to)[columns_ - 1]; }
  int from_cell(int dx, int dy) const { return row(dx, dy)[columns_ - 1]; }

 private:
  static constexpr int kCentreX = 40, kCentreY = 100, kReachX = 16, kReachY = 30, kMargin = 4;
  static constexpr int kBeyondX = 45, kBeyondY = 30;  // picoseconds a step, on long wires
  static constexpr uint16_t kUnknown = 6000;

  Row row(int dx, int dy) const {
    const int x = std::max(-kReachX, std::min(dx, +kReachX));
    const int y = std::max(-kReachY, std::min(dy, +kReachY));
    return {&table_[index(x, y)], kBeyondX * std::abs(dx - x) + kBeyondY * std::abs(dy - y)};
  }

  size_t index(int dx, int dy) const {
    return static_cast<size_t>((dx + kReachX) * (2 * kReachY + 1) + dy + kReachY) * columns_;
  }

  static bool within_reach(Point at) {
    return std::abs(at.x - kCentreX) <= kReachX + kMargin &&
           std::abs(at.y - kCentreY) <= kReachY + kMargin;
  }

  static std::vector<uint16_t> search(const Graph& graph) {
    using Entry = std::pair<int, int>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
    std::vector<uint16_t> remaining(graph.nodes(), +kUnknown);
    const auto reach = [&](int node, int delay) {
      if (delay >= remaining[node]) return;
      remaining[node] = delay;
      queue.emplace(delay, node);
    };
    const int centre = graph.switch_box({kCentreX, kCentreY});
    for (const auto& wire : graph.type(centre).wires) {
      if (wire.first.find("IMUX") == 0) reach(graph.node(centre, wire.second), 0);
    }
    while (!queue.empty()) {
      const int delay = queue.top().first, node = queue.top().second;
      queue.pop();
      if (delay > remaining[node]) continue;
      graph.each_wire(node, [&](int tile, int wire) {
        if (!graph.type(tile).is_switch_box || !within_reach(with_gap_closed(graph.place(tile))))
          return;
        for (const Graph::Switch& edge : graph.type(tile).uphill[wire]) {
          reach(graph.node(tile, edge.wire), delay + graph.delay(edge, node).slow);
        }
      });
    }
    return remaining;
  }

  void fill(const Graph& graph, const std::vector<uint16_t>& remaining, int dx, int dy) {
    const int tile = graph.switch_box(with_gap_open({kCentreX + dx, kCentreY + dy}));
    if (tile < 0) throw std::runtime_error("the chip database is not that of an xc7z020");
    const Graph::TileType& type = graph.type(tile);
    uint16_t* row = &table_[index(dx, dy)];
    int outputs = 0, sum = 0;
    for (int wire = 0; wire < static_cast<int>(type.names.size()); ++wire) {
      const uint16_t delay = remaining[graph.node(tile, wire)];
      if (type.tracks[wire] >= 0) row[type.tracks[wire]] = delay;
      if (type.names[wire].find("LOGIC_OUTS") == 0) {
        ++outputs;
        sum += delay;
      }
    }
    row[columns_ - 1] = sum / std::max(outputs, 1);
  }

  int columns_;
  std::vector<uint16_t> table_;
};
