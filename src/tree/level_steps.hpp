#pragma once

#include <cstdint>

#include "model/walk.hpp"
#include "tree/kernels.hpp"

/// The decisions between the tuned loops, written once for all devices. Each is a `scan` over a
/// level, so nodes, jobs and slots get the same numbers on every shard.
namespace shardboost {

/// A scan weight that counts entries of a list and their rows.
struct ListSize {
  SB_HOST_DEVICE static std::uint64_t of(std::uint32_t entries, std::uint32_t rows) {
    return std::uint64_t{entries} << 32 | rows;
  }
  SB_HOST_DEVICE static std::uint32_t entries(std::uint64_t size) {
    return static_cast<std::uint32_t>(size >> 32);
  }
  SB_HOST_DEVICE static std::uint32_t rows(std::uint64_t size) {
    return static_cast<std::uint32_t>(size);
  }
};

SB_HOST_DEVICE inline void add_leaf(const Growth& growth, const TreeRules& rules,
                                    std::uint32_t index, Node node, float value) {
  node.cover = rules.real_hessian(node.sum);
  growth.nodes[index] = node;
  growth.branches[index] = Branch::leaf(index, value);
}

SB_HOST_DEVICE inline void end_jobs(const Growth& growth, std::uint64_t size) {
  growth.level->jobs = ListSize::entries(size);
  growth.jobs[ListSize::entries(size)].work.rows_before = ListSize::rows(size);
}

/// Makes a root for each tree, and a job for its histogram.
struct PlantRoots {
  Growth growth;
  const GradientSum* sums;
  /// The listed rows of all shards.
  const std::uint64_t* global_counts;
  TreeEntry* entries;

  [[nodiscard]] SB_HOST_DEVICE Index count() const { return growth.trees; }

  [[nodiscard]] SB_HOST_DEVICE std::uint64_t weigh(Index tree) const {
    return ListSize::of(1, RouteCounts::left(growth.listed_rows[tree]));
  }

  SB_HOST_DEVICE void place(Index index, std::uint64_t size, std::uint64_t before) const {
    const auto tree = static_cast<std::uint32_t>(index);
    const std::uint32_t root = growth.level->first_node + growth.level->nodes + tree;
    const RowRun rows{static_cast<std::uint32_t>(index * growth.rows), ListSize::rows(size)};
    const TreeRules& rules = growth.rules[tree];
    Node node{};
    node.sum = sums[tree];
    node.key = rules.key;
    node.rows = rows;
    node.range = {-rules.largest_leaf, rules.largest_leaf};
    node.global_rows = static_cast<std::int32_t>(RouteCounts::left(global_counts[tree]));
    node.tree = node.slot = tree;
    add_leaf(growth, rules, root, node, rules.leaf_value(node.sum, node.range, 0));
    for (std::uint32_t word = 0; word < growth.group_words; ++word) {
      growth.open_groups(root)[word] = ~0U;
    }
    growth.jobs[tree] = {{rows, ListSize::rows(before), tree}, root, no_node, 0, 0};
    entries[tree] = {.root = root, .depth = 0};
    growth.listed_rows[tree] = 0;
  }

  SB_HOST_DEVICE void finish(std::uint64_t size) const {
    growth.level->first_node += growth.level->nodes;
    growth.level->nodes = static_cast<std::uint32_t>(growth.trees);
    end_jobs(growth, size);
  }
};

/// Splits each node whose best split is worth it: makes its children, and a route for its rows.
struct SplitNodes {
  Growth growth;
  TreeEntry* entries;

  [[nodiscard]] SB_HOST_DEVICE Index count() const { return growth.level->nodes; }

