#include "shardboost/predictor.hpp"

#include <atomic>
#include <memory>
#include <optional>
#include <utility>

#include "model/borrowed_devices.hpp"
#include "model/cpu/predict_rows.hpp"
#include "model/device_walk.hpp"
#include "model/results.hpp"
#include "model/stoppable_run.hpp"
#include "model/streamed_walk.hpp"
#include "model/walk_costs.hpp"
#include "shardboost/runtime/distribution.hpp"

namespace shardboost {
namespace {

/// Made when first asked for. Threads that race each make one and all use the first, since a lock
/// held meanwhile would stay held in a forked child.
template <class T>
class Lazy {
 public:
  Lazy() = default;
  Lazy(const Lazy&) = delete;
  Lazy& operator=(const Lazy&) = delete;
  ~Lazy() { delete value_.load(); }

  template <class Source>
  const T& of(const Source& source) const {
    const T* known = value_.load();
    if (known != nullptr) return *known;
    auto made = std::make_unique<const T>(source);
    return value_.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
  }

 private:
  mutable std::atomic<const T*> value_ = nullptr;
};

}  // namespace

class Predictor::Compiled {
 public:
  explicit Compiled(std::shared_ptr<const Model> model)
      : model_(std::move(model)), costs_(*model_) {}

  [[nodiscard]] const Model& model() const { return *model_; }

  void predict(Span<double> out, const Table& table, const PredictOptions& options) const {
    const Range trees = trees_of(model(), options.rounds);
    const ScoredRows input(model().schema, table);
    const Response response(model(), options.raw);
    OffsetReader offsets(model(), options.offset, table.rows);
    check_room(out.size(), table.rows, response.outputs());
    const cpu::RowSource source(model().schema, input.host_columns());
    const WalkCosts::Estimate cost = costs_.estimate(table.rows, trees.size(), source.in_place());
    const bool by_row = !input.host_columns().empty() && cost.by_row < cost.binning + cost.by_tile;

    // On a busy machine, joining a thread can take a whole time slice, which short work must not
    // pay.
    constexpr double seconds_worth_a_thread = 1e-4;
    Resources resources = options.resources;
    const bool on_host =
        !input.gpu() && (resources.devices == "auto" || resources.devices == "cpu");
    const int threads = host_threads(resources);
    if (on_host && cost.durations(by_row, 1).on_cpu < seconds_worth_a_thread) resources.threads = 1;
    const BorrowedDevices devices(resources, input.gpu(), cost.durations(by_row, threads));
    Results<double> results(out, input, devices.get());
    const PredictionWriter writer{response, std::move(offsets), results.data()};
    std::optional<RowBinner> binner;
    if (!by_row || devices.has_gpu()) binner.emplace(binned().features, input);
    run(devices, table.rows, trees, options, [&](const ShardJob& job) {
      if (job.stream.device().is_gpu() && input.gpu()) {
        predict_on_device(job, binned(), *binner, writer, results.on_device());
      } else if (job.stream.device().is_gpu()) {
        predict_through_gpu(job, binned(), *binner, writer);
      } else if (!by_row) {
        cpu::predict_rows(job, tile_walk_.of(binned()), *binner, writer);
      } else if (source.has_floats()) {
        cpu::predict_rows(job, float_walk_.of(model()), source, writer);
      } else {
        cpu::predict_rows(job, double_walk_.of(model()), source, writer);
      }
    });
    results.deliver();
  }

  void leaves(Span<std::int32_t> out, const Table& table, const PredictOptions& options) const {
    const Range trees = trees_of(model(), options.rounds);
    check_room(out.size(), table.rows, trees.size());
    const ScoredRows input(model().schema, table);
    const RowBinner binner(binned().features, input);
    const BorrowedDevices devices(options.resources, input.gpu(),
                                  costs_.estimate(table.rows, trees.size(), true)
                                      .durations_of_leaves(host_threads(options.resources)));
    Results<std::int32_t> results(out, input, devices.get());
    run(devices, table.rows, trees, options, [&](const ShardJob& job) {
      find_leaves(job, binned(), binner, results.data(), results.on_device());
    });
    results.deliver();
  }

 private:
  [[nodiscard]] const BinnedTrees& binned() const { return binned_.of(model()); }

  void run(const BorrowedDevices& devices, Index rows, Range trees, const PredictOptions& options,
           FunctionRef<void(const ShardJob&)> body) const {
    const auto distribution = Distribution::block(devices.get());
    run_stoppably(devices.get(), options.on_step, [&](Shard shard, FunctionRef<void()> step) {
      const Range own = distribution.range(shard.id(), rows);
      if (own.size() > 0) body({shard.stream, model(), own, trees, step});
    });
  }

  std::shared_ptr<const Model> model_;
  WalkCosts costs_;
  Lazy<BinnedTrees> binned_;
  Lazy<cpu::TileWalk> tile_walk_;
  Lazy<cpu::RowWalk<float>> float_walk_;
  Lazy<cpu::RowWalk<double>> double_walk_;
};

Predictor::Predictor(Model model) : Predictor(std::make_shared<const Model>(std::move(model))) {}

Predictor::Predictor(std::shared_ptr<const Model> model)
    : compiled_(std::make_shared<Compiled>(std::move(model))) {}

const Model& Predictor::model() const { return compiled_->model(); }

int Predictor::values_per_row(const PredictOptions& options) const {
  return Response(model(), options.raw).outputs();
}

Predictions Predictor::predict(const Table& table, const PredictOptions& options) const {
  Predictions predictions{.outputs = values_per_row(options), .values = {}};
  predictions.values.resize(std::max<Index>(0, table.rows) * predictions.outputs);
  predict_into(predictions.values, table, options);
  return predictions;
}

void Predictor::predict_into(Span<double> out, const Table& table,
                             const PredictOptions& options) const {
  compiled_->predict(out, table, options);
}

Index Predictor::leaves_per_row(const PredictOptions& options) const {
  return trees_of(model(), options.rounds).size();
}

std::vector<std::int32_t> Predictor::leaves(const Table& table,
                                            const PredictOptions& options) const {
  std::vector<std::int32_t> leaves(std::max<Index>(0, table.rows) * leaves_per_row(options));
  leaves_into(leaves, table, options);
  return leaves;
}

void Predictor::leaves_into(Span<std::int32_t> out, const Table& table,
                            const PredictOptions& options) const {
  compiled_->leaves(out, table, options);
}

Predictions Model::predict(const Table& table, const PredictOptions& options) const {
  const std::shared_ptr<const Model> borrowed(std::shared_ptr<void>(), this);
  return Predictor(borrowed).predict(table, options);
}

}  // namespace shardboost
