#include "model/cpu/level_plan.hpp"

#include <algorithm>

namespace shardboost::cpu {
namespace {

/// Lone splits cost a pass for every 256 categories. Past this many, a level is quicker row by row.
constexpr Index most_passes = 80;

class Planner {
 public:
  Planner(const BinMap& map, BinnedForest forest, LevelPlan& plan)
      : forest_(forest), plan_(plan), bins_of_plane_(map.planes), places_(map.planes) {
    for (const FeatureBins& bins : map.features) bins_of_plane_[bins.plane] = bins.count;
  }

  void add_tree(TreeEntry entry, bool vectors) {
    const auto first_level = end_of(plan_.levels);
    const bool two_states = vectors && entry.depth > levels_in_a_state &&
                            entry.depth <= 2 * levels_in_a_state && is_symmetric(entry);
    front_.assign(1, entry.root);
    int depth = 0;
    for (; vectors && depth < entry.depth; ++depth) {
      const bool uniform = is_uniform();
      if (!two_states && !fits(uniform)) break;
      if (uniform) {
        add_uniform_level();
      } else {
        add_level();
      }
      descend();
    }
    add_end(first_level, depth, vectors && depth == entry.depth);
  }

 private:
  template <class T>
  static std::uint32_t end_of(const std::vector<T>& list) {
    return static_cast<std::uint32_t>(list.size());
  }
  static bool is_categorical(const Branch& branch) {
    return (branch.flags & Branch::categorical_flag) != 0;
  }
  static bool is_wide(const Branch& branch) { return (branch.flags & Branch::wide_flag) != 0; }
  [[nodiscard]] bool is_leaf(std::uint32_t node) const {
    return forest_.branches[node].left == node;
  }

  [[nodiscard]] Index passes_of(const Branch& branch) const {
    return divide_up(bins_of_plane_[branch.plane], bins_in_a_byte);
  }

  [[nodiscard]] bool same_split(const Branch& a, const Branch& b) const {
    if (a.plane != b.plane || a.span != b.span || a.low != b.low) return false;
    if (!is_categorical(a)) return true;
    const std::uint32_t* sets = forest_.sets;
    return std::equal(sets + a.payload, sets + a.payload + set_words_for(bins_of_plane_[a.plane]),
                      sets + b.payload);
  }

  [[nodiscard]] bool is_uniform() const {
    return std::ranges::all_of(front_, [&](std::uint32_t node) {
      return !is_leaf(node) && same_split(forest_.branches[front_[0]], forest_.branches[node]);
    });
  }

  bool is_symmetric(TreeEntry entry) {
    front_.assign(1, entry.root);
    for (int depth = 0; depth < entry.depth; ++depth, descend()) {
      if (!is_uniform()) return false;
    }
    return true;
  }

  [[nodiscard]] bool fits(bool uniform) const {
    Index states = 0;
    Index passes = 0;
    for (const std::uint32_t node : front_) {
      const Branch& branch = forest_.branches[node];
      states += is_leaf(node) ? 1 : 2;
      if (is_categorical(branch)) passes += passes_of(branch);
    }
    return states <= max_states && (uniform || passes <= most_passes);
  }

  void descend() {
    for (std::size_t state = 0, states = front_.size(); state < states; ++state) {
      if (is_leaf(front_[state])) continue;
      front_[state] = forest_.branches[front_[state]].left;
      front_.push_back(front_[state] + 1);
    }
  }

  Level& start_level(Level::Kind kind, std::size_t states) {
    return plan_.levels.emplace_back(Level{.kind = kind,
                                           .groups = 0,
                                           .states = static_cast<std::uint16_t>(states),
                                           .tables = end_of(plan_.tables),
                                           .first_plane = end_of(plan_.planes),
                                           .first_lone = end_of(plan_.lone_splits),
                                           .lone_count = 0});
  }

  LoneSplit lone_split(int state) {
    const Branch& branch = forest_.branches[front_[state]];
    const std::uint32_t first_set_word = end_of(plan_.sets);
    if (is_categorical(branch)) {
      const std::uint32_t* set = forest_.sets + branch.payload;
      plan_.sets.insert(plan_.sets.end(), set, set + set_words_for(bins_of_plane_[branch.plane]));
    }
    return {.offset = branch.plane * plan_.pitch,
            .first_set_word = first_set_word,
            .span = branch.span,
            .passes = static_cast<std::uint16_t>(is_categorical(branch) ? passes_of(branch) : 0),
            .low = branch.low,
            .state = static_cast<std::uint8_t>(state),
            .wide = is_wide(branch)};
  }