  [[nodiscard]] SB_HOST_DEVICE std::uint64_t weigh(Index position) const {
    const Node& node = growth.nodes[growth.level->first_node + position];
    const TreeRules& rules = growth.rules[node.tree];
    // A symmetric tree's level has been judged as a whole.
    const float score = Candidate::score_of(node.best);
    if ((rules.shape.symmetric ? score : rules.gain(score, node.sum)) <= 0) return 0;
    // Rows need not be sent to children that cannot be split.
    return ListSize::of(1, node.depth + 1 < rules.shape.max_depth ? node.rows.count : 0);
  }

  SB_HOST_DEVICE void place(Index position, std::uint64_t size, std::uint64_t before) const {
    if (size == 0) return;
    const auto index = static_cast<std::uint32_t>(growth.level->first_node + position);
    const std::uint32_t route = ListSize::entries(before);
    const std::uint32_t left = growth.level->first_node + growth.level->nodes + 2 * route;
    Node node = growth.nodes[index];
    const TreeRules rules = growth.rules[node.tree];
    const FeatureAccess feature = growth.features[Candidate::feature_of(node.best)];
    const Split split = growth.splits_of(index)[feature.split];
    const Branch branch = make_branch(index, feature, split.candidate, left);

    const float own_value = growth.branches[index].value();
    growth.branches[index] = branch;
    growth.nodes[index].feature = split.candidate.feature;
    const float gain = split.candidate.score - rules.leaf_score(node.sum);
    growth.nodes[index].gain = rules.may_split(node.sum) && gain > 0 ? rules.real_gain(gain) : 0;
    const RowRun rows{node.rows.begin, ListSize::rows(size)};
    growth.routes[route] = {branch, {rows, ListSize::rows(before), node.tree}};
    growth.route_counts[route] = 0;
    ++node.depth;
    node.best = 0;
    // All of a tree's splits store the same number.
    entries[node.tree].depth = static_cast<int>(node.depth);
    const GradientSum sums[2] = {split.left, node.sum - split.left};
    const float values[2] = {rules.leaf_value(sums[0], node.range, own_value),
                             rules.leaf_value(sums[1], node.range, own_value)};
    for (std::uint32_t side = 0; side < 2; ++side) {
      Node child = node;
      child.sum = sums[side];
      child.key = random::derive(node.key, rules.shape.symmetric ? 0 : side);
      // Under a monotone constraint, all that grows on one side stays below all on the other.
      const float middle = node.range.clamp(values[0] / 2 + values[1] / 2);
      if (feature.direction != 0) {
        ((side == 0) == (feature.direction > 0) ? child.range.highest : child.range.lowest) =
            middle;
      }
      add_leaf(growth, rules, left + side, child, child.range.clamp(values[side]));
      narrow_groups(index, split.candidate.feature, left + side);
    }
  }

  SB_HOST_DEVICE void finish(std::uint64_t size) const {
    growth.level->first_node += growth.level->nodes;
    growth.level->nodes = 2 * ListSize::entries(size);
    growth.level->routes = ListSize::entries(size);
    growth.routes[ListSize::entries(size)].work.rows_before = ListSize::rows(size);
  }

 private:
  SB_HOST_DEVICE void narrow_groups(std::uint32_t parent, std::uint32_t feature,
                                    std::uint32_t child) const {
    for (std::uint32_t word = 0; word < growth.group_words; ++word) {
      growth.open_groups(child)[word] = growth.groups_left_open(parent, feature, word);
    }
  }

  [[nodiscard]] SB_HOST_DEVICE Branch make_branch(std::uint32_t node, FeatureAccess feature,
                                                  const Candidate& cut, std::uint32_t left) const {
    if (feature.categorical) {
      return Branch::categorical(feature.plane, feature.wide, left,
                                 growth.first_set_word(node, cut.feature));
    }
    Branch branch =
        Branch::numeric(feature.plane, feature.wide, left, cut.last_left(), cut.missing_left());
    if (feature.sparse) branch.flags = Branch::sparse_flag;
    return branch;
  }
};

/// Gives each pair of children its rows, and jobs for their histograms.
struct PlanHistograms {
  Growth growth;
  /// The route counts summed over all shards, so that all build the same child.
  const std::uint64_t* global_counts;
  /// Whether the parents' histograms were kept. If not, both children are built from their rows.
  bool subtract;
  std::uint32_t first_slot;

