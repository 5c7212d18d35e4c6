#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "runtime/cluster/message.hpp"
#include "shardboost/runtime/function_ref.hpp"
#include "shardboost/runtime/numbers.hpp"
#include "shardboost/runtime/totals.hpp"

namespace shardboost {

class Cluster;

/// Something that all processes must have been given alike.
struct Fact {
  std::string name;
  std::string value;
};

/// Collectives on host memory between whole processes, for the work before and after that of their
/// shards. For a lone process they cost nothing. Cheap to copy; borrows the cluster.
class Peers {
 public:
  /// Null is this process alone.
  explicit Peers(const Cluster* cluster = nullptr);

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool alone() const { return size_ == 1; }
  /// Null if `alone`.
  [[nodiscard]] const Cluster* cluster() const { return cluster_; }
  /// Those that share this one's machine, itself included.
  [[nodiscard]] int size_of_node() const;
  /// The number by which the launcher knows a process.
  [[nodiscard]] int launched_as(int rank) const;

  /// As `Cluster::run`.
  void run(FunctionRef<void()> body) const;

  void all_reduce(Numbers numbers, ReduceOp op) const;
  [[nodiscard]] Index reduce(Index own, ReduceOp op) const {
    all_reduce(Span(&own, 1), op);
    return own;
  }
  [[nodiscard]] bool any(bool own) const { return reduce(own ? 1 : 0, ReduceOp::max) != 0; }
  [[nodiscard]] bool all(bool own) const { return !any(!own); }

  /// Where each process's elements would start if all were laid end to end, and last their number.
  [[nodiscard]] std::vector<Index> bounds(Index own_count) const;
  /// Each process has filled its own bytes of `all`, and gets the others.
  void share(Span<std::byte> all, const std::vector<Index>& bounds) const;

  /// The vectors or strings of all, end to end.
  template <class Elements>
  [[nodiscard]] Elements concatenate(Elements own) const {
    if (alone()) return own;
    return join(own, bounds(bytes_of(own)));
  }

  /// The vector or string of each.
  template <class Elements>
  [[nodiscard]] std::vector<Elements> gather(const Elements& own) const {
    const std::vector<Index> starts = bounds(bytes_of(own));
    const Elements all = join(own, starts);
    const auto at = [&](std::size_t rank) { return all.begin() + starts[rank] / width(own); };
    std::vector<Elements> parts;
    for (std::size_t rank = 0; rank + 1 < starts.size(); ++rank) {
      parts.emplace_back(at(rank), at(rank + 1));
    }
    return parts;
  }

  /// The vector or string of one.
  template <class Elements>
  [[nodiscard]] Elements broadcast(Elements own, int root = 0) const {
    if (rank_ != root) own.clear();
    return concatenate(std::move(own));
  }

  /// Each process writes a message, and reads those of the others in their order. A lone process
  /// calls neither function.
  void trade(FunctionRef<void(Message&)> write, FunctionRef<void(int rank, Message&)> read) const;

  /// Throws InputError for the first fact in which this process differs from the first one.
  void require_same(const std::vector<Fact>& facts) const;

 private:
  template <class Elements>
  static Index width(const Elements& /*elements*/) {
    return sizeof(typename Elements::value_type);
  }
  template <class Elements>
  static Index bytes_of(const Elements& elements) {
    return std::ssize(elements) * width(elements);
  }

  template <class Elements>
  [[nodiscard]] Elements join(const Elements& own, const std::vector<Index>& starts) const {
    Elements all;
    all.resize(static_cast<std::size_t>(starts.back() / width(own)));
    std::copy(own.begin(), own.end(),
              all.begin() + starts[static_cast<std::size_t>(rank_)] / width(own));
    share(detail::writable_bytes(all), starts);
    return all;
  }

  const Cluster* cluster_;
  int rank_;
  int size_;
};

}  // namespace shardboost
