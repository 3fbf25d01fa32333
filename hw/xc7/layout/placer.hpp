// Placement by simulated annealing. Every state on the way obeys the slices' rules.
#pragma once

#include <cmath>
#include <iostream>
#include <numeric>
#include <random>
#include <vector>

#include "cost.hpp"
#include "sites.hpp"

class Placer {
 public:
  Placer(Sites& sites, Cost& cost, unsigned seed) : sites_(sites), cost_(cost), state_(seed) {
    for (int index = 0; index < count(sites.columns()); ++index) {
      const size_t kind = sites.columns()[index].kind;
      columns_.resize(std::max(columns_.size(), kind + 1));
      columns_[kind].push_back(index);
    }
  }

  // Finds some place for each block, the awkward ones first. Returns one that has none, or -1.
  int start() {
    const std::vector<Block>& blocks = sites_.blocks();
    std::vector<int> order(blocks.size());
    std::iota(order.begin(), order.end(), 0);
    const auto awkwardness = [&](int index) {
      const Block& block = blocks[index];
      return std::make_tuple(block.needs_memory, count(block.rows), block.lanes,
                             block.rows[0].control, block.rows[0].slots);
    };
    std::stable_sort(order.begin(), order.end(),
                     [&](int a, int b) { return awkwardness(a) > awkwardness(b); });
    std::vector<std::vector<Spot>> spots(columns_.size());
    for (size_t kind = 0; kind < columns_.size(); ++kind) spots[kind] = nearest_first(kind);
    size_t next = 0;
    for (int i = 0; i < count(order); ++i) {
      const Block& block = blocks[order[i]];
      if (i == 0 || block.kind != blocks[order[i - 1]].kind ||
          awkwardness(order[i]) != awkwardness(order[i - 1]))
        next = 0;
      if (!put_from(order[i], spots.at(block.kind), next)) return order[i];
    }
    return -1;
  }

  void anneal(float effort) {
    const int blocks = count(sites_.blocks());
    if (blocks == 0) return;
    const int moves = static_cast<int>(effort * std::pow(blocks, 4.0 / 3)) + 1;
    constexpr float kHottest = 30, kColdest = 0.15F;
    constexpr int kSteps = 200;
    for (int step = 0; step <= kSteps; ++step) {
      const float done = static_cast<float>(step) / kSteps;
      const float temperature = step == kSteps ? 0 : kHottest * std::pow(kColdest / kHottest, done);
      cost_.refresh(std::min(1.0F, 1.5F * done));
      int tried = 0, kept = 0;
      for (int i = 0; i < moves; ++i) {
        const int block = below(blocks);
        const bool drawn = below(100) < kDrawn;
        if (!plan(block, drawn ? among_neighbours(block) : around(place(block), range_)) ||
            !sites_.make(move_))
          continue;
        const bool better = settle(temperature);
        tried += drawn ? 0 : 1;
        kept += !drawn && better ? 1 : 0;
      }
      // The range shrinks so that a steady share of the moves is kept.
      const float share = static_cast<float>(kept) / static_cast<float>(std::max(tried, 1));
      range_ = std::max(2.0F, std::min(range_ * (1 - kKept + share), 60.0F));
      if (step % 10 == 0) std::cout << "progress " << 100 * step / kSteps << '\n' << std::flush;
    }
  }

 private:
  static constexpr int kDrawn = 20;  // the percentage of moves that go among a block's neighbours
  static constexpr float kKept = 0.25F;

  // SplitMix64: the standard library's distributions differ from one compiler to the next.
  uint32_t random() {
    uint64_t z = state_ += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z >> 32;
  }
  int below(int limit) { return static_cast<int>(uint64_t{random()} * limit >> 32); }

  Point place(int block) const {
    const Spot at = sites_.blocks()[block].at;
    return sites_.site(at.column, at.row).place;
  }

  Point around(Point centre, float range) {
    const int reach = static_cast<int>(range);
    return {centre.x + below(2 * reach + 1) - reach, centre.y + below(2 * reach + 1) - reach};
  }

  Point among_neighbours(int block) {
    const Point a = cost_.neighbour(block, random()), b = cost_.neighbour(block, random());
    return around({(a.x + b.x) / 2, (a.y + b.y) / 2}, 2);
  }

  std::vector<Spot> nearest_first(size_t kind) const {
    const Point middle{34, 90};  // of the logic beside the processor
    std::vector<Spot> spots;
    for (const int column : columns_[kind]) {
      for (int row = 0; row < count(sites_.columns()[column].sites); ++row)
        spots.push_back({column, row, 0});
    }
    const auto distance = [&](Spot spot) {
      const Point at = sites_.site(spot.column, spot.row).place;
      return std::abs(at.x - middle.x) + std::abs(at.y - middle.y);
    };
    std::stable_sort(spots.begin(), spots.end(),
                     [&](Spot a, Spot b) { return distance(a) < distance(b); });
    return spots;
  }

  bool put_from(int block, const std::vector<Spot>& spots, size_t& next) {
    for (size_t tried = 0; tried < spots.size(); ++tried, next = (next + 1) % spots.size()) {
      for (Spot spot = spots[next]; spot.lane < kLanes; spot.lane += sites_.blocks()[block].lanes) {
        if (!sites_.fits(block, spot)) continue;
        sites_.put(block, spot);
        return true;
      }
    }
    return false;
  }

  // One of the two columns of this kind that are nearest to x.
  int column_near(int kind, int x) {
    const std::vector<int>& columns = columns_[kind];
    const auto at = std::lower_bound(columns.begin(), columns.end(), x,
                                     [&](int column, int wanted) {
                                       return sites_.columns()[column].x < wanted;
                                     }) -
                    columns.begin();
    const bool exact = at + 1 < count(columns) && sites_.columns()[columns[at + 1]].x == x;
    const int pick = static_cast<int>(at) + below(2) - (exact ? 0 : 1);
    return columns[std::max(0, std::min(pick, count(columns) - 1))];
  }

  bool plan(int index, Point target) {
    const Block& block = sites_.blocks()[index];
    if (target.y < 0 || target.y >= kChipHeight) return false;
    const int column = column_near(block.kind, with_gap_open(target).x);
    const int row = target.y * count(sites_.columns()[column].sites) / kChipHeight;
    const Spot to{column, row - row % block.row_stride, below(kLanes / block.lanes) * block.lanes};
    if (!sites_.site(to.column, to.row).exists ||
        (to.column == block.at.column && to.row == block.at.row))
      return false;
    move_.clear();
    constexpr int kWholeSlices = 16;  // one move in so many
    if (block.lanes < kLanes && below(kWholeSlices) != 0)
      return sites_.plan_lane_swap(index, to, move_);
    if (block.lanes == kLanes && below(2) == 0 && sites_.fits(index, to)) {
      move_.push_back({index, block.at, to});
      return true;
    }
    return sites_.plan_site_swap(index, to, move_);
  }

  bool settle(float temperature) {
    const float change = cost_.consider(move_);
    constexpr float kRandomRange = 4294967296.0F;
    if (change <= 0 ||
        (change < 16 * temperature &&
         static_cast<float>(random()) < kRandomRange * std::exp(-change / temperature))) {
      cost_.keep();
      return true;
    }
    cost_.drop(move_);
    sites_.undo(move_, move_.size());
    return false;
  }

  Sites& sites_;
  Cost& cost_;
  uint64_t state_;
  float range_ = 30;
  std::vector<std::vector<int>> columns_;  // of each kind, from left to right
  Sites::Move move_;
};
