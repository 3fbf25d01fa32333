// Which block stands where, and the rules by which blocks share a slice.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "circuit.hpp"
#include "graph.hpp"

// A site is a slice, a DSP or half a block RAM. Sites of one kind stand in columns.
// A slice has four lanes, and each has three slots: LUT, flip-flop, and the input that bypasses
// the LUT. Slot s of lane l is bit 4 * s + l of a mask.
constexpr int kLanes = 4, kSlots = 12;

struct Spot {
  int column, row, lane;
};

// Cells that move as one: a LUT and its flip-flop, a carry chain, a cascade of DSPs.
struct Block {
  struct Row {
    unsigned slots;
    int control;  // the flip-flops' clock, enable and reset, which a slice shares; or 0
    int pins;
  };
  int kind, needs_memory;
  int lanes;       // 1, 2 or 4; it starts at a multiple of this
  int row_stride;  // and at a row that is a multiple of this
  std::vector<Row> rows;
  Spot at{-1, 0, 0};
};

class Sites {
 public:
  struct Site {
    bool exists = false, has_memory = false;
    Point place{};
    unsigned slots = 0;
    int control = 0;
    std::array<int, kSlots> owners{};  // of the slots that are taken
  };

  struct Column {
    int kind, x;
    std::vector<Site> sites;
  };

  explicit Sites(std::istream& in) : columns_(read(in)) {
    for (Column& column : columns_) {
      in >> column.kind >> column.x;
      column.sites.resize(read(in));
      for (Site& site : column.sites) {
        in >> site.exists >> site.has_memory >> site.place.y;
        site.place = with_gap_closed({column.x, site.place.y});
      }
    }
    blocks_.resize(read(in));
    for (Block& block : blocks_) {
      in >> block.kind >> block.needs_memory >> block.lanes >> block.row_stride;
      block.rows.resize(read(in));
      for (Block::Row& row : block.rows) in >> row.slots >> row.control >> row.pins;
    }
  }

  const std::vector<Block>& blocks() const { return blocks_; }
  const std::vector<Column>& columns() const { return columns_; }
  const Site& site(int column, int row) const { return columns_[column].sites[row]; }

  bool fits(int index, Spot at) const {
    const Block& block = blocks_[index];
    const Column& column = columns_[at.column];
    if (at.row < 0 || at.row + count(block.rows) > count(column.sites)) return false;
    if (at.row % block.row_stride != 0) return false;
    const Site* site = &column.sites[at.row];
    for (const Block::Row& row : block.rows) {
      if (!site->exists || (site->slots & row.slots << at.lane) != 0) return false;
      if (block.needs_memory != 0 && !site->has_memory) return false;
      if (row.control != 0 && site->control != 0 && row.control != site->control) return false;
      ++site;
    }
    return true;
  }

  void put(int index, Spot at) {
    Block& block = blocks_[index];
    block.at = at;
    Site* site = &columns_[at.column].sites[at.row];
    for (const Block::Row& row : block.rows) {
      site->slots |= row.slots << at.lane;
      if (row.control != 0) site->control = row.control;
      for (unsigned left = row.slots << at.lane; left != 0; left &= left - 1) {
        site->owners[__builtin_ctz(left)] = index;
      }
      ++site;
    }
  }

  void lift(int index) {
    constexpr unsigned kFlipFlops = 0xF0;
    const Block& block = blocks_[index];
    Site* site = &columns_[block.at.column].sites[block.at.row];
    for (const Block::Row& row : block.rows) {
      site->slots &= ~(row.slots << block.at.lane);
      if ((site->slots & kFlipFlops) == 0) site->control = 0;
      ++site;
    }
  }

  struct Step {
    int block;
    Spot from, to;
  };
  using Move = std::vector<Step>;

  // Makes all the steps, or none if one of them breaks a rule.
  bool make(const Move& move) {
    for (const Step& step : move) lift(step.block);
    size_t made = 0;
    for (; made < move.size() && fits(move[made].block, move[made].to); ++made) {
      put(move[made].block, move[made].to);
    }
    if (made == move.size()) return true;
    undo(move, made);
    return false;
  }

  void undo(const Move& move, size_t made) {
    for (size_t i = 0; i < made; ++i) lift(move[i].block);
    for (const Step& step : move) put(step.block, step.from);
  }

  // A block of a lane or two changes places with those that hold the slots it needs.
  bool plan_lane_swap(int index, Spot to, Move& move) const {
    const Block& block = blocks_[index];
    const Spot from = block.at;
    move.push_back({index, from, to});
    const Site& target = site(to.column, to.row);
    for (unsigned left = target.slots & block.rows[0].slots << to.lane; left != 0;
         left &= left - 1) {
      const int other = target.owners[__builtin_ctz(left)];
      if (blocks_[other].lanes > block.lanes) return false;
      add(move, other, {from.column, from.row, blocks_[other].at.lane - to.lane + from.lane});
    }
    return true;
  }

  // Two runs of sites exchange all that they hold. The runs grow until they cut no block.
  bool plan_site_swap(int index, Spot to, Move& move) const {
    constexpr int kMostGrowth = 8;
    const Spot from = blocks_[index].at;
    const int height = count(blocks_[index].rows);
    int low = 0, high = height;
    for (int done_low = 0, done_high = 0; done_low > low || done_high < high;) {
      const int offset = done_high < high ? done_high++ : --done_low;
      if (!take_site(from, to, offset, move, low, high) ||
          !take_site(to, from, offset, move, low, high) || high - low > height + kMostGrowth) {
        return false;
      }
    }
    return from.column != to.column || std::abs(from.row - to.row) >= high - low;
  }

 private:
  void add(Move& move, int index, Spot to) const {
    for (const Step& step : move) {
      if (step.block == index) return;
    }
    move.push_back({index, blocks_[index].at, to});
  }

  bool take_site(Spot from, Spot to, int offset, Move& move, int& low, int& high) const {
    const int row = from.row + offset;
    if (row < 0 || row >= count(columns_[from.column].sites)) return false;
    const Site& taken = site(from.column, row);
    for (unsigned left = taken.slots; left != 0; left &= left - 1) {
      const int index = taken.owners[__builtin_ctz(left)];
      const Block& block = blocks_[index];
      const int base = block.at.row - from.row;
      low = std::min(low, base);
      high = std::max(high, base + count(block.rows));
      add(move, index, {to.column, to.row + base, block.at.lane});
    }
    return true;
  }

  std::vector<Column> columns_;
  std::vector<Block> blocks_;
};
