#pragma once

#include <cstdint>

#include "model/shap/forest.hpp"

/// The mathematics of SHAP, for every device.
///
/// Let each feature i be known with chance t_i. A row follows a split on a known feature, and
/// divides by cover at any other. The tree's expected value F(t) is then linear in each t_i, and
/// (Owen, 1972) feature i's Shapley value is the integral of dF/dt_i along t_1 = t_2 = ... from 0
/// to 1. An interaction value is half the same integral of d2F/dt_i dt_j. With d features on a
/// path the integrand is a polynomial of degree below d, so ceil(d / 2) Gauss points are exact.
///
/// At one point, the row takes a split's first child with chance `first_share + known * lean`.
/// `lean` is the 1 or 0 of its own choice less that share, or 0 if it has left the path at an
/// earlier split on the feature, which shows that the feature is not known. So the split adds
///
///     reach * lean * d known / dt * (the first child's expected value - the second's)
///
/// to its feature's derivative, where `reach` is the chance of getting to it. One depth-first walk
/// takes reaches down and brings expected values up. Every row makes the same walk.
namespace shardboost::shap {

/// Walks trees for `Tile::rows` neighbouring rows. `Tile::each(body)` calls `body(lane)` for each
/// of them, and `Tile::add(word, term)` adds a term, rounded to a whole number, to a sum.
template <class Tile, int Levels, bool Interactions>
class TreeWalk {
 public:
  /// The walk's state above the split at hand. Uninitialised, and apart from the walk so that a GPU
  /// can keep the rest in registers.
  struct Path;

  SB_HOST_DEVICE TreeWalk(const Forest& forest, BinPlanes bins, Index first_row,
                          std::uint64_t* sums, Path& path)
      : forest_(forest),
        branches_{.bins = bins, .sets = forest.sets},
        first_row_(first_row),
        sums_(sums),
        frames_(path.frames) {
    Tile::each([&](int lane) { frames_[0].follows[lane] = 1; });
  }

  SB_HOST_DEVICE void add(TreePlan tree) {
    for (first_point_ = 0; first_point_ < tree.points;) {
      const int left = tree.points - first_point_;
      if (left == 2) {
        pass<2>(tree);
      } else if (left == 3 || left == 5) {
        pass<3>(tree);
      } else {
        pass<most_points>(tree);
      }
    }
  }

 private:
  static constexpr int most_points = 4;
  static constexpr int lanes = Tile::rows;

  struct alignas(lanes > 1 ? 64 : 4) Frame {
    float reach[most_points][lanes];
    float first_expected[most_points][lanes];
    float lean[lanes];
    /// 1 if the row keeps to the path here and at all earlier splits on the feature, else 0.
    float follows[lanes];
    /// The derivative by this feature of the log of the reach of the child being walked.
    float log_slope[Interactions ? most_points : 1][Interactions ? lanes : 1];
    std::uint32_t split;
  };

  /// A split with its coefficients at the points of one pass.
  template <int Points>
  struct SplitAt : Split {
    Coefficient at[Points];

    [[nodiscard]] SB_HOST_DEVICE float first_chance(int point, float lean) const {
      return first_share + at[point].known * lean;
    }
    /// Not 1 less the first's, which would lose a rare child with a large value.
    [[nodiscard]] SB_HOST_DEVICE float second_chance(int point, float lean) const {
      return second_share - at[point].known * lean;
    }
  };

  template <int Points>
  [[nodiscard]] SB_HOST_DEVICE SplitAt<Points> load(std::uint32_t index) const {
    SplitAt<Points> split{forest_.splits[index], {}};
    const Coefficient* coefficients = forest_.coefficients + split.coefficients + first_point_;
    for (int point = 0; point < Points; ++point) split.at[point] = coefficients[point];
    return split;
  }

