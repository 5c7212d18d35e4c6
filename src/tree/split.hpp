#pragma once

#include <cstdint>

#include "tree/judges.hpp"

namespace shardboost {

/// A place to cut one feature. Candidates have a total order, so any device finds the same best
/// one.
struct Candidate {
  float score = no_score;
  std::uint32_t feature = 0;
  /// Twice the last bin that goes left, plus 1 if missing values go left.
  std::uint32_t place = 0;

  [[nodiscard]] SB_HOST_DEVICE std::uint32_t last_left() const { return place / 2; }
  [[nodiscard]] SB_HOST_DEVICE bool missing_left() const { return place % 2 != 0; }
  SB_HOST_DEVICE void move_to(std::uint32_t bin) { place = 2 * bin + place % 2; }

  /// Orders candidates on different features as `beats` does, in one word. 0 for none that scores.
  [[nodiscard]] SB_HOST_DEVICE std::uint64_t rank() const {
    return score > 0 ? std::uint64_t{bits_as<std::uint32_t>(score)} << 32 | ~feature : 0;
  }
  SB_HOST_DEVICE static float score_of(std::uint64_t rank) {
    return bits_as<float>(static_cast<std::uint32_t>(rank >> 32));
  }
  SB_HOST_DEVICE static std::uint32_t feature_of(std::uint64_t rank) {
    return ~static_cast<std::uint32_t>(rank);
  }

  [[nodiscard]] SB_HOST_DEVICE bool beats(const Candidate& other) const {
    if (score != other.score) return score > other.score;
    return feature != other.feature ? feature < other.feature : place < other.place;
  }
};

/// What a search of one feature needs besides the sums of its bins.
struct CutTerms {
  /// Of the feature's monotone constraint.
  float direction = 0;
  /// Taken off the score.
  float penalty = 0;
};

/// Tries the cut after `bin`, where the bins up to it sum to `prefix`, with missing values on
/// either side. Called for ascending bins, it keeps the best in the order of Candidate. It takes
/// plain numbers and has no branch, so that a loop over features vectorises.
template <bool WithMissing, class Judge>
SB_HOST_DEVICE inline void try_cut(const Judge& judge, std::uint32_t bin, Side prefix, Side missing,
                                   CutTerms terms, float& best_score, std::uint32_t& best_place) {
  for (std::uint32_t missing_left = 0; missing_left <= (WithMissing ? 1 : 0); ++missing_left) {
    const float score =
        judge.score(missing_left != 0 ? prefix + missing : prefix, terms.direction) - terms.penalty;
    const bool better = score > best_score;
    best_place = better ? 2 * bin + missing_left : best_place;
    best_score = better ? score : best_score;
  }
}

/// The same on packed sums, for one feature at a time.
template <class Judge>
SB_HOST_DEVICE inline void try_cut(const Judge& judge, std::uint32_t bin, Tally prefix,
                                   Tally missing, CutTerms terms, Candidate& best) {
  if (missing.empty()) {
    try_cut<false>(judge, bin, Side::of(prefix), {}, terms, best.score, best.place);
  } else {
    try_cut<true>(judge, bin, Side::of(prefix), Side::of(missing), terms, best.score, best.place);
  }
}

/// What a node gains from one cut. A symmetric tree adds these up over a level.
struct CutGains {
  float missing_right;
  float missing_left;

  /// `unsplit` is the node's leaf score. A node that may not be cut so gains nothing.
  template <bool WithMissing, class Judge>
  SB_HOST_DEVICE static CutGains of(const Judge& judge, float unsplit, Side prefix, Side missing,
                                    float direction) {
    const auto gain = [&](Side left) {
      const float score = judge.score(left, direction);
      return score == no_score ? 0 : score - unsplit;
    };
    const float right = gain(prefix);
    return {right, WithMissing ? gain(prefix + missing) : right};
  }

  /// The same on packed sums, for one feature at a time.
  template <class Judge>
  SB_HOST_DEVICE static CutGains of(const Judge& judge, float unsplit, Tally prefix, Tally missing,
                                    float direction) {
    return missing.empty()
               ? of<false>(judge, unsplit, Side::of(prefix), {}, direction)
               : of<true>(judge, unsplit, Side::of(prefix), Side::of(missing), direction);
  }
};

/// The best candidate among some of a node's features, with the rows that it sends left.
struct Split {
  Candidate candidate;
  std::uint32_t unused = 0;
  GradientSum left = 0;

  /// `prefix` sums the bins that go left. Where the node has no missing values, those that turn up
  /// later follow the heavier child.
  SB_HOST_DEVICE static Split of(Candidate candidate, GradientSum prefix, Tally missing,
                                 GradientSum node) {
    if (missing.empty() && hessian_of(prefix) > hessian_of(node - prefix)) candidate.place |= 1;
    return {.candidate = candidate, .left = prefix + (candidate.missing_left() ? missing.sum : 0)};
  }
};

}  // namespace shardboost
