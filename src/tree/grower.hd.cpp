#include "tree/grower.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <utility>

#include "model/cpu/margin_walk.hpp"
#include "shardboost/runtime/launch.hpp"
#include "tree/common_bins.hpp"
#include "tree/cpu/router.hpp"
#include "tree/decode.hpp"
#include "tree/level_steps.hpp"

namespace shardboost {
namespace {

/// Down to here a GPU's host does not wait to learn how many nodes a level has: it launches for a
/// full level, and blocks that find no work end at once.
constexpr int deepest_blind_level = 8;
constexpr Index stored_node_bytes = Index{16} << 20;

TreeShape union_of(Span<const TreeShape> shapes) {
  return std::accumulate(shapes.begin(), shapes.end(), TreeShape{}, std::mem_fn(&TreeShape::with));
}

/// The histograms that one tree keeps at most, or under a budget of leaves nearly always. A
/// symmetric tree cannot do with fewer.
Index slots_wanted(TreeShape shape, Index rows) {
  const Index full = Index{1} << std::min(shape.max_depth - 1, 30U);
  if (shape.symmetric) return full;
  return std::min({full, rows, 8 * (shape.most_splits() + 1)});
}

}  // namespace

Grower::Grower(Shard shard, const BinMap& map, const BinnedMatrix& matrix,
               const GrowthLimits& limits, PhaseClock& clock)
    : shard_(shard),
      clock_(clock),
      map_(map),
      layout_(map, limits.constraints),
      keep_trees_(limits.keep_trees),
      tiles_(shard.stream, layout_.tiles),
      listed_(shard.stream, layout_.listed),
      features_(shard.stream, layout_.features),
      sparse_cells_(shard.stream, layout_.sparse_cells),
      stacks_(shard.stream),
      tile_rows_(shard.stream),
      level_(shard.stream, 1),
      entries_(shard.stream),
      listed_rows_(shard.stream),
      jobs_(shard.stream),
      routes_(shard.stream),
      route_counts_(shard.stream),
      global_route_counts_(shard.stream),
      splits_(shard.stream),
      histograms_(shard.stream),
      row_lists_(shard.stream),
      feature_groups_(shard.stream, limits.constraints.groups),
      ones_(shard.stream),
      row_counts_(shard.stream),

