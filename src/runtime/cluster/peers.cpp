#include "runtime/cluster/peers.hpp"

#include <fmt/format.h>

#include <numeric>

#include "runtime/cluster/mpi_link.hpp"
#include "shardboost/runtime/error.hpp"

namespace shardboost {

Peers::Peers(const Cluster* cluster)
    : cluster_(cluster != nullptr && cluster->size() > 1 ? cluster : nullptr),
      rank_(cluster_ != nullptr ? cluster->rank() : 0),
      size_(cluster_ != nullptr ? cluster->size() : 1) {}

int Peers::size_of_node() const {
  if (alone()) return 1;
  return static_cast<int>(
      std::ranges::count(cluster_->processes(), cluster_->link_->node(), &Process::node));
}

int Peers::launched_as(int rank) const {
  return alone() ? 0 : cluster_->processes()[static_cast<std::size_t>(rank)].mpi_rank;
}

void Peers::run(FunctionRef<void()> body) const { alone() ? body() : cluster_->run(body); }

void Peers::all_reduce(Numbers numbers, ReduceOp op) const {
  if (alone()) return;
  cluster_->link_->meet({.kind = detail::Call::Kind::all_reduce,
                         .bytes = numbers.bytes.size(),
                         .type = numbers.type,
                         .op = op});
  cluster_->link_->all_reduce(numbers, op);
}

std::vector<Index> Peers::bounds(Index own_count) const {
  std::vector<Index> starts(static_cast<std::size_t>(size_) + 1);
  starts[static_cast<std::size_t>(rank_) + 1] = own_count;
  all_reduce(starts, ReduceOp::sum);
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  return starts;
}

void Peers::share(Span<std::byte> all, const std::vector<Index>& bounds) const {
  if (alone()) return;
  cluster_->link_->meet({.kind = detail::Call::Kind::all_gather, .bytes = all.size()});
  cluster_->link_->share(all.data(), bounds);
}

void Peers::trade(FunctionRef<void(Message&)> write,
                  FunctionRef<void(int rank, Message&)> read) const {
  if (alone()) return;
  Message own;
  write(own);
  for (int rank = 0; std::string& bytes : gather(own.bytes())) {
    Message theirs(std::move(bytes));
    if (rank != rank_) read(rank, theirs);
    ++rank;
  }
}

void Peers::require_same(const std::vector<Fact>& facts) const {
  if (alone()) return;
  Message own;
  for (const Fact& fact : facts) own.put(fact.value);
  Message first(broadcast(own.bytes()));
  for (const Fact& fact : facts) {
    const auto expected = first.next<std::string>();
    if (fact.value == expected) continue;
    throw InputError(fmt::format("{} is {} on rank {}, but {} on rank {}; give all ranks the same",
                                 fact.name, fact.value, launched_as(rank_), expected,
                                 launched_as(0)));
  }
}

}  // namespace shardboost
