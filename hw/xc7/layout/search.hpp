// The cheapest way from a net's tree of wires to one more sink, by A*.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "circuit.hpp"
#include "graph.hpp"
#include "lookahead.hpp"

// One wire of a routed net. Its parent comes before it; a root has none, and no switch.
struct Branch {
  int node, parent, tile, pip;
  Delay delay;
};
using Tree = std::vector<Branch>;

struct Goal {
  const std::vector<int>& nodes;  // any one will do: a LUT's pins are interchangeable
  float criticality;              // from 0, to avoid other nets, to nearly 1, to be quick
  int least_delay;
  int constant;  // 0 or 1 if the net may start at any source of that value, else -1
};

class Search {
 public:
  // How many nets use a wire now, and how contested it has been.
  struct Use {
    float history = 0;
    int16_t nets = 0;
  };

  Search(const Graph& graph, const Lookahead& lookahead)
      : graph_(graph), lookahead_(lookahead), states_(graph.nodes()), entrances_(graph.tiles()) {}

  Use& use(int node) { return states_[node].use; }
  void set_pressure(float pressure) { pressure_ = pressure; }

  // Grows the tree, and returns the branch that ends at the goal, or -1 if there is no way.
  int extend(Tree& tree, const Goal& goal) {
    ++stamp_;
    radius_ = 0;
    queue_.clear();
    steps_.clear();
    criticality_ = goal.criticality;
    least_delay_ = goal.least_delay;
    mark_approach(goal);
    for (int index = 0; index < count(tree); ++index) {
      const int node = tree[index].node;
      if (std::find(goal.nodes.begin(), goal.nodes.end(), node) != goal.nodes.end()) return index;
    }
    seed(tree, goal.constant);
    while (!queue_.empty() && (least_delay_ <= 0 || count(steps_) < kMostDetourSteps)) {
      std::pop_heap(queue_.begin(), queue_.end());
      const int index = queue_.back().step;
      queue_.pop_back();
      State& state = states_[steps_[index].branch.node];
      if (state.rank == kClosed && steps_[index].branch.pip >= 0) continue;
      state.rank = kClosed;
      const Approach* approach = approach_at(steps_[index].branch.node);
      if (approach != nullptr && approach->is_goal) return graft(tree, index);
      expand(index, approach != nullptr);
    }
    return -1;
  }

 private:
  static constexpr float kClosed = -1;
  static constexpr int kMostDetourSteps = 50000;
  static constexpr float kGreed = 1.25F;   // above 1, a quicker search for a slightly longer way
  static constexpr float kWireCost = 150;  // the picoseconds that a usual wire takes
  static constexpr float kLeastWeight = 0.05F;

  struct State {
    Use use;
    int stamp = 0;
    float rank = 0;
  };
  // A wire between the last switch box and the goal.
  struct Approach {
    int node;
    float cost;
    Delay delay;
    bool is_goal;
  };
  // As a branch, but its parent is a step. For a seed it is an index in the tree, or -1.
  struct Step {
    Branch branch;
    float cost;
    bool on_track = false;
  };
  struct Queued {
    float rank;
    int step;
    bool operator<(const Queued& other) const {
      return rank > other.rank || (rank == other.rank && step < other.step);
    }
  };

  float cost(int node, int delay, bool general) const {
    const float weight = general ? 1 : std::max(criticality_, +kLeastWeight);
    return weight * static_cast<float>(delay) + contest(node);
  }

  float contest(int node) const {
    const Use& use = states_[node].use;
    const float rivalry = (1 + use.history) * (1 + pressure_ * static_cast<float>(use.nets)) - 1;
    return (1 - criticality_) * kWireCost * rivalry;
  }

  const Approach* approach_at(int node) const {
    for (const Approach& approach : approaches_) {
      if (approach.node == node) return &approach;
    }
    return nullptr;
  }

