#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

namespace shardboost {

/// Differs from what it was in any ancestor of this process. Unlike `getpid`, it is no system call.
std::uint64_t fork_depth();

/// Owns a `T` that has threads. A forked child has none of them, so it can neither use nor destroy
/// its parent's `T`: it abandons that and makes its own.
template <class T>
class ProcessLocal {
 public:
  ProcessLocal() = default;
  ~ProcessLocal() {
    if (const Owned* owned = owned_; is_ours(owned)) delete owned;
  }
  ProcessLocal(const ProcessLocal&) = delete;
  ProcessLocal& operator=(const ProcessLocal&) = delete;

  /// The first call in each process makes the `T` from the arguments. Any threads may call at once.
  template <class... Arguments>
  T& get(const Arguments&... arguments) {
    Owned* owned = owned_;
    if (is_ours(owned)) return owned->value;
    std::unique_ptr<Owned> made(new Owned{T(arguments...)});
    return owned_.compare_exchange_strong(owned, made.get()) ? made.release()->value : owned->value;
  }

 private:
  struct Owned {
    T value;
    std::uint64_t depth = fork_depth();
  };

  static bool is_ours(const Owned* owned) {
    return owned != nullptr && owned->depth == fork_depth();
  }

  std::atomic<Owned*> owned_ = nullptr;
};

}  // namespace shardboost
