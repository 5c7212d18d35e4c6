#include "model/cpu/row_walk.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "model/binned_trees.hpp"

namespace shardboost::cpu {
namespace {

template <class Real>
using BitsOf = std::conditional_t<std::is_same_v<Real, float>, std::uint32_t, std::uint64_t>;

/// A `Real` is at most `threshold` exactly if it is at most this.
template <class Real>
Real limit_for(double threshold) {
  const auto nearest = static_cast<Real>(threshold);
  return nearest > threshold ? std::nextafter(nearest, -std::numeric_limits<Real>::infinity())
                             : nearest;
}

/// A `Real` is above `limit` exactly if its negative is at most this.
template <class Real>
Real mirrored(Real limit) {
  using Limits = std::numeric_limits<Real>;
  return limit == Limits::infinity() ? Limits::quiet_NaN()
                                     : -std::nextafter(limit, Limits::infinity());
}

}  // namespace

template <class Real>
RowWalk<Real>::RowWalk(const Model& model)
    : features_(std::ssize(model.schema.features)), outputs_(model.outputs()) {
  // The first place stays empty, so that every leaf has a node before it.
  nodes_.resize(1 + count_nodes(model));
  std::vector<std::uint32_t> places;
  std::uint32_t root = 1;
  for (const Tree& tree : model.trees) {
    roots_.push_back({root, depth_of(tree)});
    places.assign(tree.nodes.size(), root);
    for (std::size_t index = 0; index < tree.nodes.size(); ++index) {
      const TreeNode& node = tree.nodes[index];
      const std::uint32_t place = places[index];
      if (node.is_leaf()) {
        nodes_[place] = {std::numeric_limits<Real>::quiet_NaN(), node.value, 0, place - 1};
        continue;
      }
      const std::uint32_t child = root + node.left;
      places[node.left] = child + (node.missing_left ? 1 : 0);
      places[node.left + 1] = child + (node.missing_left ? 0 : 1);
      nodes_[place] = split(model.schema, tree, node, child);
    }
    root += static_cast<std::uint32_t>(tree.nodes.size());
  }
}

template <class Real>
auto RowWalk<Real>::split(const Schema& schema, const Tree& tree, const TreeNode& node,
                          std::uint32_t child) -> Node {
  const auto feature = static_cast<std::uint32_t>(node.feature);
  if (!schema.features[feature].categorical) {
    const Real limit = limit_for<Real>(node.threshold);
    return node.missing_left ? Node{mirrored(limit), -1, feature, child}
                             : Node{limit, 1, feature, child};
  }
  const std::size_t first = sets_.size();
  const Index categories = std::ssize(schema.features[feature].categories);
  sets_.resize(first + 1 + set_words_for(categories));
  sets_[first] = static_cast<std::uint32_t>(categories);
  for (int k = 0; k < node.category_count; ++k) {
    set_flip(&sets_[first + 1], tree.categories[node.first_category + k]);
  }
  return {bits_as<Real>(static_cast<BitsOf<Real>>(first)), 1, feature | categorical_bit, child};
}

template <class Real>
Index RowWalk<Real>::cached_trees() const {
  constexpr Index cached_nodes = (Index{400} << 10) / Index{sizeof(Node)};
  const Index trees = cached_nodes * std::ssize(roots_) / std::ssize(nodes_);
  return round_up(std::max(ways, trees - trees % ways), outputs_);
}

template <class Real>
bool RowWalk<Real>::is_listed(const Node& node, Real position) const {
  const std::uint32_t* set = &sets_[bits_as<BitsOf<Real>>(node.limit)];
  if (!(position >= 0 && position < static_cast<Real>(set[0]))) return false;
  const auto whole = static_cast<std::uint32_t>(position);
  return static_cast<Real>(whole) == position && set_contains(set + 1, whole);
}

template <class Real>
template <class Value, bool Categories>
void RowWalk<Real>::add_trees(const void* row, Range trees, float* sums, Index pitch,
                              const void* next_row) const {
  // Few rows reach the bottom of a lopsided tree.
  constexpr int unchecked_levels = 10;
  constexpr Index line_bytes = 64;
  const Node* const nodes = nodes_.data();
  const auto step = [&](const Node* node) {
    const std::uint32_t feature = Categories ? node->feature & ~categorical_bit : node->feature;
    Value value;
    std::memcpy(&value, static_cast<const std::byte*>(row) + feature * sizeof value, sizeof value);
    const bool first = Categories && feature != node->feature ? is_listed(*node, value)
                                                              : value * node->sign <= node->limit;
    return nodes + node->child + (first ? 0 : 1);
  };

  const Index row_bytes = next_row != nullptr ? features_ * Index{sizeof(Value)} : 0;
  Index fetched = 0;
  int output = 0;
  for (Index first = trees.begin; first < trees.end; first += ways) {
    const Node* at[ways];
    int depth = 0;
    for (Index k = 0; k < ways; ++k) {
      const Root root = roots_[std::min(first + k, trees.end - 1)];
      at[k] = nodes + root.node;
      depth = std::max(depth, root.depth);
    }
    const Index bytes_per_level =
        divide_up(row_bytes, divide_up(trees.size(), ways) * std::max(depth, 1));
    for (int level = 0; level < depth; ++level) {
      for (const Index end = std::min(row_bytes, fetched + bytes_per_level); fetched < end;
           fetched += line_bytes) {
        __builtin_prefetch(static_cast<const std::byte*>(next_row) + fetched, 0, 2);
      }
#pragma GCC unroll 32
      for (const Node*& node : at) node = step(node);
      if (level < unchecked_levels) continue;
      bool at_leaves = true;
      for (const Node* node : at) at_leaves &= nodes + node->child < node;
      if (at_leaves) break;
    }
    for (Index k = 0; k < std::min(ways, trees.end - first); ++k) {
      sums[output * pitch] += static_cast<float>(at[k]->sign);
      output = output + 1 < outputs_ ? output + 1 : 0;
    }
  }
}

template <class Real>
template <class Value>
void RowWalk<Real>::add(const void* row, Range trees, float* sums, Index pitch,
                        const void* next_row) const {
  static_assert(sizeof(Value) <= sizeof(Real));
  if (sets_.empty()) {
    add_trees<Value, false>(row, trees, sums, pitch, next_row);
  } else {
    add_trees<Value, true>(row, trees, sums, pitch, next_row);
  }
}

template class RowWalk<float>;
template class RowWalk<double>;
template void RowWalk<float>::add<float>(const void*, Range, float*, Index, const void*) const;
template void RowWalk<double>::add<float>(const void*, Range, float*, Index, const void*) const;
template void RowWalk<double>::add<double>(const void*, Range, float*, Index, const void*) const;

}  // namespace shardboost::cpu
