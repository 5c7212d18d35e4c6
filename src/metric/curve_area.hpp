#pragma once

#include <cstdint>

#include "objective/exact_math.hpp"
#include "shardboost/runtime/totals.hpp"

/// Areas under curves, from rows that are sorted by score. All sums are of integers, so they do not
/// depend on how the rows are cut into chunks, nor on the order of tied rows.
namespace shardboost {

/// The weights of positive and of negative rows. They may wrap round: only differences count.
struct Tally {
  std::uint64_t positive = 0;
  std::uint64_t negative = 0;

  SB_HOST_DEVICE friend Tally operator+(Tally a, Tally b) {
    return {a.positive + b.positive, a.negative + b.negative};
  }
  SB_HOST_DEVICE friend Tally operator-(Tally a, Tally b) {
    return {a.positive - b.positive, a.negative - b.negative};
  }
};

/// Through a signed number, which takes one instruction.
SB_HOST_DEVICE inline double as_real(std::uint64_t weight) {
  return static_cast<double>(static_cast<std::int64_t>(weight));
}

/// Rows from the highest score down. A key has the curve, the score, 1 for a positive row, and the
/// part, in that order from its top bits down.
struct SortedRows {
  const std::uint64_t* keys;
  /// The bits of floats, whose whole parts count. Null if all are 1.
  const std::uint32_t* weights;
  int part_bits;
  Index chunk;
  /// The tally of the rows before each chunk.
  Tally* chunk_starts;

  [[nodiscard]] SB_HOST_DEVICE std::uint64_t score(Index row) const {
    return keys[row] >> (part_bits + 1);
  }

  [[nodiscard]] SB_HOST_DEVICE Tally tally(Index row) const {
    const auto weight = static_cast<std::uint64_t>(
        weights != nullptr ? static_cast<std::int64_t>(bits_as<float>(weights[row])) : 1);
    const std::uint64_t positive = (keys[row] >> part_bits & 1) * weight;
    return {positive, weight - positive};
  }

  [[nodiscard]] SB_HOST_DEVICE Tally tally(Range rows) const {
    Tally sum;
    for (Index row = rows.begin; row < rows.end; ++row) sum = sum + tally(row);
    return sum;
  }

  [[nodiscard]] SB_HOST_DEVICE Tally before(Index row) const {
    return chunk_starts[row / chunk] + tally({row / chunk * chunk, row});
  }

  /// The first row from `begin` on with the score of `row`.
  [[nodiscard]] SB_HOST_DEVICE Index first_tied(Index begin, Index row) const {
    if (row == begin || score(row - 1) != score(row)) return row;
    while (begin < row) {
      const Index middle = begin + (row - begin) / 2;
      if (score(middle) == score(row)) {
        row = middle;
      } else {
        begin = middle + 1;
      }
    }
    return row;
  }
};

/// Each of these gives the area that a group of tied rows adds, before it is divided by `whole`.
struct UnderRoc {
  SB_HOST_DEVICE static double whole(Tally all) {
    return as_real(all.positive) * as_real(all.negative);
  }
  SB_HOST_DEVICE static double area(Tally above, Tally group) {
    return as_real(group.negative) * (as_real(above.positive) + as_real(group.positive) / 2);
  }
};

/// Precision is integrated as the group's rows come in evenly mixed, as in XGBoost.
struct UnderPrecisionRecall {
  SB_HOST_DEVICE static double whole(Tally all) { return as_real(all.positive); }
  SB_HOST_DEVICE static double area(Tally above, Tally group) {
    if (group.positive == 0) return 0;
    const double earlier = as_real(above.positive + above.negative);
    const double added = as_real(group.positive + group.negative);
    const double own_precision = as_real(group.positive) / added;
    if (earlier == 0) return as_real(group.positive) * own_precision;
    const double growth = added / earlier;
    const double earlier_share =
        growth < 1e-5 ? 1 - growth / 2 + growth * growth / 3 : exact::log(1 + growth) / growth;
    const double earlier_precision = as_real(above.positive) / earlier;
    return as_real(group.positive) *
           (own_precision + (earlier_precision - own_precision) * earlier_share);
  }
};

/// The area of a curve, in units of 2^-62, and the weights of its rows.
struct AreaTotal : Totals<ReduceOp::sum, 3> {
  enum Word : std::uint8_t { area, positive, negative };
  static constexpr double one = 0x1p62;
};

/// A batch for each curve, and a step for each chunk that it touches.
template <class Curve>
struct SumAreas {
  using Total = AreaTotal;
  SortedRows rows;
  const Index* curve_bounds;

  SB_HOST_DEVICE auto operator()(Index curve) const {
    const Range all{curve_bounds[curve], curve_bounds[curve + 1]};
    const Tally start = rows.before(all.begin);
    const double whole = Curve::whole(rows.before(all.end) - start);
    return [rows = rows, all, start, factor = whole > 0 ? Total::one / whole : 0](Index step,
                                                                                  Total& total) {
      const Index chunk_begin = (all.begin / rows.chunk + step) * rows.chunk;
      const Range own{exact::max(chunk_begin, all.begin),
                      exact::min(chunk_begin + rows.chunk, all.end)};
      if (own.size() <= 0) return;
      const Tally entry = rows.before(own.begin) - start;
      Tally above = rows.before(rows.first_tied(all.begin, own.begin)) - start;
      Tally seen = entry;
      std::int64_t area = 0;
      for (Index row = own.begin; row < own.end; ++row) {
        seen = seen + rows.tally(row);
        const bool ends_group = row + 1 == all.end || rows.score(row + 1) != rows.score(row);
        if (!ends_group) continue;
        area += static_cast<std::int64_t>(Curve::area(above, seen - above) * factor);
        above = seen;
      }
      total.add(Total::area, static_cast<std::uint64_t>(area));
      total.add(Total::positive, seen.positive - entry.positive);
      total.add(Total::negative, seen.negative - entry.negative);
    };
  }
};

}  // namespace shardboost
