#include "model/cpu/margin_walk.hpp"

#include "model/cpu/level_walk.hpp"

namespace shardboost::cpu {

void add_round(Stream& stream, const BinMap& map, const Walk& walk) {
  constexpr Index fewest_tiles = 8;  // Worth planning a tree for.
  constexpr Index tiles_per_task = 32;
  const LevelWalk level_walk = best_level_walk();
  const Index tiles = walk.rows / tile_rows;
  if (level_walk == nullptr || tiles < fewest_tiles) return add_trees(stream, walk);

  stream.synchronize();
  const LevelPlan plan(map, walk.forest, {walk.trees, walk.outputs}, true);
  const auto ends_in_leaves = [&](Index tree) {
    return plan.trees[tree].end == PlannedTree::End::leaves;
  };
  stream.pool().run_ranges(tiles, tiles_per_task, [&](Range part, int /*worker*/) {
    for (Index tree = 0; tree < walk.outputs; ++tree) {
      for (Index tile = part.begin; tile < part.end && ends_in_leaves(tree); ++tile) {
        level_walk(plan, plan.trees[tree], walk.forest.bins.bytes + tile * tile_rows,
                   walk.margins + tree * walk.pitch + tile * tile_rows, nullptr);
      }
    }
  });

  for (Index tree = 0; tree < walk.outputs; ++tree) {
    const Index done = ends_in_leaves(tree) ? tiles * tile_rows : 0;
    Walk rest = walk;
    rest.forest.bins.bytes += done;
    rest.trees += tree;
    rest.outputs = 1;
    rest.rows -= done;
    rest.margins += tree * walk.pitch + done;
    add_trees(stream, rest);
  }
}

}  // namespace shardboost::cpu