  /// Adds the terms of the next `Points` points.
  template <int Points>
  SB_HOST_DEVICE void pass(TreePlan tree) {
    for (int point = 0; point < Points; ++point) {
      Tile::each([&](int lane) { carried_[point][lane] = forest_.units; });
      if constexpr (Interactions) positions_[point] = load<Points>(tree.begin).at[point].known;
    }
    for (std::uint32_t index = tree.begin; index < tree.end; ++index) {
      const auto split = load<Points>(index);
      if (split.subtrees > 0) {
        enter_first(split, index);
        continue;
      }
      add_twig(split);
      for (int level = split.level - 1; level > 0; --level) {
        const auto above = load<Points>(frames_[level].split);
        if ((second_waits_ & bit(level)) != 0) {
          enter_second(above);
          break;
        }
        leave(above);
      }
    }
    first_point_ += Points;
  }

  /// Calls `use(lane, lean, follows)` with each row's choice at a split.
  template <class Use>
  SB_HOST_DEVICE void choose(const Split& split, const Use& use) const {
    const Frame& earlier = frames_[split.earlier_level];
    const float left_follows = split.left_is_first ? 1.0F : 0.0F;
    const float right_follows = 1 - left_follows;
    const float left_lean = split.left_is_first ? split.second_share : -split.first_share;
    const float right_lean = split.left_is_first ? -split.first_share : split.second_share;
    const auto use_choice = [&](int lane, bool left) {
      const float kept = earlier.follows[lane];
      use(lane, kept * (left ? left_lean : right_lean),
          kept * (left ? left_follows : right_follows));
    };
    if (split.branch.flags == 0) {
      Tile::each([&](int lane) {
        use_choice(lane, branches_.template goes_left<true>(split.branch, first_row_ + lane));
      });
    } else {
      Tile::each([&](int lane) {
        use_choice(lane, branches_.goes_left(split.branch, first_row_ + lane));
      });
    }
  }

  template <int Points>
  SB_HOST_DEVICE void enter_first(const SplitAt<Points>& split, std::uint32_t index) {
    Frame& frame = frames_[split.level];
    frame.split = index;
    if (split.subtrees == 2) second_waits_ |= bit(split.level);
    last_on_feature_ = (last_on_feature_ & ~bit(split.earlier_level)) | bit(split.level);
    choose(split, [&](int lane, float lean, float follows) {
      frame.lean[lane] = lean;
      frame.follows[lane] = follows;
    });
    Tile::each([&](int lane) {
      for (int point = 0; point < Points; ++point) {
        frame.reach[point][lane] = carried_[point][lane];
        descend(frame, split, point, lane, split.first_chance(point, frame.lean[lane]));
      }
    });
  }

  template <int Points>
  SB_HOST_DEVICE void enter_second(const SplitAt<Points>& split) {
    Frame& frame = frames_[split.level];
    const Frame& earlier = frames_[split.earlier_level];
    second_waits_ &= ~bit(split.level);
    Tile::each([&](int lane) {
      frame.follows[lane] = earlier.follows[lane] - frame.follows[lane];
      for (int point = 0; point < Points; ++point) {
        frame.first_expected[point][lane] = carried_[point][lane];
        descend(frame, split, point, lane, split.second_chance(point, frame.lean[lane]));
      }
    });
  }

  template <int Points>
  SB_HOST_DEVICE void descend(Frame& frame, const SplitAt<Points>& split, int point, int lane,
                              float chance) {
    carried_[point][lane] = frame.reach[point][lane] * chance;
    if constexpr (Interactions) {
      const float t = positions_[point];
      const float known_below = frame.follows[lane] != 0 ? split.at[point].known / chance : 0;
      frame.log_slope[point][lane] = (known_below - t) * (1 / (t * (1 - t)));
    }
  }

  /// A split with two leaves, as half of all are, needs no frame.
  template <int Points>
  SB_HOST_DEVICE void add_twig(const SplitAt<Points>& split) {
    alignas(Frame) float leans[lanes];
    choose(split, [&](int lane, float lean, float /*follows*/) { leans[lane] = lean; });
    add_split(split, leans, [&](int point, int lane) {
      return Outcome{carried_[point][lane], split.first_value, split.second_value};
    });
  }