  void mark_approach(const Goal& goal) {
    approaches_.clear();
    last_cost_ = std::numeric_limits<float>::max();
    target_ = {-1, -1};
    for (const int node : goal.nodes) approaches_.push_back({node, 0, {0, 0}, true});
    for (size_t next = 0; next < approaches_.size(); ++next) {
      const Approach here = approaches_[next];
      graph_.each_wire(here.node, [&](int tile, int wire) { step_back(here, tile, wire); });
    }
    if (target_.x < 0) last_cost_ = 0;
  }

  void step_back(const Approach& here, int tile, int wire) {
    const Graph::TileType& type = graph_.type(tile);
    if (type.is_switch_box && !type.uphill[wire].empty()) {
      entrances_[tile] = stamp_;
      // Some inputs have one track before them, which no search can avoid.
      const bool has_one = type.uphill[wire].size() == 1;
      const float rest = here.cost + contest(here.node) +
                         (has_one ? contest(graph_.node(tile, type.uphill[wire][0].wire)) : 0);
      if (rest < last_cost_) {
        last_cost_ = rest;
        last_delay_ = here.delay.fast;
        target_ = graph_.place(tile);
      }
      return;
    }
    for (const Graph::Switch& edge : type.uphill[wire]) {
      const int before = graph_.node(tile, edge.wire);
      const Delay delay = graph_.delay(edge, here.node);
      if (approach_at(before) != nullptr) continue;
      approaches_.push_back(
          {before, here.cost + cost(here.node, delay.slow, false), here.delay + delay, false});
    }
  }

  void push(const Step& step, float rank) {
    State& state = states_[step.branch.node];
    state.stamp = stamp_;
    state.rank = step.branch.pip < 0 ? +kClosed : rank;
    queue_.push_back({rank, count(steps_)});
    std::push_heap(queue_.begin(), queue_.end());
    steps_.push_back(step);
  }

  void seed(const Tree& tree, int constant) {
    if (constant >= 0) return seed_constant(tree, constant);
    if (approach_at(tree[0].node) != nullptr || target_.x < 0) least_delay_ = 0;
    // Of a large tree, only the wires near the goal and those that are reached early can serve.
    constexpr float kWithin = 600, kAtSource = -1, kAtSink = 1e9;
    float best = kAtSink / 2;
    ranks_.clear();
    for (const Branch& branch : tree) {
      close(branch.node);
      if (branch.parent >= 0 && graph_.type(branch.tile).is_switch_box && target_.x >= 0) {
        ranks_.push_back(
            criticality_ * static_cast<float>(branch.delay.slow) +
            static_cast<float>(lookahead_.between(graph_.place(branch.tile), target_)));
        best = std::min(best, ranks_.back());
      } else {
        ranks_.push_back(branch.parent < 0 || ranks_[branch.parent] < 0 ? kAtSource : kAtSink);
      }
    }
    for (int index = 0; index < count(tree); ++index) {
      const Branch& branch = tree[index];
      if (ranks_[index] > best + kWithin && approach_at(branch.node) == nullptr) continue;
      const float paid = criticality_ * static_cast<float>(branch.delay.slow);
      push({{branch.node, index, -1, -1, branch.delay}, paid}, paid);
    }
  }

  void close(int node) {
    states_[node].stamp = stamp_;
    states_[node].rank = kClosed;
  }

  // Each switch box has a source of each constant.
  void seed_constant(const Tree& tree, int constant) {
    const char* name = constant == 0 ? "GND" : "VCC";
    const auto offer = [&](int node) { push({{node, -1, -1, -1, {0, 0}}, 0}, 0); };
    for (int index = 0; index < count(tree); ++index) {
      const Branch& branch = tree[index];
      close(branch.node);
      if (branch.tile >= 0 &&
          (entrances_[branch.tile] == stamp_ || approach_at(branch.node) != nullptr)) {
        push({{branch.node, index, -1, -1, {0, 0}}, 0}, 0);
      }
    }
    for (int dy = -1; dy <= 1 && target_.x >= 0; ++dy) {
      const int tile = graph_.switch_box({target_.x, target_.y + dy});
      if (tile >= 0)
        offer(graph_.node(tile, graph_.type(tile).wires.at(name + std::string("_WIRE"))));
    }
  }

