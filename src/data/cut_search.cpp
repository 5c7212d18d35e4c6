#include "data/cut_search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include "data/bin_map.hpp"
#include "data/cut_search_avx2.hpp"
#include "data/cut_search_avx512.hpp"

namespace shardboost {
namespace {

static_assert(missing_bin == 0);

/// The largest Real that is not above `cut`, which every Real compares with as it does with `cut`.
template <class Real>
Real round_down(double cut) {
  using Limits = std::numeric_limits<Real>;
  if (cut < Limits::lowest()) return -Limits::infinity();
  const auto nearest = static_cast<Real>(std::min<double>(cut, Limits::max()));
  return nearest > cut ? std::nextafter(nearest, -Limits::infinity()) : nearest;
}

/// A complete binary search tree, in which node n has the children 2n and 2n + 1.
template <class Real>
std::vector<Real> search_tree_of(const std::vector<Real>& cuts, int levels) {
  std::vector<Real> tree(std::size_t{1} << levels, std::numeric_limits<Real>::infinity());
  for (std::size_t rank = 0; rank < cuts.size(); ++rank) {
    tree[(rank + 1 + tree.size()) >> (std::countr_zero(rank + 1) + 1)] = cuts[rank];
  }
  return tree;
}

}  // namespace

template <class Real>
CutSearch<Real>::CutSearch(const std::vector<double>& cuts, VectorIsa widest)
    : levels_(static_cast<int>(std::bit_width(cuts.size()))),
      wide_(std::ssize(cuts) + 2 > bins_in_a_byte),
      isa_(wide_ ? VectorIsa::portable : std::min(widest, vector_isa())) {
  std::vector<Real> own(cuts.size());
  std::ranges::transform(cuts, own.begin(), round_down<Real>);
#ifdef __x86_64__
  if (isa_ == VectorIsa::avx2 && !prepare_avx2(own)) isa_ = VectorIsa::portable;
  if (isa_ == VectorIsa::avx512) cuts_ = avx512::tables_of(own, levels_);
#endif
  if (isa_ == VectorIsa::portable) cuts_ = search_tree_of(own, levels_);
}

template <class Real>
void CutSearch<Real>::find(const Real* values, Index count, std::uint8_t* low,
                           std::uint8_t* high) const {
#ifdef __x86_64__
  if (isa_ == VectorIsa::avx2) return find_with_avx2(values, count, low);
  if (isa_ == VectorIsa::avx512)
    return avx512::find_bins(cuts_.data(), levels_, values, count, low);
#endif
  find_portably(values, count, low, high);
}

#ifdef __x86_64__

/// Doubles are searched for as floats. Rounding keeps their order, so a bin is then short only by
/// the cuts that round as its value does: by one at most, unless this returns false.
template <class Real>
bool CutSearch<Real>::prepare_avx2(const std::vector<Real>& cuts) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  const std::vector<float> rounded(cuts.begin(), cuts.end());
  if constexpr (std::is_same_v<Real, double>) {
    if (std::ranges::adjacent_find(rounded) != rounded.end()) return false;
    // Each bin's upper end.
    cuts_.assign(cuts.size() + 2, infinity);
    std::ranges::copy(cuts, cuts_.begin() + 1);
  }
  const std::size_t room = (std::size_t{1} << levels_) + avx2::VectorSearch::slack;
  rounded_cuts_ = search_tree_of(rounded, levels_);
  rounded_cuts_.resize(2 * room, infinity);
  std::ranges::copy(rounded, &rounded_cuts_[room]);
  return true;
}

template <class Real>
void CutSearch<Real>::find_with_avx2(const Real* values, Index count, std::uint8_t* bins) const {
  const float* tree = rounded_cuts_.data();
  avx2::VectorSearch{tree, tree + rounded_cuts_.size() / 2, levels_}.find(values, count, bins);
  if constexpr (std::is_same_v<Real, double>) {
    const double* ends = cuts_.data();
    for (Index k = 0; k < count; ++k) bins[k] += ends[bins[k]] < values[k] ? 1 : 0;
  }
}

#endif

template <class Real>
void CutSearch<Real>::find_portably(const Real* values, Index count, std::uint8_t* low,
                                    std::uint8_t* high) const {
  constexpr int searches = 8;  // Side by side, to hide the latency of each step.
  const Real* const tree = cuts_.data();
  const int levels = levels_;
  const bool wide = wide_;
  for (Index first = 0; first < count; first += searches) {
    std::size_t nodes[searches];
    std::fill_n(nodes, searches, 1);
    for (int level = 0; level < levels; ++level) {
      for (int k = 0; k < searches; ++k) {
        nodes[k] = 2 * nodes[k] + (tree[nodes[k]] < values[first + k] ? 1 : 0);
      }
    }
    for (int k = 0; k < searches; ++k) {
      const std::size_t present = std::isnan(values[first + k]) ? 0 : 1;
      const std::size_t bin = nodes[k] - (std::size_t{1} << levels) + present;
      low[first + k] = static_cast<std::uint8_t>(bin);
      if (wide) high[first + k] = static_cast<std::uint8_t>(bin >> 8);
    }
  }
}

template class CutSearch<float>;
template class CutSearch<double>;

}  // namespace shardboost
