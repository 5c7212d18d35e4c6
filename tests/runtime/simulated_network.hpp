#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/collective/gpu_network.hpp"
#include "runtime/collective/merge.hpp"
#include "shardboost/runtime/error.hpp"

namespace shardboost::test {

/// Links the simulated GPUs of one process, as NCCL would real ones. The last member to start a
/// transfer carries it out for all.
class SimulatedNetwork final : public detail::GpuNetwork {
 public:
  using Part = detail::GpuLink::Part;

  std::optional<std::string> address(const Stream& stream, int /*node*/) override {
    if (!stream.device().is_gpu()) return std::nullopt;
    return stream.device().name();
  }

  bool is_available() override { return available; }

  GroupId new_group() override {
    waiting_.clear();
    arrived_ = 0;
    return {static_cast<char>(++groups)};
  }

  std::unique_ptr<detail::GpuLink> connect(Stream& stream, const GroupId& /*group*/, int member,
                                           int members) override {
    const std::lock_guard lock(mutex_);
    waiting_.resize(members);
    return std::make_unique<Link>(*this, stream, member);
  }

  bool available = true;
  /// This member's transfers throw, and so the others' never end.
  int broken_member = -1;
  /// This member's transfers neither start nor throw.
  int silent_member = -1;
  int groups = 0;
  std::atomic<int> transfers = 0;

 private:
  class Link final : public detail::GpuLink {
   public:
    Link(SimulatedNetwork& network, Stream& stream, int member)
        : network_(network), stream_(stream), member_(member) {}

    void start_all_reduce(Numbers numbers, ReduceOp op) override {
      start({{numbers.bytes, 0}}, [&] {
        const auto& all = network_.waiting_;
        for (std::size_t other = 1; other < all.size(); ++other) {
          detail::merge_on_host({all[0][0].bytes, numbers.type}, all[other][0].bytes.data(), op);
        }
      });
    }

    void start_sharing(const std::vector<Part>& parts) override {
      start(parts, [] {});
    }

    bool is_done() override { return network_.transfers >= awaited_; }

   private:
    void start(const std::vector<Part>& parts, FunctionRef<void()> before_sharing) {
      if (member_ == network_.broken_member) throw DeviceError("the link is down");
      stream_.synchronize();
      const std::lock_guard lock(network_.mutex_);
      awaited_ = network_.transfers + 1;
      if (member_ == network_.silent_member) return;
      network_.waiting_[member_] = parts;
      if (++network_.arrived_ < network_.waiting_.size()) return;
      before_sharing();
      for (const std::vector<Part>& theirs : network_.waiting_) {
        for (std::size_t part = 0; part < parts.size(); ++part) {
          const Span<std::byte> from = network_.waiting_[parts[part].owner][part].bytes;
          std::byte* to = theirs[part].bytes.data();
          if (to != from.data()) std::copy(from.begin(), from.end(), to);
        }
      }
      network_.arrived_ = 0;
      ++network_.transfers;
    }

    SimulatedNetwork& network_;
    Stream& stream_;
    int member_;
    int awaited_ = 0;
  };

  std::mutex mutex_;
  std::vector<std::vector<Part>> waiting_;
  std::size_t arrived_ = 0;
};

}  // namespace shardboost::test
