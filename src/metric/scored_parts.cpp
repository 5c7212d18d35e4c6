#include "metric/scored_parts.hpp"

#include <algorithm>
#include <utility>

#include "objective/respond.hpp"
#include "shardboost/runtime/exact_sum.hpp"

namespace shardboost {
namespace {

/// Empty if the array is null.
template <class T>
std::vector<T> download(Stream& stream, const T* array, Index count) {
  std::vector<T> host(array != nullptr ? count : 0);
  if (!host.empty()) stream.download(host.data(), array, host.size() * sizeof(T));
  return host;
}

}  // namespace

ScoredParts::ScoredParts(Shard shard, const Parameters& run, int output_count, int pool_count,
                         int part_count, std::vector<ScoredRows> rows)
    : world(shard),
      parameters(run),
      link(traits(run).link),
      outputs(output_count),
      pools(pool_count),
      parts(part_count),
      rows_(slots()),
      given_views_(shard.stream, slots()),
      views_(shard.stream, slots()),
      offset_margins_(shard.stream),
      predictions_(shard.stream),
      normalisers_(shard.stream) {
  for (ScoredRows& part : rows) {
    if (part.count > 0) rows_.at(slot(part.pool, part.part)) = std::move(part);
  }
  place_rows();
  share_units();
  const bool has_offsets =
      std::ranges::any_of(rows_, [](const ScoredRows& part) { return part.offsets != nullptr; });
  if (has_offsets && !standardises(run)) offset_margins_.grow(local_bounds_.back() * outputs);
  if (link == Link::softmax) normalisers_.grow(local_bounds_.back());
  make_views();
  sum_weights();
}

void ScoredParts::place_rows() {
  const int ranks = world.communicator.size();
  const int rank = world.communicator.rank();
  // The last word counts the parts with weights.
  std::vector<std::uint64_t> counts(slots() * ranks + 1);
  for (Index slot = 0; slot < slots(); ++slot) {
    counts[slot * ranks + rank] = rows_[slot].count;
    counts.back() += rows_[slot].weights != nullptr ? 1 : 0;
    local_bounds_.push_back(local_bounds_.back() + rows_[slot].count);
    longest_ = std::max(longest_, rows_[slot].count);
  }
  world.communicator.all_reduce_host(counts, ReduceOp::sum);
  weighted_ = counts.back() > 0;
  for (Index slot = 0; slot < slots(); ++slot) {
    Index end = global_bounds_.back();
    for (int other = 0; other < ranks; ++other) {
      if (other == rank) global_firsts_.push_back(end);
      end += static_cast<Index>(counts[slot * ranks + other]);
    }
    global_bounds_.push_back(end);
  }
}

void ScoredParts::share_units() {
  std::vector<std::uint64_t> bits;
  for (const ScoredRows& part : rows_) {
    const double unit = link == Link::log ? log_link_unit(part.centre) : part.scale;
    bits.push_back(part.count > 0 ? bits_as<std::uint64_t>(unit) : 0);
  }
  world.communicator.all_reduce_host(bits, ReduceOp::max);
  for (const std::uint64_t unit : bits) units_.push_back(bits_as<double>(unit));
}

void ScoredParts::keep_predictions() {
  if (link == Link::identity && outputs == 1) return;
  predictions_.grow(local_bounds_.back() * outputs);
  make_views();
}

void ScoredParts::make_views() {
  std::vector<PartView> views(slots());
  for (Index slot = 0; slot < slots(); ++slot) {
    const ScoredRows& part = rows_[slot];
    views[slot] = {.count = part.count,
                   .first = local_bounds_[slot],
                   .margins = part.margins,
                   .labels = part.labels,
                   .weights = part.weights,
                   .inverse_unit = part.count > 0 ? 1 / units_[slot] : 1,
                   .centre = link == Link::identity ? part.centre : 0,
                   .offsets = part.offsets};
  }
  given_views_.upload(views);
  for (PartView& view : views) {
    if (offset_margins_.size() > 0) {
      view.margins = offset_margins_.data() + view.first * outputs;
      view.offsets = nullptr;
    }
    view.predictions =
        predictions_.size() > 0 ? predictions_.data() + view.first * outputs : view.margins;
    if (normalisers_.size() > 0) view.normalisers = normalisers_.data() + view.first;
  }
  views_.upload(views);
}

std::vector<double> ScoredParts::download_targets(Index slot) const {
  const ScoredRows& part = rows_[slot];
  const std::vector<float> labels = download(world.stream, part.labels, part.count);
  const std::vector<double> offsets =
      download(world.stream, standardises(parameters) ? part.offsets : nullptr, part.count);
  const double centre = link == Link::identity ? part.centre : 0;
  std::vector<double> targets(part.count);
  for (Index row = 0; row < part.count; ++row) {
    targets[row] = centre + units_[slot] * labels[row] + (offsets.empty() ? 0 : offsets[row]);
  }
  return targets;
}

std::vector<float> ScoredParts::download_weights(Index slot) const {
  std::vector<float> weights = download(world.stream, rows_[slot].weights, rows_[slot].count);
  weights.resize(rows_[slot].count, 1);
  return weights;
}

std::vector<double> ScoredParts::download_responses(Index slot) const {
  const ScoredRows& part = rows_[slot];
  const std::vector<float> sums = download(world.stream, part.margins, part.count * outputs);
  const std::vector<double> offsets = download(world.stream, part.offsets, part.count);
  std::vector<double> responses(part.count * response_count(link, outputs));
  respond(link,
          {.outputs = outputs,
           .rows = part.count,
           .sums = sums.data(),
           .stride = part.count,
           .centre = part.centre,
           .scale = part.scale,
           .offsets = offsets.empty() ? nullptr : offsets.data()},
          responses.data());
  return responses;
}

std::vector<double> ScoredParts::sum_over_shards(
    FunctionRef<std::vector<double>(Index slot)> values) const {
  using Sum = ExactSum<double>;
  std::vector<std::uint64_t> words;
  for (Index slot = 0; slot < slots(); ++slot) {
    Sum sum;
    for (const double value : values(slot)) sum.add_value(value);
    words.insert(words.end(), sum.words, sum.words + Sum::count);
  }
  world.communicator.all_reduce_host(words, ReduceOp::sum);
  std::vector<double> sums(slots());
  for (Index slot = 0; slot < slots(); ++slot) sums[slot] = Sum::value(&words[slot * Sum::count]);
  return sums;
}

}  // namespace shardboost
