#include <algorithm>

#include "metric/scored_parts.hpp"
#include "objective/objectives.hpp"
#include "shardboost/runtime/exact_sum.hpp"
#include "shardboost/runtime/launch.hpp"

namespace shardboost {
namespace {

using FloatSum = ExactSum<float>;

struct SumRun {
  using Total = FloatSum;
  const float* values;
  const Index* bounds;

  SB_HOST_DEVICE auto operator()(Index run) const {
    return [own = values + bounds[run], count = bounds[run + 1] - bounds[run]](Index index,
                                                                               Total& total) {
      if (index < count) total.add_value(own[index]);
    };
  }
};

struct CopyWeights {
  float* out;

  SB_HOST_DEVICE auto operator()(const PartView& part, Index /*slot*/) const {
    return [part, own = out + part.first](Index row) { own[row] = part.weight(row); };
  }
};

struct AddOffsets {
  int outputs;
  int output;
  float* out;

  SB_HOST_DEVICE auto operator()(const PartView& part, Index /*slot*/) const {
    return [in = part.margins + output * part.count, offsets = part.offsets,
            own = out + part.first * outputs + output * part.count](Index row) {
      own[row] = in[row] + narrow(offsets[row]);
    };
  }
};

template <Link Kind>
struct Predict {
  float* out;

  SB_HOST_DEVICE auto operator()(const PartView& part, Index /*slot*/) const {
    return [in = part.margins, own = out + part.first](Index row) {
      own[row] = Kind == Link::logit ? Logistic::probability(in[row]) : exact::exp(in[row]);
    };
  }
};

/// As prediction does. They seldom cross, so insertion takes next to no steps.
struct SortQuantiles {
  int outputs;
  float* out;

  SB_HOST_DEVICE auto operator()(const PartView& part, Index /*slot*/) const {
    return [part, outputs = outputs, own = out + part.first * outputs](Index row) {
      for (int output = 0; output < outputs; ++output) {
        Index place = output * part.count + row;
        const float margin = part.margins[place];
        for (; place > row && own[place - part.count] > margin; place -= part.count) {
          own[place] = own[place - part.count];
        }
        own[place] = margin;
      }
    };
  }
};

template <int Rows>
struct Normalise {
  int classes;
  float* out;

  SB_HOST_DEVICE auto operator()(const PartView& part, Index /*slot*/) const {
    return [part, classes = classes, own = out + part.first](Index row) {
      if (row + Rows <= part.count) {
        return Softmax::normalisers<Rows>(part.margins + row, part.count, classes, own + row);
      }
      for (; row < part.count; ++row) {
        Softmax::normalisers<1>(part.margins + row, part.count, classes, own + row);
      }
    };
  }
};

}  // namespace

RunSums::RunSums(Stream& stream, const std::vector<Index>& bounds)
    : stream_(stream), bounds_(stream, bounds) {
  for (std::size_t run = 1; run < bounds.size(); ++run) {
    longest_ = std::max(longest_, bounds[run] - bounds[run - 1]);
  }
}

Index RunSums::word_count() const { return (bounds_.size() - 1) * FloatSum::count; }

void RunSums::add(const float* values, std::uint64_t* words) const {
  reduce_each(stream_, {bounds_.size() - 1, longest_}, SumRun{values, bounds_.data()}, words);
}

double RunSums::value(const std::uint64_t* words, Index run) {
  return FloatSum::value(words + run * FloatSum::count);
}

void ScoredParts::sum_weights() {
  for (Index slot = 0; slot < slots(); ++slot) {
    weights_.push_back(static_cast<double>(global_bounds_[slot + 1] - global_bounds_[slot]));
  }
  if (!weighted_) return;
  const RunSums sums(world.stream, local_bounds_);
  Buffer<float> weights(world.stream, local_bounds_.back());
  Buffer<std::uint64_t> words(world.stream, sums.word_count());
  words.zero();
  for_each(world.stream, {slots(), longest_}, OverParts<CopyWeights>{views(), {weights.data()}});
  sums.add(weights.data(), words.data());
  std::vector<std::uint64_t> totals = words.download();
  world.communicator.all_reduce_host(totals, ReduceOp::sum);
  for (Index slot = 0; slot < slots(); ++slot) weights_[slot] = RunSums::value(totals.data(), slot);
}

void ScoredParts::refresh() {
  Stream& stream = world.stream;
  const Grid grid{slots(), longest_};
  for (int output = 0; output < outputs && offset_margins_.size() > 0; ++output) {
    for_each(stream, grid,
             OverParts<AddOffsets>{given_views_.data(), {outputs, output, offset_margins_.data()}});
  }
  if (link == Link::softmax && stream.device().is_gpu()) {
    for_each(stream, grid, OverParts<Normalise<1>>{views(), {outputs, normalisers_.data()}});
  } else if (link == Link::softmax) {
    constexpr int rows = Softmax::cpu_rows;
    for_each(stream, {slots(), divide_up(longest_, rows), 256},
             OverParts<Normalise<rows>, rows>{views(), {outputs, normalisers_.data()}});
  }
  float* const predictions = predictions_.data();
  if (predictions == nullptr) return;
  if (link == Link::logit) {
    for_each(stream, grid, OverParts<Predict<Link::logit>>{views(), {predictions}});
  } else if (link == Link::log) {
    for_each(stream, grid, OverParts<Predict<Link::log>>{views(), {predictions}});
  } else {
    for_each(stream, grid, OverParts<SortQuantiles>{views(), {outputs, predictions}});
  }
}

}  // namespace shardboost