      nodes_(shard.stream),
      branches_(shard.stream),
      sets_(shard.stream),
      growth_{.rows = matrix.rows(),
              .bins = matrix.planes(),
              .sparse = matrix.sparse(),
              .tiles = tiles_.data(),
              .listed = listed_.data(),
              .features = features_.data(),
              .sparse_cells = sparse_cells_.data(),
              .tile_count = static_cast<std::uint32_t>(layout_.tiles.size()),
              .dense_tiles = layout_.dense_tiles,
              .byte_tiles = layout_.byte_tiles,
              .listed_count = static_cast<std::uint32_t>(layout_.listed.size()),
              .dense_cells = layout_.dense_cells,
              .byte_cells = layout_.byte_cells,
              .histogram_cells = layout_.cells,
              .set_words = layout_.set_words,
              .feature_groups = feature_groups_.data(),
              .group_words = limits.constraints.group_words,
              .level = level_.data()} {
  Stream& stream = shard.stream;
  const bool cuda = stream.native_handle() != nullptr;
  const std::vector<Stack> stacks = stack_tiles(layout_, !cuda);
  stacks_ = Buffer<Stack>(stream, stacks);
  tile_rows_ = Buffer<std::uint8_t>(stream, matrix.rows() * TileRows::row_bytes(stacks_.size()));
  const TileRows rows{tile_rows_.data(), matrix.rows(), stacks_.data(),
                      static_cast<std::uint32_t>(stacks.size())};
  pack_tile_rows(stream, matrix.planes(), tiles_.data(), rows);
  kernels_ = cuda ? make_cuda_kernels(stream, rows) : make_cpu_kernels(stream, growth_, rows);

  choose_wave_size(limits);
  level_.zero();
  entries_.grow(wave_trees_);
  listed_rows_.grow(wave_trees_);
  histograms_ = Buffer<GradientSum>(stream, growth_.slots * layout_.cells);
  row_lists_ = Buffer<std::uint32_t>(stream, 2 * wave_trees_ * matrix.rows());
  growth_.histograms = histograms_.data();
  growth_.listed_rows = listed_rows_.data();
  growth_.row_list = row_lists_.data();
  growth_.next_row_list = row_lists_.data() + wave_trees_ * matrix.rows();
  prepare_for(union_of(limits.shapes));
}

void Grower::prepare_for(TreeShape shape) {
  Stream& stream = shard_.stream;
  if (shape.min_rows > 0) {
    const GradientSum one = pack(0, 1);
    ones_ = Buffer<GradientSum>(stream, growth_.rows);
    stream.fill(ones_.data(), {reinterpret_cast<const std::byte*>(&one), sizeof one}, ones_.size());
    row_counts_ = Buffer<GradientSum>(stream, histograms_.size());
    growth_.row_counts = row_counts_.data();
  }
  if (shape.max_splits > 0) leaf_budget_.emplace(stream, wave_trees_, shape.max_splits);
  if (shape.symmetric) level_search_.emplace(stream, wave_trees_, features_.size(), growth_);
}

/// A GPU wants as many trees at once as fit. A CPU wants only enough to keep its threads busy,
/// since more would push histograms out of its caches. Neither choice changes a tree.
void Grower::choose_wave_size(const GrowthLimits& limits) {
  Stream& stream = shard_.stream;
  const Index rows = std::max<Index>(1, growth_.rows);
  const auto spare_bytes = static_cast<Index>(stream.free_memory() / 4);
  const Index listed_rows = std::min(Index{1} << 27, spare_bytes / bytes_per_wave_row);
  // The more threads there are, the longer each step of a level takes to start and end.
  const Index threads = stream.processors();
  const Index busy_rows = divide_up(threads * threads << 15, growth_.tile_count);
  const Index wanted_trees = std::min(
      listed_rows / rows, stream.device().is_gpu() ? listed_rows : divide_up(busy_rows, rows));
  const Index copies = union_of(limits.shapes).histograms_per_slot(stream.device().is_gpu());
  const Index slot_bytes = layout_.cells * Index{sizeof(GradientSum)} * copies;
  Index slots_per_tree = 1;
  Index least_slots = 1;
  for (const TreeShape& shape : limits.shapes) {
    slots_per_tree = std::max(slots_per_tree, slots_wanted(shape, limits.global_rows));
    least_slots = std::max(least_slots, shape.least_slots());
  }
  const Index affordable_slots =
      std::max(least_slots, std::min(limits.histogram_bytes, spare_bytes) / slot_bytes);

  // The maximum of complements is the complement of the minimum.
  std::array<std::uint64_t, 2> least{~static_cast<std::uint64_t>(wanted_trees),
                                     ~static_cast<std::uint64_t>(affordable_slots)};
  shard_.communicator.all_reduce_host(least, ReduceOp::max);
  const auto max_slots = static_cast<Index>(~least[1]);
  const Index max_trees = std::min(static_cast<Index>(~least[0]), max_slots / slots_per_tree);
  wave_trees_ = divide_up(limits.trees, divide_up(limits.trees, std::max<Index>(1, max_trees)));
  growth_.slots = std::min(max_slots, wave_trees_ * slots_per_tree);
}

void Grower::grow(const WaveGradients& wave, TreeShape shape, float* margins) {
  const Index node_bytes =
      sizeof(Node) + sizeof(Branch) + sizeof(std::uint32_t) * layout_.set_words;
  if (max_stored_nodes_ * node_bytes > stored_node_bytes) {
    clock_.enter("model");
    collect_trees();
  }

  Stream& stream = shard_.stream;
  growth_.trees = wave.trees;
  growth_.shape = shape;
  growth_.gradients = wave.gradients;
  growth_.pitch = wave.pitch;
  growth_.rules = wave.rules;

  clock_.enter("routing");
  reserve_level(wave.trees);
  kernels_->list_rows(growth_);
  scan(stream, PlantRoots{growth_, wave.sums,
                          shape.min_rows > 0 ? sum_counts(listed_rows_.data(), wave.trees)
                                             : listed_rows_.data(),
                          entries_.data()});

  // Bounds on the level's counts. Histograms are kept for as long as the next level's would fit.
  Index nodes = wave.trees;
  Index jobs = wave.trees;
  Index first_slot = 0;
  bool keep = true;
  for (growth_.depth = 0;; ++growth_.depth) {
    const bool last = growth_.depth + 1 == static_cast<int>(shape.max_depth);
    keep = keep && !last && first_slot + jobs + nodes <= growth_.slots && worth_keeping(nodes);
    std::swap(growth_.row_list, growth_.next_row_list);
    find_splits(jobs, static_cast<std::uint32_t>(first_slot), keep || shape.symmetric);
    if (shape.symmetric && level_search_) level_search_->apply(growth_);
    if (shape.max_splits > 0 && leaf_budget_) leaf_budget_->apply(growth_, nodes);
    scan(stream, SplitNodes{growth_, entries_.data()});

    const bool blind = stream.native_handle() != nullptr && shard_.communicator.size() == 1 &&
                       growth_.depth < deepest_blind_level;
    const Index routes =
        blind ? std::min(nodes, wave.trees * shape.most_splits()) : read_level().routes;
    nodes = 2 * routes;
    if (last || routes == 0) break;

    clock_.enter("routing");
    reserve_level(nodes);
    kernels_->route_rows(growth_, routes);
    first_slot = keep ? first_slot + jobs : 0;
    scan(stream, PlanHistograms{growth_, sum_counts(route_counts_.data(), routes), keep,
                                static_cast<std::uint32_t>(first_slot)});
    jobs = blind ? (keep ? routes : nodes) : read_level().jobs;
  }
  max_stored_nodes_ += nodes;

  clock_.enter("margins");
  const Walk walk{.forest = growth_.forest(),
                  .plain = layout_.listed.empty() && layout_.sparse_cells.empty(),
                  .trees = entries_.data(),
                  .outputs = wave.trees,
                  .rows = growth_.rows,
                  .margins = margins,
                  .pitch = wave.pitch};
  if (stream.native_handle() != nullptr) return add_trees(stream, walk);
  layout_.sparse_cells.empty() ? cpu::add_round(stream, map_, walk)
                               : cpu::route_to_leaves(stream, walk);
}

/// Once a level's histograms outgrow its caches, a CPU builds small nodes' children from their rows
/// sooner than it stores their histograms and fetches them again.
bool Grower::worth_keeping(Index nodes) const {
  constexpr Index cached_cells = Index{4} << 20;
  constexpr Index additions_per_stored_cell = 6;
  const bool lone_cpu = !shard_.stream.device().is_gpu() && shard_.communicator.size() == 1;
  if (!lone_cpu || growth_.shape.symmetric || !layout_.sparse_cells.empty()) return true;
  const Index cells = nodes * layout_.cells;
  return cells < cached_cells ||
         cells * additions_per_stored_cell < growth_.trees * growth_.rows * features_.size();
}

void Grower::find_splits(Index max_jobs, std::uint32_t first_slot, bool keep) {
  const Index batch_jobs = growth_.slots - first_slot;
  for (Index first = 0; first < max_jobs; first += batch_jobs) {
    const JobBatch batch{.begin = static_cast<std::uint32_t>(first),
                         .end = static_cast<std::uint32_t>(std::min(max_jobs, first + batch_jobs)),
                         .first_slot = first_slot,
                         .keep = keep};
    clock_.enter("histograms");
    if (growth_.shape.min_rows > 0) count_rows(batch);
    // A fused search could not be timed apart.
    if (shard_.communicator.size() == 1 && !clock_.timed()) {
      if (kernels_->build_histograms(growth_, batch, true)) continue;
      fill_common_bins(growth_, batch);
    } else {
      build_and_add_up(growth_, batch);
    }
    clock_.enter("split search");
    kernels_->find_splits(growth_, batch);
  }
}

void Grower::count_rows(JobBatch batch) {
  Growth counting = growth_;
  counting.gradients = ones_.data();
  counting.pitch = 0;
  counting.histograms = row_counts_.data();
  build_and_add_up(counting, batch);
  for_each(shard_.stream, {batch.size(), layout_.cells}, SubtractRowCounts{growth_, batch});
}

void Grower::build_and_add_up(const Growth& growth, JobBatch batch) {
  kernels_->build_histograms(growth, batch, false);
  const Index cells = layout_.cells;
  shard_.communicator.all_reduce(
      Span(growth.histograms + batch.first_slot * cells, batch.size() * cells), ReduceOp::sum);
  fill_common_bins(growth, batch);
}

void Grower::fill_common_bins(const Growth& growth, JobBatch batch) {
  const Index tiles = growth.byte_tiles - growth.dense_tiles;
  if (shard_.stream.device().is_gpu()) {
    for_each(shard_.stream, {batch.size(), tiles * tile_lanes}, FillCommonBins<1>{growth, batch});
  } else {
    for_each(shard_.stream, {batch.size(), tiles, 256}, FillCommonBins<tile_lanes>{growth, batch});
  }
}

const std::uint64_t* Grower::sum_counts(const std::uint64_t* counts, Index size) {
  if (shard_.communicator.size() == 1) return counts;
  global_route_counts_.grow(size);
  shard_.stream.copy(global_route_counts_.data(), counts, size * sizeof(std::uint64_t));
  shard_.communicator.all_reduce(global_route_counts_.span().subspan(0, size), ReduceOp::sum);
  return global_route_counts_.data();
}

void Grower::reserve_level(Index nodes) {
  max_stored_nodes_ += nodes;
  const auto reserve = [](auto& buffer, Index size) {
    buffer.grow(size);
    return buffer.data();
  };
  const Index stored = max_stored_nodes_ + 2 * nodes;
  if (stored * std::max(1U, layout_.set_words) >= no_node) {
    throw InputError("a tree has too many nodes for its categories; lower max_depth");
  }
  growth_.nodes = reserve(nodes_, stored);
  growth_.branches = reserve(branches_, stored);
  growth_.sets = reserve(sets_, stored * layout_.set_words);
  growth_.jobs = reserve(jobs_, nodes + 1);
  growth_.routes = reserve(routes_, nodes + 1);
  growth_.route_counts = reserve(route_counts_, nodes);
  growth_.splits = reserve(splits_, nodes * growth_.splits_per_node());
}

Level Grower::read_level() {
  Level level{};
  shard_.stream.download(&level, level_.data(), sizeof level);
  return level;
}

void Grower::collect_trees() {
  if (keep_trees_ && shard_.communicator.rank() == 0) {
    const Level level = read_level();
    const Index count = level.first_node + level.nodes;
    const GrownNodes grown{.nodes = nodes_.download(count),
                           .branches = branches_.download(count),
                           .sets = sets_.download(count * layout_.set_words)};
    decode_trees(grown, map_, shard_.stream.pool(), collected_);
  }
  level_.zero();
  max_stored_nodes_ = 0;
}

std::vector<Tree> Grower::take_trees() {
  collect_trees();
  return std::exchange(collected_, {});
}

}  // namespace shardboost
