#include "data/binner.hpp"

#include <algorithm>
#include <array>

#include "data/strip.hpp"
#include "shardboost/runtime/vector_isa.hpp"

namespace shardboost {
namespace {

constexpr Index block_rows = Strip<float>::most_rows;
constexpr Index strip_width = Strip<float>::most_columns;
/// Fewer neighbours are read one by one.
constexpr Index narrowest_strip = 4;

}  // namespace

/// Bins one feature after another of a block of rows.
class Binner::Block {
 public:
  Block(const Binner& binner, Range features, Range rows)
      : binner_(binner), features_(features), rows_(rows) {}

  void bin(Index feature, std::uint8_t* plane, Index pitch) {
    const Source& source = binner_.sources_[feature];
    std::visit([&](const auto& search) { find_bins(feature, search); }, source.search);
    write_plane(0, plane);
    if (source.wide) write_plane(8, plane + pitch);
  }

 private:
  void find_bins(Index feature, std::monostate /*search*/) {
    binner_.sources_[feature].reader.read(rows_, bins_.data());
  }

  template <class Real>
  void find_bins(Index feature, const CutSearch<Real>& search) {
    const Source& source = binner_.sources_[feature];
    Strip<Real>& strip = strip_of(Real{});
    Real* values = strip.columns[source.strip < 0 ? 0 : feature - source.strip];
    if (source.strip < 0) {
      source.reader.read(rows_, values);
    } else if (source.strip != loaded_strip_) {
      strip.read(binner_.sources_[source.strip].reader.cells(), source.strip_width, rows_);
    }
    if (source.strip >= 0) prefetch<Real>(feature);
    loaded_strip_ = source.strip;
    std::fill(values + rows_.size(), values + round_up(rows_.size(), search.group), 0);
    search.find(values, rows_.size(), bins_.data());
  }

  /// Fetches a feature's share of the strip that is read next, so that memory works while cuts are
  /// searched. Unless it is inlined, g++ takes it for a call without effect, and drops it.
  template <class Real>
  __attribute__((always_inline)) void prefetch(Index feature) const {
    const std::vector<Source>& sources = binner_.sources_;
    const Source& own = sources[feature];
    const Index end = own.strip + own.strip_width;
    const bool same_rows = end < features_.end && sources[end].strip >= 0;
    const Source& next = sources[same_rows ? end : features_.begin];
    if (next.strip < 0) return;
    const Cells& cells = sources[next.strip].reader.cells();
    const Index share = divide_up(block_rows, own.strip_width);
    const Index first = (same_rows ? rows_.begin : rows_.end) + (feature - own.strip) * share;
    constexpr Index line_bytes = 64;
    const Index last_byte = next.strip_width * Index{sizeof(Real)} - 1;
    for (Index row = first; row < std::min(first + share, cells.rows()); ++row) {
      // A strip's first line is the last of the one before it.
      if (!same_rows) __builtin_prefetch(cells.address(row), 0, 2);
      for (Index byte = last_byte; byte >= 0; byte -= line_bytes) {
        __builtin_prefetch(cells.address(row) + byte, 0, 2);
      }
    }
  }

  Strip<float>& strip_of(float /*type*/) { return floats_; }
  Strip<double>& strip_of(double /*type*/) { return doubles_; }

  void write_plane(int shift, std::uint8_t* plane) const {
    with_best_isa([&] {
      std::transform(
          bins_.data(), bins_.data() + rows_.size(), plane,
          [by = shift](std::uint16_t bin) { return static_cast<std::uint8_t>(bin >> by); });
    });
  }

  Strip<float> floats_;
  Strip<double> doubles_;
  std::array<std::uint16_t, block_rows> bins_;
  const Binner& binner_;
  Range features_;
  Range rows_;
  Index loaded_strip_ = -1;
};

Binner::Binner(const BinMap& map, std::vector<FeatureReader> readers) {
  for (std::size_t index = 0; index < readers.size(); ++index) {
    const FeatureBins& bins = map.features[index];
    Source source{std::move(readers[index]), {}, bins.plane, bins.wide()};
    if (source.reader.is_float32()) {
      source.search = CutSearch<float>(bins.cuts);
    } else if (!bins.categorical) {
      source.search = CutSearch<double>(bins.cuts);
    }
    sources_.push_back(std::move(source));
  }
  find_strips<float>();
  find_strips<double>();
}

template <class Real>
void Binner::find_strips() {
  const auto adjoins = [&](Index feature) {
    return std::holds_alternative<CutSearch<Real>>(sources_[feature - 1].search) &&
           std::holds_alternative<CutSearch<Real>>(sources_[feature].search) &&
           sources_[feature].reader.cells().template adjoins<Real>(
               sources_[feature - 1].reader.cells());
  };
  for (Index begin = 0, end = 1; begin < features(); begin = end++) {
    while (end < features() && adjoins(end)) ++end;
    if (end - begin < narrowest_strip) continue;
    for (Index feature = begin; feature < end; ++feature) {
      Source& source = sources_[feature];
      source.strip = feature - (feature - begin) % strip_width;
      source.strip_width = std::min(strip_width, end - source.strip);
    }
  }
}

Range Binner::planes_of(Range features) const {
  const Source& last = sources_[features.end - 1];
  return {sources_[features.begin].plane, last.plane + (last.wide ? 2 : 1)};
}

void Binner::bin(Range features, Range rows, std::uint8_t* out, Index pitch) const {
  const Index first_plane = sources_[features.begin].plane;
  for (Index first = rows.begin; first < rows.end; first += block_rows) {
    Block block(*this, features, {first, std::min(rows.end, first + block_rows)});
    for (Index feature = features.begin; feature < features.end; ++feature) {
      const Index plane = sources_[feature].plane - first_plane;
      block.bin(feature, out + plane * pitch + (first - rows.begin), pitch);
    }
  }
}

}  // namespace shardboost
