#include "training/targets.hpp"

#include <algorithm>
#include <limits>

#include "shardboost/runtime/launch.hpp"
#include "training/row_roles.hpp"
#include "training/targets_intercepts.hpp"
#include "training/targets_units.hpp"

namespace shardboost {
namespace {

struct SubtractOffsets {
  const double* offsets;
  double* targets;

  SB_HOST_DEVICE auto operator()(Index /*batch*/) const {
    return [*this](Index row) {
      constexpr double largest = std::numeric_limits<double>::max();
      targets[row] = exact::clamp(targets[row] - offsets[row], -largest, largest);
    };
  }
};

struct NarrowOffsets {
  const double* offsets;
  float* out;

  SB_HOST_DEVICE auto operator()(Index /*batch*/) const {
    return [*this](Index row) { out[row] = narrow(offsets[row]); };
  }
};

struct WriteViews {
  RawTargets raw;
  const Scaling* scalings;
  float* weights;
  float* labels;
  Index label_pitch;

  SB_HOST_DEVICE auto operator()(Index fit) const {
    return [*this, fit, scaling = scalings[fit]](Index row) {
      weights[fit * raw.pitch + row] =
          static_cast<float>(raw.weight(fit, row) * scaling.weight_factor);
      if (fit == 0 || label_pitch > 0) {
        labels[fit * label_pitch + row] = scaling.apply(raw.targets[row]);
      }
    };
  }
};

template <class T>
struct Gather {
  const T* values;
  const std::uint32_t* rows;
  T* out;

  SB_HOST_DEVICE auto operator()(Index /*batch*/) const {
    return [*this](Index k) { out[k] = values[rows[k]]; };
  }
};

/// Empty if there are no values.
template <class T>
Buffer<T> gather(Stream& stream, const T* values, const Buffer<std::uint32_t>& rows) {
  Buffer<T> packed(stream, values != nullptr ? rows.size() : 0);
  for_each(stream, {.count = packed.size()}, Gather<T>{values, rows.data(), packed.data()});
  return packed;
}

/// The values that `read` gives for the shard's rows of all tables.
template <class T>
Buffer<T> upload(Stream& stream, const Problem& problem, const ShardRows& rows,
                 void (Labels::*read)(Range, T*) const) {
  Buffer<T> values(stream, rows.count());
  const auto upload_part = [&](const Labels& labels, Range part, T* to) {
    stream.upload_planes(to, {.count = part.size(), .element_bytes = sizeof(T)},
                         [&](Range block, std::byte* out, std::size_t /*pitch*/) {
                           (labels.*read)({part.begin + block.begin, part.begin + block.end},
                                          reinterpret_cast<T*>(out));
                         });
  };
  for (std::size_t table = 0; table < problem.tables.size(); ++table) {
    upload_part(problem.tables[table], rows.part(table), values.data() + rows.start(table));
  }
  return values;
}

/// Where queries start in a list of the shard's rows of one table, and then its length.
std::vector<Index> query_bounds_in(const Buffer<std::uint32_t>& list, const Problem& problem,
                                   const ShardRows& rows, std::size_t table) {
  const std::vector<Index>& starts = problem.tables[table].query_bounds();
  if (starts.empty()) return {};
  const Index shift = rows.part(table).begin - rows.start(table);
  const std::vector<std::uint32_t> positions = list.download();
  std::vector<Index> bounds;
  auto next_query = starts.begin();
  for (Index k = 0; k < list.size(); ++k) {
    if (positions[k] + shift < *next_query) continue;
    bounds.push_back(k);
    next_query = std::upper_bound(next_query, starts.end(), positions[k] + shift);
  }
  bounds.push_back(list.size());
  return bounds;
}

}  // namespace

Targets::Targets(Shard team, const Problem& problem, const ShardRows& rows,
                 const std::vector<int>& folds)
    : folds_(folds.size()),
      weights_(team.stream, std::ssize(folds) * rows.pitch()),
      labels_(team.stream),
      offsets_(team.stream) {
  Stream& stream = team.stream;
  const Index count = std::ssize(folds);
  const bool weighted = std::any_of(problem.tables.begin(), problem.tables.end(),
                                    [](const Labels& table) { return table.weighted(); });
  Buffer<double> raw_targets = upload(stream, problem, rows, &Labels::read_targets);
  const Buffer<float> raw_weights =
      weighted ? upload(stream, problem, rows, &Labels::read_weights) : Buffer<float>(stream);
  const Buffer<double> raw_offsets = problem.labels().has_offsets()
                                         ? upload(stream, problem, rows, &Labels::read_offsets)
                                         : Buffer<double>(stream);
  const Grid offset_rows{.count = raw_offsets.size()};
  if (standardises(problem.parameters)) {
    for_each(stream, offset_rows, SubtractOffsets{raw_offsets.data(), raw_targets.data()});
  } else {
    offsets_.grow(raw_offsets.size());
    for_each(stream, offset_rows, NarrowOffsets{raw_offsets.data(), offsets_.data()});
  }
  RowRoles roles(stream, problem, rows, folds);
  const RawTargets raw{raw_targets.data(), raw_weights.data(), roles.roles.data(), rows.pitch()};

  const std::vector<Scaling> scalings = find_units(team, problem, raw, rows.part().size(), folds_);
  const Buffer<Scaling> device_scalings(stream, scalings);
  const bool shared_labels =
      !standardises(problem.parameters) && traits(problem.parameters).link != Link::log;
  const Index label_pitch = shared_labels ? 0 : rows.pitch();
  labels_ = Buffer<float>(stream, shared_labels ? rows.count() : count * label_pitch);
  for_each(stream, {count, rows.count()},
           WriteViews{raw, device_scalings.data(), weights_.data(), labels_.data(), label_pitch});

  for (Index fit = 0; fit < count; ++fit) {
    FoldTargets& fold = folds_[fit];
    fold.fold = folds[fit];
    fold.weights = weights_.data() + fit * rows.pitch();
    fold.labels = labels_.data() + fit * label_pitch;
    fold.offsets = offsets_.data();
    for (Buffer<std::uint32_t>& list : roles.held_out[fit]) {
      const std::size_t table = fold.fold == Problem::all_rows ? fold.held_out.size() + 1 : 0;
      fold.held_out.push_back({.labels = gather(stream, fold.labels, list),
                               .weights = gather(stream, raw.weights, list),
                               .offsets = gather(stream, raw_offsets.data(), list),
                               .query_bounds = query_bounds_in(list, problem, rows, table),
                               .rows = std::move(list)});
    }
  }
  fit_intercepts(team, problem, rows, folds_);
}

ScoredRows FoldTargets::scored_rows(std::size_t set) const {
  return {.count = held_out[set].rows.size(),
          .labels = held_out[set].labels.data(),
          .weights = held_out[set].weights.data(),
          .centre = start.centre,
          .scale = start.scale,
          .offsets = held_out[set].offsets.data(),
          .query_bounds = held_out[set].query_bounds};
}

bool Targets::has(int fold) const {
  return std::any_of(folds_.begin(), folds_.end(),
                     [&](const FoldTargets& own) { return own.fold == fold; });
}

const FoldTargets& Targets::of(int fold) const {
  return *std::find_if(folds_.begin(), folds_.end(),
                       [&](const FoldTargets& own) { return own.fold == fold; });
}

}  // namespace shardboost