  template <int Points>
  SB_HOST_DEVICE void leave(const SplitAt<Points>& split) {
    const Frame& frame = frames_[split.level];
    last_on_feature_ = (last_on_feature_ & ~bit(split.level)) | bit(split.earlier_level);
    if (split.subtrees == 2) {
      add_split(split, frame.lean, [&](int point, int lane) {
        return Outcome{frame.reach[point][lane], frame.first_expected[point][lane],
                       carried_[point][lane]};
      });
    } else {
      add_split(split, frame.lean, [&](int point, int lane) {
        return Outcome{frame.reach[point][lane], carried_[point][lane], split.second_value};
      });
    }
  }

  /// A split's reach, and its children's expected values.
  struct Outcome {
    float reach;
    float first;
    float second;
  };

  /// Adds a split's terms to the sums, and carries its expected value up.
  template <int Points, class OutcomeAt>
  SB_HOST_DEVICE void add_split(const SplitAt<Points>& split, const float* leans,
                                const OutcomeAt& outcome_at) {
    alignas(Frame) float terms[Points][lanes];
    std::uint64_t* sums = sums_ + split.slot * Sums::tile_rows;
    Tile::each([&](int lane) {
      const float lean = leans[lane];
      float total = 0;
      for (int point = 0; point < Points; ++point) {
        const Outcome outcome = outcome_at(point, lane);
        const float term = split.at[point].slope * (outcome.first - outcome.second) * outcome.reach;
        if constexpr (Interactions) terms[point][lane] = term;
        total = point == 0 ? term : total + term;
        carried_[point][lane] = split.first_chance(point, lean) * outcome.first +
                                split.second_chance(point, lean) * outcome.second;
      }
      Tile::add(sums[lane], total * lean);
    });
    if constexpr (Interactions) add_pairs(split, leans, terms);
  }

  /// Of a split's term only the reach depends on the features above it. Those below it get their
  /// turn with their own splits.
  template <int Points>
  SB_HOST_DEVICE void add_pairs(const Split& split, const float* leans,
                                const float (&terms)[Points][lanes]) {
    const std::int32_t* slots = forest_.pair_slots + split.slot * forest_.used_features;
    for (int level = 1; level < split.level; ++level) {
      if ((last_on_feature_ & bit(level)) == 0 || level == split.earlier_level) continue;
      const Frame& above = frames_[level];
      std::uint64_t* sums = sums_ + slots[forest_.splits[above.split].slot] * Sums::tile_rows;
      Tile::each([&](int lane) {
        float total = terms[0][lane] * above.log_slope[0][lane];
        for (int point = 1; point < Points; ++point) {
          total += terms[point][lane] * above.log_slope[point][lane];
        }
        Tile::add(sums[lane], total * (leans[lane] / 2));
      });
    }
  }

  /// The deepest split of a tree is a twig, so levels with a frame are below 64.
  SB_HOST_DEVICE static std::uint64_t bit(int level) { return std::uint64_t{1} << level; }

  /// Reaches on the way down, and expected values on the way up.
  alignas(Frame) float carried_[most_points][lanes];
  float positions_[most_points];
  const Forest& forest_;
  BinnedForest branches_;
  Index first_row_;
  std::uint64_t* sums_;
  Frame* frames_;
  int first_point_ = 0;
  /// Sets of levels of the path: with a second subtree to come; with no later split on the feature.
  std::uint64_t second_waits_ = 0;
  std::uint64_t last_on_feature_ = 0;
};

template <class Tile, int Levels, bool Interactions>
struct TreeWalk<Tile, Levels, Interactions>::Path {
  /// By level. Frame 0 stands for the absence of an earlier split.
  Frame frames[Levels];
};

/// Adds one of `parts` runs of a job's rounds, for a tile of rows.
template <class Tile, int Levels, bool Interactions>
SB_HOST_DEVICE void add_part(const Job& job, Index first_row, Index output, Index part,
                             Index parts) {
  using Walk = TreeWalk<Tile, Levels, Interactions>;
  typename Walk::Path path;
  Walk walk(job.forest, job.bins, first_row, job.sums.of(part % job.sums.copies, output, first_row),
            path);
  const Range own = even_part(job.rounds.size(), parts, part);
  for (Index round = own.begin; round < own.end; ++round) {
    walk.add(job.forest.trees[(job.rounds.begin + round) * job.forest.outputs + output]);
  }
}

}  // namespace shardboost::shap
