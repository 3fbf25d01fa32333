// The pins and nets of a design, and how much each connection matters to its clock.
// This timing only steers: xc7.timing has the last word. All times are in picoseconds.
#pragma once

#include <algorithm>
#include <istream>
#include <stdexcept>
#include <vector>

#include "graph.hpp"

template <typename T = int>
T read(std::istream& in) {
  T value{};
  if (!(in >> value)) throw std::runtime_error("the description of the design is cut short");
  return value;
}

template <typename T>
int count(const std::vector<T>& items) {
  return static_cast<int>(items.size());
}

class Circuit {
 public:
  static constexpr int kNever = -1000000;

  struct Net {
    int source;    // a pin, or -1
    int constant;  // 0 or 1 if it has no source
    std::vector<int> sinks;
  };

  explicit Circuit(std::istream& in) : pins_(read(in)) {
    for (Pin& pin : pins_) in >> pin.launch.fast >> pin.launch.slow >> pin.setup >> pin.hold;
    for (int arcs = read(in); arcs > 0; --arcs) {
      const int from = read(in), to = read(in);
      pins_.at(from).arcs.push_back({to, {read(in), read(in)}});
    }
    nets_.resize(read(in));
    for (Net& net : nets_) {
      in >> net.source >> net.constant;
      net.sinks.resize(read(in));
      for (int& sink : net.sinks) {
        sink = read(in);
        pins_.at(sink).source = net.source;
        if (net.source >= 0) pins_.at(net.source).arcs.push_back({sink, {0, 0}});
      }
    }
    sort();
  }

  const std::vector<Net>& nets() const { return nets_; }
  int pins() const { return count(pins_); }
  int source(int sink) const { return pins_[sink].source; }
  void set_delay(int sink, Delay delay) { pins_[sink].wire = delay; }
  Delay delay(int sink) const { return pins_[sink].wire; }

  // How much later the clock may come to a sink than to its source, beside a margin on each path.
  void set_skew(int sink, int skew, int margin) {
    pins_[sink].skew = skew;
    pins_[sink].hold += margin;
  }

  // Brings what follows up to date with the delays, and returns the shortest period.
  int analyse() {
    for (Pin& pin : pins_) {
      pin.latest = pin.launch.slow;
      pin.earliest = pin.launch.fast == kNever ? -kNever : pin.launch.fast;
    }
    period_ = 1;
    for (const int index : order_) {
      const Pin& pin = pins_[index];
      period_ = std::max(period_, pin.latest + pin.setup);
      for (const Arc& arc : pin.arcs) {
        Pin& next = pins_[arc.to];
        next.latest = std::max(next.latest, pin.latest + arc.delay.slow + next.wire.slow);
        next.earliest =
            std::min(next.earliest, pin.earliest + arc.delay.fast + next.wire.fast - next.skew);
      }
    }
    std::for_each(order_.rbegin(), order_.rend(), [&](int index) {
      Pin& pin = pins_[index];
      pin.after = pin.setup;
      pin.not_before = pin.hold;
      for (const Arc& arc : pin.arcs) {
        const Pin& next = pins_[arc.to];
        const Delay way = arc.delay + next.wire;
        pin.after = std::max(pin.after, way.slow + next.after);
        pin.not_before = std::max(pin.not_before, next.not_before - way.fast + next.skew);
      }
    });
    return period_;
  }

  // The longest path through a pin, as a share of the longest of all: 0 to 1.
  float criticality(int pin) const {
    const int longest = std::max(0, pins_[pin].latest + pins_[pin].after);
    return static_cast<float>(longest) / static_cast<float>(period_);
  }

  // The least fast delay that the wire to a sink must have, lest new data overtake the clock.
  int least_delay(int sink) const {
    const Pin& pin = pins_[sink];
    return pin.source < 0 ? 0 : pin.not_before + pin.skew - pins_[pin.source].earliest;
  }

 private:
  struct Arc {
    int to;
    Delay delay;
  };

  struct Pin {
    Delay launch{}, wire{};
    int setup = 0, hold = 0, source = -1, skew = 0;
    int earliest = 0, latest = 0, after = 0, not_before = 0;
    std::vector<Arc> arcs;
  };

  void sort() {
    std::vector<int> waiting(pins_.size());
    for (const Pin& pin : pins_) {
      for (const Arc& arc : pin.arcs) ++waiting.at(arc.to);
    }
    for (int pin = 0; pin < pins(); ++pin) {
      if (waiting[pin] == 0) order_.push_back(pin);
    }
    for (size_t next = 0; next < order_.size(); ++next) {
      for (const Arc& arc : pins_[order_[next]].arcs) {
        if (--waiting[arc.to] == 0) order_.push_back(arc.to);
      }
    }
    if (order_.size() != pins_.size()) throw std::runtime_error("the logic has a loop");
  }

  std::vector<Pin> pins_;
  std::vector<Net> nets_;
  std::vector<int> order_;
  int period_ = 1;
};
