// Cases with several tasks.
#ifndef TESTS_NETWORKS_H
#define TESTS_NETWORKS_H

#include "language.h"

inline void forward(Items& from, Items& to) { to.write(from.read()); }

inline void duplicate(Items& from, Items& left, Items& right) {
  const Item item = from.read();
  left.write(item);
  right.write(item);
}

template <int Depth>
void through_fifo(Items& from, Items& to) {
  hls_thread_local hls::stream<Item, Depth> fifo("fifo");
  hls_thread_local hls::task first(forward, from, fifo), second(forward, fifo, to);
}

inline void fifo_register(Items& in, Items& out) { through_fifo<1>(in, out); }
inline void fifo_shallow(Items& in, Items& out) { through_fifo<5>(in, out); }
inline void fifo_deep(Items& in, Items& out) { through_fifo<65>(in, out); }

// Holds back each group of Depth items until all of it is in the FIFO.
template <int Depth>
struct Brim {
  static void fill(Items& from, Items& fifo, hls::stream<bool>& filled) {
    static hls_thread_local int count = 0;
    const Item item = from.read();
    fifo.write(item);
    if (++count == Depth || item.last) {
      filled.write(true);
      count = 0;
    }
  }
  static void drain(Items& fifo, hls::stream<bool>& filled, Items& to) {
    static hls_thread_local int count = 0;
    if (count == 0) filled.read();
    const Item item = fifo.read();
    count = count + 1 == Depth || item.last ? 0 : count + 1;
    to.write(item);
  }
  static void network(Items& from, Items& to) {
    hls_thread_local hls::stream<Item, Depth> fifo;
    hls_thread_local hls::stream<bool> filled;
    hls_thread_local hls::task first(fill, from, fifo, filled), second(drain, fifo, filled, to);
  }
};

inline void brim_shallow(Items& in, Items& out) { Brim<64>::network(in, out); }
inline void brim_deep(Items& in, Items& out) { Brim<128>::network(in, out); }

inline void struct_items(Items& in, Items& out) {
  hls_thread_local hls::stream<Shape> shapes;
  hls_thread_local hls::task pack(
      [](Items& from, hls::stream<Shape>& to) {
        static hls_thread_local Shape shape = {};
        const Item item = from.read();
        shape.tag[item.data & 1] = item.data >> 8;
        shape.tag[2] = item.last;
        shape.corners[item.data >> 1 & 1] = point_of(item.data >> 2);
        shape.size--;
        to.write(shape);
      },
      in, shapes);
  hls_thread_local hls::task unpack(
      [](hls::stream<Shape>& from, Items& to) {
        const Shape s = from.read();
        const uint64_t sum = digest(s.corners[0]) - digest(s.corners[1]) + s.size;
        to.write({sum + s.tag[0] + s.tag[1] * 256, s.tag[2] != 0});
      },
      shapes, out);
}

inline void sort_by_parity(Items& from, Items& even, Items& odd, hls::stream<bool>& order) {
  const Item item = from.read();
  order.write(item.data & 1);
  if (item.data & 1) {
    odd.write({item.data * 3, item.last});
  } else {
    even.write({item.data >> 1, item.last});
  }
}

inline void restore_order(Items& even, Items& odd, hls::stream<bool>& order, Items& to) {
  to.write(order.read() ? odd.read() : even.read());
}

inline void conditional_streams(Items& in, Items& out) {
  hls_thread_local hls::stream<Item, 8> even, odd;
  hls_thread_local hls::stream<bool, 8> order;
  hls_thread_local hls::task first(sort_by_parity, in, even, odd, order);
  hls_thread_local hls::task second(restore_order, even, odd, order, out);
}

// Drops a quarter of the items and repeats another quarter.
inline void changing_rate(Items& in, Items& out) {
  hls_thread_local hls::task task(
      [](Items& from, Items& to) {
        static hls_thread_local Item held;
        static hls_thread_local bool again = false;
        if (!again) held = from.read();
        again = !again && (held.data & 3) == 1;
        if (held.last || (held.data & 3) != 0) to.write({held.data, held.last && !again});
      },
      in, out);
}

inline void subtract(Items& left, Items& right, Items& to) {
  const Item a = left.read(), b = right.read();
  to.write({a.data - b.data, a.last});
}

// Both writes must see the same answer from read_nb, however long either is stalled.
inline void polling(Items& in, Items& out) {
  hls_thread_local Items left;
  hls_thread_local hls::stream<Item, 1> right;
  hls_thread_local hls::task poll(
      [](Items& from, Items& a, Items& b) {
        Item item{};
        if (!from.read_nb(item)) return;
        a.write({item.data << 1, item.last});
        b.write(item);
      },
      in, left, right);
  hls_thread_local hls::task join(subtract, left, right, out);
}