  [[nodiscard]] SB_HOST_DEVICE Index count() const { return growth.level->routes; }

  [[nodiscard]] SB_HOST_DEVICE std::uint64_t weigh(Index route) const {
    const Route& parent = growth.routes[route];
    const TreeRules& rules = growth.rules[parent.work.tree];
    const Node* children = growth.nodes + parent.branch.left;
    const bool needed = rules.needs_search(children[0].sum) || rules.needs_search(children[1].sum);
    if (!needed || children[0].depth >= rules.shape.max_depth) return 0;
    return subtract ? ListSize::of(1, rows_of(route, smaller_side(route)).count)
                    : ListSize::of(2, parent.work.rows.count);
  }

  SB_HOST_DEVICE void place(Index route, std::uint64_t size, std::uint64_t before) const {
    if (size == 0) return;
    const std::uint32_t left = growth.routes[route].branch.left;
    const std::uint32_t tree = growth.routes[route].work.tree;
    const std::uint32_t side = smaller_side(route);
    const std::uint32_t smaller = left + side;
    const std::uint32_t larger = left + 1 - side;
    const RowRun smaller_rows = rows_of(route, side);
    const RowRun larger_rows = rows_of(route, 1 - side);
    const std::uint32_t job = ListSize::entries(before);
    const RowWork work{smaller_rows, ListSize::rows(before), tree};

    const std::uint64_t counts = global_counts[route];
    growth.nodes[left].global_rows = static_cast<std::int32_t>(RouteCounts::left(counts));
    growth.nodes[left + 1].global_rows = static_cast<std::int32_t>(RouteCounts::right(counts));
    growth.nodes[smaller].rows = smaller_rows;
    growth.nodes[larger].rows = larger_rows;
    if (subtract) {
      // The larger child keeps the slot that it has from its parent.
      growth.jobs[job] = {work, smaller, larger, growth.nodes[larger].slot, 0};
      growth.nodes[smaller].slot = first_slot + job;
    } else {
      const RowWork next{larger_rows, work.rows_before + smaller_rows.count, tree};
      growth.jobs[job] = {work, smaller, no_node, 0, 0};
      growth.jobs[job + 1] = {next, larger, no_node, 0, 0};
    }
  }

  SB_HOST_DEVICE void finish(std::uint64_t size) const { end_jobs(growth, size); }

 private:
  [[nodiscard]] SB_HOST_DEVICE std::uint32_t smaller_side(Index route) const {
    const std::uint64_t counts = global_counts[route];
    return RouteCounts::left(counts) <= RouteCounts::right(counts) ? 0 : 1;
  }

  [[nodiscard]] SB_HOST_DEVICE RowRun rows_of(Index route, std::uint32_t side) const {
    const RowRun all = growth.routes[route].work.rows;
    const std::uint32_t left = RouteCounts::left(growth.route_counts[route]);
    return side == 0 ? RowRun{all.begin, left} : RowRun{all.begin + left, all.count - left};
  }
};

/// Derives the row counts of a batch's larger children, in their parents' slots.
struct SubtractRowCounts {
  Growth growth;
  JobBatch batch;

  SB_HOST_DEVICE auto operator()(Index job_in_batch) const {
    const auto index = static_cast<std::uint32_t>(batch.begin + job_in_batch);
    const bool exists = index < growth.level->jobs && growth.jobs[index].derived != no_node;
    const Index parent_slot = exists ? growth.jobs[index].parent_slot : 0;
    return [exists, parent = growth.row_counts + parent_slot * growth.histogram_cells,
            built = growth.row_counts + batch.slot(index) * growth.histogram_cells](Index cell) {
      if (exists) parent[cell] -= built[cell];
    };
  }
};

}  // namespace shardboost
