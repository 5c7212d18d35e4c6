#include "training/held_out_margins.hpp"

#include <algorithm>

#include "shardboost/runtime/launch.hpp"

namespace shardboost {
namespace {

struct Pack {
  const HeldOutMargins::Segment* segments;

  SB_HOST_DEVICE auto operator()(Index index) const {
    return [segment = segments[index]](Index k) {
      if (k < segment.count) segment.packed[k] = segment.margins[segment.rows[k]];
    };
  }
};

Index count_held_out(const std::vector<Fit>& fits) {
  Index count = 0;
  for (const Fit& fit : fits) {
    for (const HeldOutSet& set : fit.targets->held_out) count += set.rows.size();
  }
  return count;
}

}  // namespace

HeldOutMargins::HeldOutMargins(Stream& stream, const std::vector<Fit>& fits, Index outputs,
                               const ShardRows& rows, const float* margins)
    : stream_(stream),
      fits_(fits),
      outputs_(outputs),
      first_row_(rows.part().begin),
      packed_(stream, outputs * count_held_out(fits)),
      kept_(stream),
      segments_(stream) {
  std::vector<Segment> segments;
  float* packed = packed_.data();
  for (const Fit& fit : fits) {
    for (std::size_t set = 0; set < fit.targets->held_out.size(); ++set) {
      const Buffer<std::uint32_t>& list = fit.targets->held_out[set].rows;
      scored_rows_.push_back(fit.targets->scored_rows(set));
      scored_rows_.back().margins = packed;
      longest_ = std::max(longest_, list.size());
      for (Index output = 0; output < outputs; ++output, packed += list.size()) {
        segments.push_back({margins + output * rows.pitch(), list.data(), list.size(), packed});
      }
    }
    margins += outputs * rows.pitch();
  }
  segments_ = Buffer<Segment>(stream, segments);
}

void HeldOutMargins::pack() {
  for_each(stream_, {segments_.size(), longest_}, Pack{segments_.data()});
}

void HeldOutMargins::keep() {
  if (packed_.size() == 0) return;
  kept_.grow(packed_.size());
  stream_.copy(kept_.data(), packed_.data(), packed_.size() * sizeof(float));
}

std::vector<TestedMargins> HeldOutMargins::kept() const {
  std::vector<TestedMargins> pieces;
  const float* kept = kept_.data();
  for (const Fit& fit : fits_) {
    const Buffer<std::uint32_t>& list = fit.targets->held_out.front().rows;
    if (list.size() == 0) continue;
    TestedMargins piece{fit.targets->fold, list.download(), {}};
    for (std::uint32_t& row : piece.rows) row += static_cast<std::uint32_t>(first_row_);
    piece.margins.resize(outputs_ * list.size());
    stream_.download(piece.margins.data(), kept, piece.margins.size() * sizeof(float));
    kept += piece.margins.size();
    pieces.push_back(std::move(piece));
  }
  return pieces;
}

}  // namespace shardboost