// Sends a filler when there is no item, and the join drops those. An unset filler may be anything,
// so only the flag shows that the item's write depends on empty().
template <bool SetFiller>
struct Fillers {
  static void poll(Items& from, Items& items, hls::stream<bool>& real, hls::stream<bool>& pace) {
    static hls_thread_local ap_uint<2> fillers = 0;
    const bool got = fillers == 3 || !from.empty();
    Item item;
    if (SetFiller) item = {0xBAD, false};
    if (got) item = from.read();
    fillers = got ? 0 : fillers.to_int() + 1;
    items.write(item);
    real.write(got);
    pace.write(true);
  }
  static void join(Items& items, hls::stream<bool>& real, hls::stream<bool>& pace, Items& to) {
    const Item item = items.read();
    pace.read();
    if (real.read()) to.write(item);
  }
  static void network(Items& from, Items& to) {
    hls_thread_local hls::stream<Item, 8> items;
    hls_thread_local hls::stream<bool, 1> real, pace;
    hls_thread_local hls::task first(poll, from, items, real, pace);
    hls_thread_local hls::task second(join, items, real, pace, to);
  }
};

inline void polling_with_fillers(Items& in, Items& out) { Fillers<true>::network(in, out); }
inline void polling_with_unset_fillers(Items& in, Items& out) { Fillers<false>::network(in, out); }

// out[n] = in[n] + out[n - 8]
inline void feedback(Items& in, Items& out) {
  hls_thread_local hls::stream<Item, 16> back;
  hls_thread_local Items sums;
  hls_thread_local hls::task add(
      [](Items& from, Items& earlier, Items& to) {
        static hls_thread_local ap_uint<4> seen = 0;
        Item item = from.read();
        if (seen == 8) {
          item.data += earlier.read().data;
        } else {
          seen++;
        }
        to.write(item);
      },
      in, back, sums);
  hls_thread_local hls::task split(duplicate, sums, back, out);
}

// A task with no input, and one with no output.
inline void source_and_sink(Items& in, Items& out) {
  hls_thread_local Items counts, kept, wasted;
  hls_thread_local hls::task source(
      [](Items& to) {
        static hls_thread_local uint64_t count = 0;
        to.write({count++, false});
      },
      counts);
  hls_thread_local hls::task split(duplicate, in, kept, wasted);
  hls_thread_local hls::task sink([](Items& from) { from.read(); }, wasted);
  hls_thread_local hls::task idle([] {});
  hls_thread_local hls::task join(subtract, kept, counts, out);
}

// XLS can prove that the second write, the second read and the RAM's read never happen.
inline void dead_code(Items& in, Items& out) {
  hls_thread_local Items live, dead;
  hls_thread_local hls::task first(
      [](Items& from, Items& a, Items& b) {
        static hls_thread_local uint8_t ram[64];
        static hls_thread_local bool never = false;
        Item item = from.read();
        if (never) item.data = ram[item.data & 63];
        ram[item.data & 63] = 1;
        a.write(item);
        if ((item.data | 1) == 0) b.write(item);
      },
      in, live, dead);
  hls_thread_local hls::task second(
      [](Items& a, Items& b, Items& to) {
        Item item = a.read();
        if (item.data != item.data) b.read_nb(item);
        to.write(item);
      },
      live, dead, out);
}

inline void task_array(Items& in, Items& out) {
  hls_thread_local Items links[4];
  hls_thread_local hls::task tasks[5];
  tasks[0](forward, in, links[0]);
  for (int i = 1; i < 5; i++) {
    const auto step = [i](Items& from, Items& to) {
      const Item item = from.read();
      to.write({item.data * 2 + i, item.last});
    };
    tasks[i](step, links[i - 1], i < 4 ? links[i] : out);
  }
}

// Each stage adds the item before.
template <int Stages>
struct Chain {
  static void step(Items& from, Items& to) {
    static hls_thread_local uint64_t before = 0;
    const Item item = from.read();
    to.write({item.data + before, item.last});
    before = item.data;
  }
  static void network(Items& from, Items& to) {
    hls_thread_local Items link;
    hls_thread_local hls::task task(step, from, link);
    Chain<Stages - 1>::network(link, to);
  }
};
template <>
inline void Chain<1>::network(Items& from, Items& to) {
  hls_thread_local hls::task task(step, from, to);
}

inline void recursive_network(Items& in, Items& out) { Chain<3>::network(in, out); }

#endif
