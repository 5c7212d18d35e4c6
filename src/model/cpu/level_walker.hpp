#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "model/cpu/level_walk.hpp"

// The file that includes this names its instruction set, since a template cannot.
#ifndef SB_WALK_TARGET
#define SB_WALK_TARGET
#endif
#define SB_WALK_STEP SB_WALK_TARGET __attribute__((always_inline))

namespace shardboost::cpu {

/// A `LevelWalk`. `Isa` has the vector types `Bytes`, `SignedBytes` and `Floats`, and:
///   look_up<Tables>(tables, pitch, size, places, out)
///                        out[t][k] = tables[t * pitch + places[k]], for `ways` vectors
///   join(bytes, out)     floats from four vectors of their bytes, in the order of...
///   before_join(places)  ...the places that were given to this
template <class Isa>
class LevelWalker {
 public:
  SB_WALK_TARGET static void walk(const LevelPlan& plan, const PlannedTree& tree,
                                  const std::uint8_t* tile, float* sums, std::uint8_t* states) {
    for (Index first = 0; first < tile_rows; first += ways * lanes) {
      LevelWalker walker(plan, tile + first);
      const Level* levels = plan.levels.data() + tree.first_level;
      std::uint8_t* out = states + first;
      for (std::uint32_t depth = 0; depth < tree.levels; ++depth) {
        if (depth == levels_in_a_state && tree.end == PlannedTree::End::two_states) {
          walker.take_states(out);
          out += tile_rows;
        }
        walker.descend(levels[depth]);
      }
      if (tree.end == PlannedTree::End::leaves) {
        walker.add_leaves(tree, sums + first);
      } else {
        walker.take_states(out);
      }
    }
  }

 private:
  using Bytes = typename Isa::Bytes;
  using Floats = typename Isa::Floats;
  static constexpr Index lanes = sizeof(Bytes);
  /// Vectors that go side by side, to hide the latency of each step and share its branches.
  static constexpr int ways = Isa::ways;

  SB_WALK_STEP LevelWalker(const LevelPlan& plan, const std::uint8_t* tile)
      : plan_(plan), tile_(tile) {}

  [[nodiscard]] SB_WALK_STEP Bytes bins(Index offset, int way) const {
    Bytes bytes;
    std::memcpy(&bytes, tile_ + offset + way * lanes, sizeof bytes);
    return bytes;
  }

  SB_WALK_STEP static void look_up(const std::uint8_t* table, int size, const Bytes* places,
                                   Bytes (&out)[ways]) {
    Isa::template look_up<1>(table, 0, size, places, &out);
  }

  /// All ones where `condition` holds.
  template <class Condition>
  SB_WALK_STEP static Bytes where(Condition condition) {
    return reinterpret_cast<Bytes>(condition);
  }
  SB_WALK_STEP static Bytes repeat(int value) { return Bytes{} + static_cast<std::uint8_t>(value); }

  /// Whether a 16-bit bin is past a span. `less` is all ones to take one from the bin first, which
  /// turns a missing value into the largest.
  SB_WALK_STEP static Bytes is_past(Bytes high, Bytes low, Bytes less, Bytes span_high,
                                    Bytes span_low) {
    high += less & where(low == 0);
    return where(high > span_high) | (where(high == span_high) & where(low + less > span_low));
  }

  SB_WALK_STEP void take_states(std::uint8_t* out) {
    for (int way = 0; way < ways; ++way) {
      const Bytes states = states_[way];
      std::memcpy(out + way * lanes, &states, sizeof states);
      states_[way] = Bytes{};
    }
  }

  SB_WALK_STEP void descend(const Level& level) {
    if (level.kind == Level::Kind::uniform) return descend_uniform(level);
    const Index pitch = table_pitch(level.states);
    const std::uint8_t* tables = plan_.tables.data() + level.tables;
    const Index* planes = plan_.planes.data() + level.first_plane;
    Bytes found[Level::span_high][ways];
    Isa::template look_up<Level::span_high>(tables, pitch, level.states, states_, found);
    const Bytes* selectors = found[Level::selector];
    const Bytes* spans = found[Level::span_low];
    const Bytes* right_states = found[Level::right_state];
    Bytes low[ways];
    Bytes next[ways];
    pick(planes, level.groups, selectors, low);
    if (level.kind == Level::Kind::narrow) {
      for (int way = 0; way < ways; ++way) {
        const Bytes bin = is_missing_right(selectors[way]) ? low[way] - 1 : low[way];
        next[way] = bin > spans[way] ? right_states[way] : states_[way];
      }
    } else {
      Bytes high[ways];
      Bytes high_spans[ways];
      pick(planes + Index{level.groups} * planes_in_a_group, level.groups, selectors, high);
      look_up(tables + Level::span_high * pitch, level.states, states_, high_spans);
      for (int way = 0; way < ways; ++way) {
        const Bytes right = is_past(high[way], low[way], where(is_missing_right(selectors[way])),
                                    high_spans[way], spans[way]);
        next[way] = Isa::select(right, right_states[way], states_[way]);
      }
    }
    for (std::uint32_t k = 0; k < level.lone_count; ++k) {
      const LoneSplit& split = plan_.lone_splits[level.first_lone + k];
      Bytes right[ways];
      find_outside_set(split, right);
      for (int way = 0; way < ways; ++way) {
        next[way] = Isa::select(right[way] & where(states_[way] == split.state), right_states[way],
                                next[way]);
      }
    }
    for (int way = 0; way < ways; ++way) states_[way] = next[way];
  }