  void expand(int index, bool approaching) {
    const Step from = steps_[index];
    graph_.each_wire(from.branch.node, [&](int tile, int wire) {
      const Graph::TileType& type = graph_.type(tile);
      if (type.is_switch_box && target_.x < 0) return;
      const Lookahead::Row ahead =
          lookahead_.row(type.is_switch_box ? graph_.place(tile) : target_, target_);
      if (type.is_switch_box && strays(graph_.place(tile), !from.on_track)) return;
      const bool may_enter = !type.is_switch_box || entrances_[tile] == stamp_;
      for (const Graph::Switch& edge : type.downhill[wire]) {
        if (edge.track < 0 && !may_enter) continue;
        const int node = graph_.node(tile, edge.wire);
        const Delay delay = graph_.delay(edge, node);
        const Step step{{node, index, tile, edge.pip, from.branch.delay + delay},
                        from.cost + cost(node, delay.slow, edge.track >= 0),
                        edge.track >= 0};
        if (edge.track >= 0) {
          follow_track(step, ahead[edge.track]);
        } else {
          leave_tracks(step, approaching || type.is_switch_box);
        }
      }
    });
  }

  // The search keeps to a diamond about the goal, a little wider than its farthest start.
  bool strays(Point at, bool is_start) {
    constexpr int kLeeway = 10;
    const int distance = std::abs(at.x - target_.x) + std::abs(at.y - target_.y);
    if (is_start) radius_ = std::max(radius_, distance + kLeeway);
    return distance > radius_;
  }

  // Too quick a way ranks low, so that detours come first. It may not take the last wires at all.
  void follow_track(const Step& step, int rest) {
    constexpr int kLastWires = 200, kSlowOverFast = 3, kDetourFirst = 5;
    const int shortfall =
        std::max(0, least_delay_ - step.branch.delay.fast - rest / kSlowOverFast - last_delay_);
    if (shortfall > 0 && rest < kLastWires) return;
    relax(step, kGreed * static_cast<float>(rest) + last_cost_ +
                    static_cast<float>(kDetourFirst * shortfall));
  }

  void leave_tracks(const Step& step, bool must_approach) {
    const Approach* approach = approach_at(step.branch.node);
    if (approach == nullptr) {
      if (!must_approach) relax(step, 0);
    } else if (step.branch.delay.fast + approach->delay.fast >= least_delay_) {
      relax(step, approach->cost);
    }
  }

  void relax(const Step& step, float ahead) {
    const State& state = states_[step.branch.node];
    if (state.stamp != stamp_ || step.cost + ahead < state.rank) push(step, step.cost + ahead);
  }

  int graft(Tree& tree, int index) {
    Branch branch = steps_[index].branch;
    if (branch.pip >= 0) {
      branch.parent = graft(tree, branch.parent);
    } else if (branch.parent >= 0) {
      return branch.parent;
    } else {
      const auto same = std::find_if(
          tree.begin(), tree.end(), [&](const Branch& other) { return other.node == branch.node; });
      if (same != tree.end()) return static_cast<int>(same - tree.begin());
    }
    ++use(branch.node).nets;
    tree.push_back(branch);
    return count(tree) - 1;
  }

  const Graph& graph_;
  const Lookahead& lookahead_;
  std::vector<State> states_;
  std::vector<int> entrances_;  // the stamp marks the switch boxes that lead to the goal
  std::vector<Approach> approaches_;
  std::vector<Step> steps_;
  std::vector<Queued> queue_;
  std::vector<float> ranks_;
  int stamp_ = 0, radius_ = 0, least_delay_ = 0, last_delay_ = 0;
  float pressure_ = 0, criticality_ = 0, last_cost_ = 0;
  Point target_{};
};
