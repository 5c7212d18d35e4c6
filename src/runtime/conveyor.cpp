#include "runtime/conveyor.hpp"

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>
#include <vector>

namespace shardboost {
namespace {

/// The steps of a conveyor as tasks of one loop. Tasks are handed out in order and wait only for
/// earlier ones, so any number of threads gets through them.
class ConveyorRun {
 public:
  explicit ConveyorRun(const Conveyor& conveyor) : conveyor_(conveyor), blocks_(conveyor.blocks) {}

  [[nodiscard]] Index tasks() const { return 1 + (conveyor_.blocks + lag) * tasks_per_turn(); }

  void run(Index task, int worker) {
    try {
      task == 0 ? prepare() : take_turn(task - 1, worker);
    } catch (...) {
      failed_ = true;
      throw;
    }
  }

 private:
  /// The blocks that are filled while the device works on one.
  static constexpr Index lag = Conveyor::slots - 2;

  struct Progress {
    std::atomic<Index> filled = 0;
    std::atomic<bool> sent = false;
    std::atomic<bool> back = false;
    std::atomic<Index> drained = 0;
  };

  [[nodiscard]] Index tasks_per_turn() const {
    return conveyor_.fill_parts + 1 + conveyor_.drain_parts;
  }

  void prepare() {
    conveyor_.prepare();
    prepared_ = true;
  }

  /// A turn fills one block, awaits an earlier one halfway through that, and then drains it.
  void take_turn(Index task, int worker) {
    const Index turn = task / tasks_per_turn();
    const Index place = task % tasks_per_turn();
    const Index awaiting = conveyor_.fill_parts / 2;
    if (place == awaiting) {
      if (turn >= lag) await(turn - lag);
    } else if (place <= conveyor_.fill_parts) {
      if (turn < conveyor_.blocks) fill(turn, place - (place > awaiting ? 1 : 0), worker);
    } else if (turn >= lag) {
      drain(turn - lag, place - conveyor_.fill_parts - 1);
    }
  }

  void fill(Index block, Index part, int worker) {
    const Index before = block - Conveyor::slots;
    if (before >= 0 && !wait([&] { return blocks_[before].drained == conveyor_.drain_parts; })) {
      return;
    }
    conveyor_.fill(block, part, worker);
    if (++blocks_[block].filled < conveyor_.fill_parts || !wait([&] { return prepared_.load(); })) {
      return;
    }
    const std::lock_guard lock(sending_);
    conveyor_.send(block);
    blocks_[block].sent = true;
  }

  void await(Index block) {
    if (!wait([&] { return blocks_[block].sent.load(); })) return;
    conveyor_.await(block);
    blocks_[block].back = true;
  }

  void drain(Index block, Index part) {
    if (!wait([&] { return blocks_[block].back.load(); })) return;
    conveyor_.drain(block, part);
    ++blocks_[block].drained;
  }

  /// False if a task has failed. Most waits are over sooner than a sleeping thread wakes.
  template <class Condition>
  bool wait(const Condition& ready) const {
    using namespace std::chrono_literals;
    const auto start = std::chrono::steady_clock::now();
    while (!ready() && !failed_) {
      if (std::chrono::steady_clock::now() - start < 1ms) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(50us);
      }
    }
    return !failed_;
  }

  const Conveyor& conveyor_;
  std::vector<Progress> blocks_;
  std::mutex sending_;
  std::atomic<bool> prepared_ = false;
  std::atomic<bool> failed_ = false;
};

}  // namespace

void Conveyor::run(ThreadPool& pool) const {
  ConveyorRun steps(*this);
  pool.run(steps.tasks(), [&](Index task, int worker) { steps.run(task, worker); });
}

}  // namespace shardboost