  SB_WALK_STEP static auto is_missing_right(Bytes selectors) {
    static_assert(missing_right_bit == 0x80);
    return reinterpret_cast<typename Isa::SignedBytes>(selectors) < 0;
  }

  /// Each row's bin from the plane that its selector names.
  SB_WALK_STEP void pick(const Index* planes, int groups, const Bytes* selectors,
                         Bytes* out) const {
    static_assert(planes_in_a_group == 4);
    Bytes odd[ways];
    Bytes upper[ways];
    Bytes own_group[ways];
    for (int way = 0; way < ways; ++way) {
      odd[way] = where((selectors[way] & 1) != 0);
      upper[way] = where((selectors[way] & 2) != 0);
      own_group[way] = selectors[way] & (missing_right_bit - planes_in_a_group);
      out[way] = Bytes{};
    }
    Bytes group{};
    for (; groups > 0; --groups, planes += planes_in_a_group, group += planes_in_a_group) {
      for (int way = 0; way < ways; ++way) {
        const Bytes picked = Isa::select(
            upper[way], Isa::select(odd[way], bins(planes[3], way), bins(planes[2], way)),
            Isa::select(odd[way], bins(planes[1], way), bins(planes[0], way)));
        out[way] = own_group[way] == group ? picked : out[way];
      }
    }
  }

  SB_WALK_STEP void descend_uniform(const Level& level) {
    const LoneSplit& split = plan_.lone_splits[level.first_lone];
    const Bytes step = repeat(level.states);
    if (split.passes > 0) {
      Bytes right[ways];
      find_outside_set(split, right);
      for (int way = 0; way < ways; ++way) states_[way] += right[way] & step;
    } else if (split.wide) {
      for (int way = 0; way < ways; ++way) {
        states_[way] +=
            step & is_past(bins(split.offset + plan_.pitch, way), bins(split.offset, way),
                           repeat(-split.low), repeat(split.span >> 8), repeat(split.span));
      }
    } else {
      for (int way = 0; way < ways; ++way) {
        const Bytes bin = bins(split.offset, way) - split.low;
        states_[way] = bin > repeat(split.span) ? states_[way] + step : states_[way];
      }
    }
  }

  /// All ones for the rows that a categorical split sends right.
  SB_WALK_STEP void find_outside_set(const LoneSplit& split, Bytes* right) const {
    constexpr Index set_bytes = bins_in_a_byte / 8;
    alignas(64) static constexpr std::array<std::uint8_t, 64> bit_values{1,  2,  4,  8,
                                                                         16, 32, 64, 128};
    const auto* set = reinterpret_cast<const std::uint8_t*>(&plan_.sets[split.first_set_word]);
    Bytes byte_places[ways];
    Bytes bit_places[ways];
    for (int way = 0; way < ways; ++way) {
      byte_places[way] = bins(split.offset, way) >> 3;
      bit_places[way] = bins(split.offset, way) & 7;
    }
    Bytes bytes[ways];
    look_up(set, set_bytes, byte_places, bytes);
    for (int pass = 1; pass < split.passes; ++pass) {
      Bytes later[ways];
      look_up(set + pass * set_bytes, set_bytes, byte_places, later);
      for (int way = 0; way < ways; ++way) {
        bytes[way] =
            bins(split.offset + plan_.pitch, way) == repeat(pass) ? later[way] : bytes[way];
      }
    }
    Bytes bits[ways];
    look_up(bit_values.data(), 8, bit_places, bits);
    for (int way = 0; way < ways; ++way) right[way] = where((bytes[way] & bits[way]) == 0);
  }

  SB_WALK_STEP void add_leaves(const PlannedTree& tree, float* sums) const {
    const Index pitch = table_pitch(tree.states);
    Bytes places[ways];
    for (int way = 0; way < ways; ++way) places[way] = Isa::before_join(states_[way]);
    Bytes bytes[4][ways];
    Isa::template look_up<4>(plan_.tables.data() + tree.first, pitch, tree.states, places, bytes);
    for (int way = 0; way < ways; ++way) {
      Floats values[4];
      Isa::join(bytes[0][way], bytes[1][way], bytes[2][way], bytes[3][way], values);
      for (int part = 0; part < 4; ++part) {
        float* place = sums + way * lanes + part * lanes / 4;
        Floats sum;
        std::memcpy(&sum, place, sizeof sum);
        sum += values[part];
        std::memcpy(place, &sum, sizeof sum);
      }
    }
  }

  const LevelPlan& plan_;
  const std::uint8_t* tile_;
  Bytes states_[ways] = {};
};

}  // namespace shardboost::cpu
