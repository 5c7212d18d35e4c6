#include "tree/leaf_budget.hpp"

#include <algorithm>

#include "shardboost/runtime/launch.hpp"

namespace shardboost {
namespace {

using Turn = LeafBudget::Turn;

/// The gap of a node that offers no split.
constexpr std::uint32_t never = ~0U;

struct Merge {
  Growth growth;
  Index capacity;
  /// Lists are empty from here on.
  Index known;
  const Turn* old_lists;
  Turn* new_lists;
  Turn* offers;

  [[nodiscard]] SB_HOST_DEVICE Node* level() const {
    return growth.nodes + growth.level->first_node;
  }

  [[nodiscard]] SB_HOST_DEVICE Turn listed(Index tree, Index position) const {
    return position < known ? old_lists[tree * capacity + position] : Turn{};
  }

  /// A level's nodes are in the order of their trees.
  [[nodiscard]] SB_HOST_DEVICE Range nodes_of(std::uint32_t tree) const {
    const auto first_from = [nodes = level(), count = growth.level->nodes](std::uint32_t wanted) {
      Range range{0, count};
      while (range.size() > 0) {
        const Index middle = range.begin + range.size() / 2;
        range =
            nodes[middle].tree < wanted ? Range{middle + 1, range.end} : Range{range.begin, middle};
      }
      return range.begin;
    };
    return {first_from(tree), first_from(tree + 1)};
  }
};

/// A split comes after its parent's, as soon as the next listed one is worse.
struct FindGaps : Merge {
  SB_HOST_DEVICE auto operator()(Index /*batch*/) const {
    return [this](Index position) {
      if (position >= growth.level->nodes) return;
      const Node& node = level()[position];
      const TreeRules& rules = growth.rules[node.tree];
      const float gain = rules.gain(Candidate::score_of(node.best), node.sum);
      const std::uint64_t tier = rules.shape.best_first ? 0 : max_tree_depth - node.depth;
      Turn offer{.priority = tier << 32 | bits_as<std::uint32_t>(gain),
                 .node = static_cast<std::uint32_t>(growth.level->first_node + position),
                 .gap = gain > 0 ? node.turn : never};
      while (offer.gap < rules.shape.max_splits &&
             listed(node.tree, offer.gap).priority >= offer.priority) {
        ++offer.gap;
      }
      offers[position] = offer;
    };
  }
};

/// Batch 0 places the level's splits, and each other batch the listed splits of a tree.
struct PlaceTurns : Merge {
  SB_HOST_DEVICE auto operator()(Index batch) const {
    const auto tree = static_cast<std::uint32_t>(batch - 1);
    return [this, batch, tree, rivals = batch > 0 ? nodes_of(tree) : Range{}](Index index) {
      batch == 0 ? place_offer(index) : move_listed(tree, rivals, index);
    };
  }

  SB_HOST_DEVICE void place_offer(Index position) const {
    if (position >= growth.level->nodes) return;
    Node& node = level()[position];
    const std::uint32_t budget = growth.rules[node.tree].shape.max_splits;
    if (budget == 0) return;
    const Turn own = offers[position];
    const Range rivals = own.gap < budget ? nodes_of(node.tree) : Range{};
    std::uint32_t place = own.gap;
    for (Index k = rivals.begin; k < rivals.end; ++k) {
      const Turn other = offers[k];
      const bool better =
          other.priority != own.priority ? other.priority > own.priority : other.node < own.node;
      place += (other.gap != own.gap ? other.gap < own.gap : better) ? 1 : 0;
    }
    if (place >= budget) {
      node.best = 0;
      return;
    }
    node.turn = place + 1;
    new_lists[node.tree * capacity + place] = own;
  }

  SB_HOST_DEVICE void move_listed(std::uint32_t tree, Range rivals, Index position) const {
    const TreeRules& rules = growth.rules[tree];
    if (position >= rules.shape.max_splits) return;
    const Turn own = listed(tree, position);
    Index place = position;
    for (Index k = rivals.begin; k < rivals.end; ++k) place += offers[k].gap <= position ? 1 : 0;
    if (place < rules.shape.max_splits) {
      new_lists[tree * capacity + place] = own;
    } else if (own.priority != 0) {
      const Node& node = growth.nodes[own.node];
      growth.branches[own.node] = Branch::leaf(own.node, rules.leaf_value(node.sum, node.range, 0));
    }
  }
};

}  // namespace

LeafBudget::LeafBudget(Stream& stream, Index trees, Index max_splits)
    : stream_(stream),
      capacity_(max_splits),
      lists_(stream, 2 * trees * max_splits),
      offers_(stream) {}

void LeafBudget::apply(const Growth& growth, Index nodes) {
  const auto most_splits = [&](int levels) {
    return std::min(capacity_, (Index{1} << std::min(levels, 31)) - 1);
  };
  const auto lists_before = [&](int depth) {
    return lists_.data() + depth % 2 * (lists_.size() / 2);
  };
  offers_.grow(nodes);
  const Merge merge{.growth = growth,
                    .capacity = capacity_,
                    .known = most_splits(growth.depth),
                    .old_lists = lists_before(growth.depth),
                    .new_lists = lists_before(growth.depth + 1),
                    .offers = offers_.data()};
  // A step may go through a whole list.
  const Index grain = std::max<Index>(1, (Index{1} << 15) / capacity_);
  for_each(stream_, {1, nodes, grain}, FindGaps{merge});
  for_each(stream_, {1 + growth.trees, std::max(nodes, most_splits(growth.depth + 1)), grain},
           PlaceTurns{merge});
}

}  // namespace shardboost
