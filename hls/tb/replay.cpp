// Replays packets through a top level, and compares its responses with the expected ones.
//
// Compile it with the top level's source and -DPQK_TOP=<the function>, and run `replay FILE`. The
// file is words with any white space between them:
//
//   pynqkem-packets 1
//   <case> <request beats> <response beats> <each beat of the two, in hex>    for each packet
//
// The status is 0 if every response is right, 1 if not, and 2 if the file cannot be used.
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <exception>
#include <fstream>
#include <iostream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "common/types.hpp"

void PQK_TOP(hls::stream<pqk::Beat>& requests, hls::stream<pqk::Beat>& responses);

namespace {

enum Status : int { kPassed = 0, kFailed = 1, kBadFile = 2 };

// In each direction. The ports hold it all, since bounded streams would block the bench.
constexpr int kMostBeats = 1 << 20;
constexpr int kMostQuietMinutes = 60;

using Packet = std::vector<uint64_t>;
using Port = hls::stream<pqk::Beat, kMostBeats>;

struct Exchange {
  std::string name;
  Packet request, response;
};

Packet read_packet(std::istream& file, long beats, long& total) {
  if (!file || beats < 1) throw std::invalid_argument("expected a packet's length, at least 1");
  if (beats > kMostBeats - total) {
    throw std::invalid_argument("expected at most " + std::to_string(kMostBeats) + " beats");
  }
  total += beats;
  Packet packet(beats);
  for (uint64_t& beat : packet) file >> std::hex >> beat;
  if (!file) throw std::invalid_argument("expected a beat in hex");
  return packet;
}

std::vector<Exchange> read_exchanges(const char* path) {
  std::ifstream file(path);
  if (!file) throw std::invalid_argument("cannot open it");
  std::string format, version;
  file >> format >> version;
  const std::string name = "pynqkem-packets", byte_order_mark = "\xEF\xBB\xBF";
  if ((format != name && format != byte_order_mark + name) || version != "1") {
    throw std::invalid_argument("expected it to start with `pynqkem-packets 1`");
  }
  std::vector<Exchange> exchanges;
  long sent = 0, expected = 0;
  for (Exchange next; file >> next.name; exchanges.push_back(next)) {
    long request_beats = 0, response_beats = 0;
    file >> std::dec >> request_beats >> response_beats;
    next.request = read_packet(file, request_beats, sent);
    // A piece of a request has no response of its own.
    next.response = response_beats == 0 ? Packet() : read_packet(file, response_beats, expected);
  }
  if (exchanges.empty()) throw std::invalid_argument("it has no packets");
  if (exchanges.back().response.empty()) throw std::invalid_argument("expected a last response");
  return exchanges;
}

std::atomic<long> beats_received{0};

// With AMD's streams a read that nothing answers waits for ever. They are also slow, so a design
// that is still computing is given far longer.
void end_when_stuck() {
  for (int quiet_minutes = 0; quiet_minutes < kMostQuietMinutes;) {
    const long beats_before = beats_received;
    const std::clock_t work_before = std::clock();
    std::this_thread::sleep_for(std::chrono::minutes(1));
    quiet_minutes = beats_received == beats_before ? quiet_minutes + 1 : 0;
    if (quiet_minutes > 0 && std::clock() - work_before < CLOCKS_PER_SEC) break;
  }
  std::cerr << "deadlock: no more beats come out\n";
  std::_Exit(kFailed);
}

bool check_response(const Exchange& exchange, size_t packet, Port& responses) {
  for (size_t i = 0; i < exchange.response.size(); i++) {
    const pqk::Beat beat = responses.read();
    beats_received++;
    const bool last = i + 1 == exchange.response.size();
    if (beat.data.to_uint64() == exchange.response[i] && (beat.last == 1) == last) continue;
    std::cerr << "case " << exchange.name << ", packet " << packet << " of the file, beat " << i
              << std::hex << ": expected " << exchange.response[i] << (last ? " with TLAST" : "")
              << ", got " << beat.data.to_uint64() << (beat.last == 1 ? " with TLAST" : "") << '\n';
    return false;
  }
  return true;
}

void send(const std::vector<Exchange>& exchanges, Port& requests) {
  for (const Exchange& exchange : exchanges) {
    for (size_t i = 0; i < exchange.request.size(); i++) {
      requests.write(pqk::make_beat(exchange.request[i], i + 1 == exchange.request.size()));
    }
  }
}

Status check(const std::vector<Exchange>& exchanges, Port& responses) {
  std::thread(end_when_stuck).detach();
  for (size_t i = 0; i < exchanges.size(); i++) {
    if (!check_response(exchanges[i], i, responses)) return kFailed;
  }
  if (!responses.empty()) {
    std::cerr << "a beat came out after the last response\n";
    return kFailed;
  }
  std::cout << exchanges.size() << " packets as expected\n";
  return kPassed;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: replay FILE\n";
    return kBadFile;
  }
  // AMD's streams abort when every task and the bench seem blocked, which is also true while a
  // thread that has been woken waits for a core. A task that never starts is never blocked.
  const hls::task never_started;
  static_cast<void>(never_started);
  try {
    // Static, because the tasks outlive this call. The order is that of AMD's benches for tasks:
    // all the input, one call, then blocking reads.
    static Port requests("requests"), responses("responses");
    const std::vector<Exchange> exchanges = read_exchanges(argv[1]);
    send(exchanges, requests);
    PQK_TOP(requests, responses);
    return check(exchanges, responses);
  } catch (const std::invalid_argument& error) {
    std::cerr << argv[1] << ": " << error.what() << '\n';
    return kBadFile;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return kFailed;
  }
}
