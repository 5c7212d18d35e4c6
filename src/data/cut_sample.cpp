#include "data/cut_sample.hpp"

#include <algorithm>
#include <array>

#include "data/random.hpp"

namespace shardboost {
namespace {

std::vector<Index> sample_rows(const CountedRows& counted, Index wanted) {
  std::vector<Index> rows = spread_rows(counted.part().own(), divide_up(counted.count(), wanted));
  std::erase_if(rows, [&](Index row) { return !counted.has(row); });
  return rows;
}

constexpr Index most_neighbours = 16;

/// Neighbouring features are fetched together, as far as that leaves so many tasks.
Index neighbours_at_once(Index features, Index tasks) {
  return std::min(divide_up(features, tasks), most_neighbours);
}

bool reads_sparse(const FeatureReader& reader) { return reader.cells().sparse(); }

}  // namespace

std::vector<Index> spread_rows(Range own, Index stride) {
  const std::uint64_t key = random::key_for(0, random::Purpose::cuts);
  std::vector<Index> rows;
  for (Index first = own.begin / stride * stride; first < own.end; first += stride) {
    const Index row = first + random::bits(key, static_cast<std::uint32_t>(first)) % stride;
    if (row >= own.begin && row < own.end) rows.push_back(row - own.begin);
  }
  return rows;
}

CutSample::CutSample(const std::vector<FeatureReader>& readers, const GpuFeatures* gpu,
                     const CountedRows& counted, Index wanted)
    : readers_(readers),
      gpu_(gpu),
      peers_(counted.part().peers()),
      rows_(sample_rows(counted, wanted)),
      size_(peers_.reduce(std::ssize(rows_), ReduceOp::sum)) {
  if (std::ranges::none_of(readers, reads_sparse)) return;
  sampled_.resize(counted.table_rows());
  for (const Index row : rows_) sampled_[row] = true;
}

void CutSample::for_each(Span<const Index> features, ThreadPool& pool, Visit visit) {
  if (gpu_ == nullptr && peers_.alone()) {
    // With nothing to wait for, a thread uses values while they are in its cache.
    std::vector<std::array<std::vector<double>, most_neighbours>> own(pool.size());
    const Index group = neighbours_at_once(features.size(), 2 * Index{pool.size()});
    pool.run_ranges(features.size(), group, [&](Range part, int worker) {
      fetch_own(features.subspan(part.begin, part.size()), own[worker].data());
      for (Index k = 0; k < part.size(); ++k)
        visit(features[part.begin + k], own[worker][k], worker);
    });
    return;
  }
  const Index at_once = most_neighbours * peers_.reduce(pool.size(), ReduceOp::max);
  for (Index first = 0; first < features.size(); first += at_once) {
    const auto some = features.subspan(first, std::min(at_once, features.size() - first));
    fetch(some, pool);
    pool.run(some.size(), [&](Index k, int worker) { visit(some[k], values_[k], worker); });
  }
}

void CutSample::fetch(Span<const Index> features, ThreadPool& pool) {
  values_.resize(features.size());
  const Index group = neighbours_at_once(features.size(), pool.size());
  if (gpu_ != nullptr) {
    gpu_->gather(features, rows_, values_.data(), pool);
  } else {
    pool.run_ranges(features.size(), group, [&](Range part, int /*worker*/) {
      fetch_own(features.subspan(part.begin, part.size()), &values_[part.begin]);
    });
  }
  peers_.trade([&](Message& out) { out.put(values_); },
               [&](int /*rank*/, Message& in) {
                 const auto theirs = in.next<decltype(values_)>();
                 for (std::size_t k = 0; k < theirs.size(); ++k) {
                   values_[k].insert(values_[k].end(), theirs[k].begin(), theirs[k].end());
                 }
               });
}

void CutSample::fetch_own(Span<const Index> features, std::vector<double>* values) const {
  const Span<const Index> rows(rows_);
  std::vector<Index> dense;
  for (Index k = 0; k < features.size(); ++k) {
    const FeatureReader& reader = readers_[features[k]];
    if (reads_sparse(reader)) {
      take_entries(reader.cells(), [&](Index row) { return sampled_[row]; }, values[k]);
    } else {
      values[k].resize(rows.size());
      dense.push_back(k);
    }
  }
  for (Index first = 0; first < rows.size() && !dense.empty(); first += block_rows) {
    const auto block = rows.subspan(first, std::min(block_rows, rows.size() - first));
    for (const Index k : dense) readers_[features[k]].gather(block, &values[k][first]);
  }
}

}  // namespace shardboost
