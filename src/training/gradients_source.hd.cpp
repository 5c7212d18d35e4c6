#include "training/gradients_source.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "objective/lambda_rank.hpp"
#include "shardboost/runtime/launch.hpp"

namespace shardboost {
namespace {

std::vector<double> read_targets(const Labels& labels, Range part) {
  std::vector<double> targets(part.size());
  labels.read_targets(part, targets.data());
  return targets;
}

/// As the shard numbers its rows.
std::vector<Index> query_bounds_in(const Labels& labels, Range part) {
  std::vector<Index> bounds;
  for (const Index row : labels.query_bounds()) {
    if (row >= part.begin && row <= part.end) bounds.push_back(row - part.begin);
  }
  return bounds;
}

class RankingSource final : public GradientSource {
 public:
  RankingSource(Stream& stream, const Problem& problem, Range part, std::vector<Fit> fits)
      : fits_(std::move(fits)),
        lambdas_(stream, problem.parameters, query_bounds_in(problem.labels(), part),
                 read_targets(problem.labels(), part)) {}

  void find(Index fit, const float* margins, Gradient* out) override {
    lambdas_.find(margins, fits_[fit].targets->weights, out);
  }

 private:
  std::vector<Fit> fits_;
  LambdaRank lambdas_;
};

/// Makes a user's gradients fit to grow trees on, and finds the first row where they are not
/// finite. That row's number is given inverted, so that it is the largest.
struct Vet {
  using Total = Totals<ReduceOp::max, 1, std::uint32_t>;

  const float* weights;
  Gradient* gradients;
  Index pitch;

  SB_HOST_DEVICE auto operator()(Index output) const {
    return [weights = weights, own = gradients + output * pitch](Index row, Total& total) {
      constexpr float largest = std::numeric_limits<float>::max();
      const Gradient given = weights[row] > 0 ? own[row] : Gradient{0, 0};
      const bool finite = exact::abs(given.first) <= largest && exact::abs(given.second) <= largest;
      total.add(0, finite ? 0 : ~static_cast<std::uint32_t>(row));
      own[row] = {exact::clamp(given.first, -1e27F, 1e27F),
                  exact::clamp(given.second, float{smallest_hessian}, 1e27F)};
    };
  }
};

class CustomSource final : public GradientSource {
 public:
  CustomSource(Stream& stream, const Problem& problem, const ShardRows& rows, std::vector<Fit> fits)
      : stream_(stream),
        objective_(*problem.parameters.custom_objective),
        part_(rows.part()),
        pitch_(rows.pitch()),
        outputs_(problem.outputs()),
        fits_(std::move(fits)),
        bad_rows_(stream, outputs_) {
    bad_rows_.zero();
    if (objective_.on_device || part_.size() == 0) return;
    targets_ = read_targets(problem.labels(), part_);
    std::vector<float> weights(part_.size());
    for (const Fit& fit : fits_) {
      stream.download(weights.data(), fit.targets->weights, weights.size() * sizeof(float));
      std::vector<Index>& trained = trained_rows_.emplace_back();
      for (Index row = 0; row < part_.size(); ++row) {
        if (weights[row] > 0) trained.push_back(part_.begin + row);
      }
    }
  }

  void find(Index fit, const float* margins, Gradient* out) override {
    if (part_.size() == 0) return;
    const FoldTargets& targets = *fits_[fit].targets;
    if (objective_.on_device) {
      objective_.on_device(stream_, {part_.size(), outputs_, pitch_, margins, targets.labels, out});
    } else if (!trained_rows_[fit].empty()) {
      find_on_host(trained_rows_[fit], margins, out);
    }
    reduce_each(stream_, {outputs_, part_.size()}, Vet{targets.weights, out, pitch_},
                bad_rows_.data());
    const std::vector<std::uint64_t> marks = bad_rows_.download();
    const auto mark = static_cast<std::uint32_t>(*std::max_element(marks.begin(), marks.end()));
    if (mark == 0) return;
    throw CellError(CellError::Source::data, part_.begin + ~mark, "",
                    "the custom objective gave a gradient or hessian that is not finite");
  }

 private:
  void find_on_host(const std::vector<Index>& rows, const float* device_margins, Gradient* out) {
    const Index count = std::ssize(rows);
    all_margins_.resize(outputs_ * pitch_);
    all_gradients_.resize(outputs_ * pitch_);
    labels_.resize(count);
    for (std::vector<double>* values : {&margins_, &first_, &second_}) {
      values->assign(count * outputs_, std::numeric_limits<double>::quiet_NaN());
    }
    const auto for_each_margin = [&](const auto& body) {
      for (Index k = 0; k < count; ++k) {
        for (Index output = 0; output < outputs_; ++output) {
          body(k * outputs_ + output, output * pitch_ + rows[k] - part_.begin);
        }
      }
    };

    stream_.download(all_margins_.data(), device_margins, all_margins_.size() * sizeof(float));
    for (Index k = 0; k < count; ++k) labels_[k] = targets_[rows[k] - part_.begin];
    for_each_margin([&](Index packed, Index spread) { margins_[packed] = all_margins_[spread]; });
    objective_.on_host({outputs_, margins_, labels_, rows}, first_, second_);
    for_each_margin([&](Index packed, Index spread) {
      all_gradients_[spread] = {static_cast<float>(first_[packed]),
                                static_cast<float>(second_[packed])};
    });
    stream_.upload(out, all_gradients_.data(), all_gradients_.size() * sizeof(Gradient));
  }

  Stream& stream_;
  const CustomObjective& objective_;
  Range part_;
  Index pitch_;
  int outputs_;
  std::vector<Fit> fits_;
  /// What `Vet` finds for each output.
  Buffer<std::uint64_t> bad_rows_;

  // The rest serves a function on the host.
  std::vector<double> targets_;
  std::vector<std::vector<Index>> trained_rows_;
  std::vector<float> all_margins_;
  std::vector<Gradient> all_gradients_;
  std::vector<double> labels_;
  std::vector<double> margins_;
  std::vector<double> first_;
  std::vector<double> second_;
};

}  // namespace

std::unique_ptr<GradientSource> GradientSource::make(Stream& stream, const Problem& problem,
                                                     const ShardRows& rows,
                                                     const std::vector<Fit>& fits) {
  if (problem.parameters.custom_objective) {
    return std::make_unique<CustomSource>(stream, problem, rows, fits);
  }
  if (traits(problem.parameters).target != TargetKind::relevance) return nullptr;
  return std::make_unique<RankingSource>(stream, problem, rows.part(), fits);
}

}  // namespace shardboost
