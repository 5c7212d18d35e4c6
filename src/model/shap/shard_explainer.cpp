#include "model/shap/shard_explainer.hpp"

#include <algorithm>

#include "model/shap/kernels.hpp"
#include "runtime/host_transfer.hpp"

namespace shardboost::shap {
namespace {

constexpr Index word_bytes = 8;
/// What a block's sums and results may take. A CPU's should stay in its caches.
constexpr Index gpu_block_bytes = Index{512} << 20;
constexpr Index block_bytes_per_thread = Index{2} << 20;

double core_seconds_per_row(const PreparedForest& forest, bool interactions) {
  constexpr double seconds_per_split_and_point = 2e-10;
  double work = 0;
  for (const TreePlan& tree : forest.trees) {
    // With interactions a split also has a term for each feature above it.
    const double terms = interactions ? 1 + tree.points / 2.0 : 1;
    work += terms * tree.points * (tree.end - tree.begin);
  }
  return work * seconds_per_split_and_point;
}

}  // namespace

Index values_per_row(const PreparedForest& forest, bool interactions) {
  const Index columns = forest.features() + 1;
  return forest.outputs() * columns * (interactions ? columns : 1);
}

Durations estimate(const PreparedForest& forest, bool interactions, Index rows, int threads) {
  constexpr double cores_per_gpu = 100;
  constexpr double set_up_seconds = 3e-4;
  constexpr double upload_seconds_per_split = 1e-8;
  constexpr double download_seconds_per_value = 8e-10;
  const double walk = static_cast<double>(rows) * core_seconds_per_row(forest, interactions);
  const auto values = static_cast<double>(rows * values_per_row(forest, interactions));
  return {.on_cpu = walk / threads,
          .on_gpu = walk / cores_per_gpu + set_up_seconds + values * download_seconds_per_value +
                    static_cast<double>(forest.splits.size()) * upload_seconds_per_split};
}

ShardExplainer::ShardExplainer(Stream& stream, const PreparedForest& forest, const PairSlots* pairs)
    : stream_(stream),
      prepared_(forest),
      interactions_(pairs != nullptr),
      slots_(interactions_ ? pairs->slots : forest.used_features),
      trees_(stream, forest.trees),
      splits_(stream, forest.splits),
      coefficients_(stream, forest.coefficients),
      sets_(stream, forest.sets),
      feature_slots_(stream, forest.feature_slots),
      pair_slots_(stream, interactions_ ? pairs->table : Span<const std::int32_t>()),
      biases_(stream, forest.biases) {}

void ShardExplainer::explain(const RowBinner& binner, Range rows, double* out, bool on_device,
                             FunctionRef<void()> on_step) {
  if (rows.size() == 0) return;
  const Index width = values_per_row(prepared_, interactions_);
  const Index block_rows = std::min(rows.size(), rows_per_block());
  const bool in_place = on_device || stream_.shares_host_memory();
  Sums sums = sums_for(block_rows);
  Buffer<std::uint64_t> words(stream_, sums.size());
  sums.words = words.data();
  Buffer<double> results(stream_, in_place ? 0 : block_rows * width);
  RowBinner::Block bins(stream_, binner, block_rows);

  for (Index first = rows.begin; first < rows.end; first += block_rows) {
    const Index count = std::min(block_rows, rows.end - first);
    double* block_out = out + (first - rows.begin) * width;
    bins.fill({first, first + count});
    words.zero();
    const Job job{forest(), {0, prepared_.rounds()}, bins.planes(), count, sums, interactions_};
    add_rounds(job, on_step);
    write_values(stream_, job, prepared_.unit, biases_.data(),
                 in_place ? block_out : results.data());
    if (in_place) continue;
    const auto bytes = static_cast<std::size_t>(count * width) * sizeof(double);
    // The first touch of new pages costs more than the copy, so all threads share it meanwhile.
    zero_in_parallel(stream_.pool(), block_out, bytes);
    stream_.download(block_out, results.data(), bytes);
  }
}

Forest ShardExplainer::forest() const {
  return {.trees = trees_.data(),
          .splits = splits_.data(),
          .coefficients = coefficients_.data(),
          .sets = sets_.data(),
          .feature_slots = feature_slots_.data(),
          .pair_slots = pair_slots_.data(),
          .features = prepared_.features(),
          .used_features = prepared_.used_features,
          .outputs = static_cast<int>(prepared_.outputs()),
          .levels = prepared_.levels,
          .units = prepared_.units};
}

Index ShardExplainer::work_between_steps() const {
  constexpr double seconds_between_steps = 0.05;
  // A GPU's multiprocessor does about the work of one CPU core.
  const double core_seconds = seconds_between_steps * stream_.processors();
  const double of_all_rounds = std::max(1e-9, core_seconds_per_row(prepared_, interactions_));
  return static_cast<Index>(core_seconds / of_all_rounds * static_cast<double>(prepared_.rounds()));
}

Index ShardExplainer::rows_per_block() const {
  const Index sum_bytes = word_bytes * slots_ * prepared_.outputs();
  const Index result_bytes = word_bytes * values_per_row(prepared_, interactions_);
  const Index budget =
      on_gpu() ? std::min(gpu_block_bytes, static_cast<Index>(stream_.free_memory() / 4))
               : block_bytes_per_thread * stream_.pool().size();
  const Index rows = std::min(budget / (sum_bytes + result_bytes + prepared_.binning.map.planes),
                              std::max(Sums::tile_rows, work_between_steps()));
  // Each of a CPU's threads gets the same number of whole tiles, and one at the least.
  const Index multiple = Sums::tile_rows * (on_gpu() ? 1 : stream_.pool().size());
  if (rows >= multiple) return rows - rows % multiple;
  return on_gpu() ? std::max<Index>(rows, 1) : multiple;
}

Sums ShardExplainer::sums_for(Index rows) const {
  Sums sums{.words = nullptr,
            .slots = slots_,
            .tiles = divide_up(rows, Sums::tile_rows),
            .outputs = prepared_.outputs(),
            .copies = 1};
  const Index threads = stream_.pool().size();
  if (on_gpu() || threads == 1 || sums.slots == 0) return sums;
  // Threads that would lack tiles share the rounds, if each copy's walk outweighs clearing it.
  constexpr Index tasks_per_thread = 4;
  constexpr Index fewest_splits_per_slot = 16;
  const Index wanted = divide_up(tasks_per_thread * threads, sums.tiles * sums.outputs);
  const Index worthwhile =
      std::ssize(prepared_.splits) / (fewest_splits_per_slot * sums.slots * sums.outputs);
  sums.copies = std::max<Index>(1, std::min({wanted, worthwhile, threads, prepared_.rounds()}));
  return sums;
}

void ShardExplainer::add_rounds(Job job, FunctionRef<void()> on_step) {
  const Index rounds = job.rounds.end;
  const Index at_once =
      std::max(job.sums.copies, work_between_steps() / round_up(job.rows, Sums::tile_rows));
  on_step();
  for (Index first = 0; first < rounds; first += at_once) {
    if (first > 0 || !on_gpu()) stream_.synchronize();
    if (first > 0) on_step();
    job.rounds = {first, std::min(rounds, first + at_once)};
    on_gpu() ? add_on_gpu(stream_, job) : add_on_host(stream_.pool(), job);
  }
}

}  // namespace shardboost::shap