  void add_uniform_level() {
    // Only a symmetric tree has more nodes than states; its second state counts from 1 again.
    const std::size_t nodes = front_.size();
    start_level(Level::Kind::uniform, nodes < max_states ? nodes : nodes / max_states);
    plan_.lone_splits.push_back(lone_split(0));
  }

  void add_level() {
    const bool wide = std::ranges::any_of(front_, [&](std::uint32_t node) {
      return is_wide(forest_.branches[node]) && !is_categorical(forest_.branches[node]);
    });
    Level& level = start_level(wide ? Level::Kind::wide : Level::Kind::narrow, front_.size());
    const Index pitch = table_pitch(level.states);
    // No bin is past a span of all ones, so leaves and lone splits send nothing right by the
    // tables.
    plan_.tables.resize(level.tables + (wide ? 4 : 3) * pitch, 0xff);
    listed_.clear();
    int next_state = level.states;
    for (int state = 0; state < level.states; ++state) {
      const auto set = [&](Level::Table table, int value) {
        plan_.tables[level.tables + table * pitch + state] = static_cast<std::uint8_t>(value);
      };
      if (is_leaf(front_[state])) continue;
      set(Level::right_state, next_state++);
      const Branch& branch = forest_.branches[front_[state]];
      if (is_categorical(branch)) {
        plan_.lone_splits.push_back(lone_split(state));
        ++level.lone_count;
        continue;
      }
      set(Level::selector, place_of(branch.plane) | (branch.low == 0 ? 0 : missing_right_bit));
      set(Level::span_low, branch.span);
      if (wide) set(Level::span_high, branch.span >> 8);
    }
    list_planes(level);
  }

  int place_of(std::uint32_t plane) {
    std::uint8_t& place = places_[plane];
    if (place >= listed_.size() || listed_[place] != plane) {
      place = static_cast<std::uint8_t>(listed_.size());
      listed_.push_back(plane);
    }
    return place;
  }

  void list_planes(Level& level) {
    const auto zeros = static_cast<std::uint32_t>(places_.size());
    level.groups = static_cast<std::uint8_t>(divide_up(std::ssize(listed_), planes_in_a_group));
    listed_.resize(std::size_t{level.groups} * planes_in_a_group, zeros);
    for (const std::uint32_t plane : listed_) plan_.planes.push_back(plane * plan_.pitch);
    if (level.kind != Level::Kind::wide) return;
    for (const std::uint32_t plane : listed_) {
      const bool wide = plane != zeros && bins_of_plane_[plane] > bins_in_a_byte;
      plan_.planes.push_back((wide ? plane + 1 : zeros) * plan_.pitch);
    }
  }

  void add_end(std::uint32_t first_level, int levels, bool at_leaves) {
    const int states = std::min(max_states, static_cast<int>(front_.size()));
    PlannedTree& tree =
        plan_.trees.emplace_back(PlannedTree{.end = PlannedTree::End::walk,
                                             .states = static_cast<std::uint16_t>(states),
                                             .first_level = first_level,
                                             .levels = static_cast<std::uint32_t>(levels),
                                             .first = end_of(plan_.nodes)});
    if (!at_leaves) {
      plan_.walks = true;
      plan_.nodes.insert(plan_.nodes.end(), front_.begin(), front_.end());
    } else if (std::ssize(front_) > max_states) {
      tree.end = PlannedTree::End::two_states;
      for (const std::uint32_t leaf : front_) plan_.nodes.push_back(forest_.branches[leaf].payload);
    } else {
      tree.end = PlannedTree::End::leaves;
      tree.first = end_of(plan_.tables);
      const Index pitch = table_pitch(states);
      plan_.tables.resize(tree.first + 4 * pitch);
      for (int state = 0; state < states; ++state) {
        const std::uint32_t bits = forest_.branches[front_[state]].payload;
        for (int byte = 0; byte < 4; ++byte) {
          plan_.tables[tree.first + byte * pitch + state] =
              static_cast<std::uint8_t>(bits >> 8 * byte);
        }
      }
    }
  }

  BinnedForest forest_;
  LevelPlan& plan_;
  std::vector<int> bins_of_plane_;
  /// The node of each state.
  std::vector<std::uint32_t> front_;
  /// The level's planes, and for each plane its place among them if it is there.
  std::vector<std::uint32_t> listed_;
  std::vector<std::uint8_t> places_;
};

}  // namespace

LevelPlan::LevelPlan(const BinMap& map, BinnedForest forest, Span<const TreeEntry> entries,
                     bool vectors)
    : pitch(forest.bins.pitch) {
  Planner planner(map, forest, *this);
  for (const TreeEntry entry : entries) planner.add_tree(entry, vectors);
  tables.resize(tables.size() + max_states);
  sets.resize(sets.size() + max_states / sizeof sets[0]);
}

}  // namespace shardboost::cpu
