#pragma once

#include <cstdint>
#include <vector>

#include "model/walk.hpp"

/// Trees laid out so that vector instructions take a row in each byte through a level at once.
///
/// A row's state is a byte that names its node among those reached so far. A left child or a leaf
/// keeps its parent's state, and a right child gets the next free one, so a tree of any shape fits
/// until it has more than 256 leaves. What a node asks is looked up by state, with byte shuffles.
/// The bin that it asks about is picked from the few planes that the level uses.
namespace shardboost::cpu {

/// Rows are binned in tiles of this many, plane after plane, with a last plane of zeros.
inline constexpr Index tile_rows = 256;
inline constexpr int levels_in_a_state = 8;
inline constexpr int max_states = 1 << levels_in_a_state;
/// Bins are picked from this many planes at a time.
inline constexpr int planes_in_a_group = 4;
/// In a selector, beside the place of the node's plane in the level's list.
inline constexpr std::uint8_t missing_right_bit = 0x80;

/// A split that is tried by itself, on all rows.
struct LoneSplit {
  /// Of its plane from the first.
  Index offset;
  std::uint32_t first_set_word;
  /// With `low`, as in a `Branch`.
  std::uint16_t span;
  /// One for every 256 bins of a categorical feature; 0 for a numeric one.
  std::uint16_t passes;
  std::uint8_t low;
  std::uint8_t state;
  bool wide;
};

struct Level {
  enum class Kind : std::uint8_t {
    uniform,  ///< All rows meet its one lone split, as in a symmetric tree. It has no tables.
    narrow,
    wide,  ///< Some numeric feature has two planes.
  };
  /// Tables by state, in this order. Only a wide level has the last.
  enum Table : std::uint8_t { selector, span_low, right_state, span_high };

  Kind kind;
  std::uint8_t groups;
  /// Before the level.
  std::uint16_t states;
  std::uint32_t tables;
  /// A wide level's high planes follow its low ones.
  std::uint32_t first_plane;
  /// Categorical splits.
  std::uint32_t first_lone;
  std::uint32_t lone_count;
};

struct PlannedTree {
  enum class End : std::uint8_t {
    /// The states are leaves. Four tables at `first` have the bytes of their values.
    leaves,
    /// The rows walk on one by one, from `nodes[first + state]`.
    walk,
    /// A symmetric tree of over eight levels, which start afresh at the ninth. The two states are
    /// the bytes of a place in `nodes` from `first`, which there has the bits of values.
    two_states,
  };

  End end;
  std::uint16_t states;
  std::uint32_t first_level;
  std::uint32_t levels;
  std::uint32_t first;
};

/// Tables are this many bytes apart.
constexpr int table_pitch(int states) { return static_cast<int>(round_up(states, 16)); }

struct LevelPlan {
  /// With `vectors` false, every tree is walked row by row from its root. Of the forest's bins,
  /// only the pitch is used.
  LevelPlan(const BinMap& map, BinnedForest forest, Span<const TreeEntry> entries, bool vectors);

  /// From one plane to the next.
  Index pitch;

  std::vector<PlannedTree> trees;
  std::vector<Level> levels;
  /// `tables` and `sets` are padded, so that whole vectors can be loaded from anywhere in them.
  std::vector<std::uint8_t> tables;
  std::vector<std::uint32_t> sets;
  /// Offsets from the first.
  std::vector<Index> planes;
  std::vector<LoneSplit> lone_splits;
  std::vector<std::uint32_t> nodes;
  /// Whether any tree ends in a walk.
  bool walks = false;
};

}  // namespace shardboost::cpu
