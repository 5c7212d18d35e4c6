#include <algorithm>

#include "model/shap/kernels.hpp"
#include "model/shap/tree_walk.hpp"
#include "shardboost/parameters.hpp"
#include "shardboost/runtime/detail/launch_cpu.hpp"

namespace shardboost::shap {
namespace {

/// Rows that share a thread, and with it each split's loads and branches.
template <int Rows>
struct HostTile {
  static constexpr int rows = Rows;

  template <class Body>
  static void each(const Body& body) {
    SB_INDEPENDENT_LOOP
    for (int lane = 0; lane < rows; ++lane) body(lane);
  }

  /// Before AVX-512 no vector instruction converts to 64-bit integers. This rounds as one would.
  static void add(std::uint64_t& word, float term) {
    constexpr double shift = 0x1.8p52;
    word += bits_as<std::uint64_t>(term + shift) - bits_as<std::uint64_t>(shift);
  }
};

template <bool Interactions>
void add_tile(const Job& job, Range rows, Index output, Index copy) {
  constexpr Index rows_worth_a_tile = 4;
  if (rows.size() >= rows_worth_a_tile) {
    return with_best_isa([&] {
      add_part<HostTile<Sums::tile_rows>, max_tree_depth, Interactions>(job, rows.begin, output,
                                                                        copy, job.sums.copies);
    });
  }
  for (Index row = rows.begin; row < rows.end; ++row) {
    add_part<HostTile<1>, max_tree_depth, Interactions>(job, row, output, copy, job.sums.copies);
  }
}

}  // namespace

void add_on_host(ThreadPool& pool, const Job& job) {
  const Index tiles = divide_up(job.rows, Sums::tile_rows);
  const auto add = job.interactions ? add_tile<true> : add_tile<false>;
  pool.run(tiles * job.sums.outputs * job.sums.copies, [&](Index task, int /*worker*/) {
    const Index first_row = task % tiles * Sums::tile_rows;
    add(job, {first_row, std::min(job.rows, first_row + Sums::tile_rows)},
        task / tiles % job.sums.outputs, task / tiles / job.sums.outputs);
  });
}

}  // namespace shardboost::shap
