#include "data/binner.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "data/gpu_binner.hpp"
#include "data/strip.hpp"
#include "shardboost/runtime/vector_isa.hpp"

namespace shardboost {
namespace {

constexpr Index block_rows = Strip<float>::most_rows;

}  // namespace

/// Bins one feature after another of a block of rows.
class Binner::Block {
 public:
  Block(const Binner& binner, Range rows) : binner_(binner), rows_(rows) {}

  void bin(Index feature, std::uint8_t* plane, Index pitch) {
    const Source& source = binner_.sources_[feature];
    const auto find = [&](std::uint8_t* low, std::uint8_t* high) {
      std::visit([&](const auto& search) { find_bins(source, search, low, high); }, source.search);
    };
    if (rows_.size() % CutSearch<float>::group == 0) {
      return find(plane, source.wide ? plane + pitch : spare_[1].data());
    }
    find(spare_[0].data(), spare_[1].data());
    std::memcpy(plane, spare_[0].data(), rows_.size());
    if (source.wide) std::memcpy(plane + pitch, spare_[1].data(), rows_.size());
  }

 private:
  void find_bins(const Source& source, std::monostate /*search*/, std::uint8_t* low,
                 std::uint8_t* high) const {
    std::array<std::uint16_t, block_rows> bins;
    reader_of(source).read(rows_, bins.data());
    with_best_isa([&bins, low, high, rows = rows_.size()] {
      for (Index row = 0; row < rows; ++row) low[row] = static_cast<std::uint8_t>(bins[row]);
      for (Index row = 0; row < rows; ++row) high[row] = static_cast<std::uint8_t>(bins[row] >> 8);
    });
  }

  void find_bins(const Source& source, const EntrySearch& search, std::uint8_t* low,
                 std::uint8_t* /*high*/) const {
    std::memset(low, search.absent_bin, rows_.size());
    const Cells& cells = reader_of(source).cells();
    const Span<const std::int32_t> listed = cells.listed_rows();
    for (Index k = cells.first_entry_from(rows_.begin); k < listed.size() && listed[k] < rows_.end;
         ++k) {
      low[listed[k] - rows_.begin] =
          static_cast<std::uint8_t>(bin_among(search.cuts, cells.entry(k)));
    }
  }

  template <class Real>
  void find_bins(const Source& source, const CutSearch<Real>& search, std::uint8_t* low,
                 std::uint8_t* high) {
    Strip<Real>& strip = strip_of(Real{});
    const Index by_strip = source.strip < 0 ? 0 : rows_.size() - rows_.size() % strip.row_multiple;
    if (source.strip != loaded_strip_ && by_strip > 0) {
      strip.read(binner_.readers_[source.strip].cells(), source.strip_width,
                 {rows_.begin, rows_.begin + by_strip});
    }
    loaded_strip_ = source.strip;
    Real* values = strip.columns[source.place_in_strip];
    if (by_strip < rows_.size()) {
      reader_of(source).read({rows_.begin + by_strip, rows_.end}, values + by_strip);
    }
    std::fill(values + rows_.size(), values + round_up(rows_.size(), search.group), 0);
    search.find(values, rows_.size(), low, high);
  }

  [[nodiscard]] const FeatureReader& reader_of(const Source& source) const {
    return binner_.readers_[&source - binner_.sources_.data()];
  }

  Strip<float>& strip_of(float /*type*/) { return floats_; }
  Strip<double>& strip_of(double /*type*/) { return doubles_; }

  Strip<float> floats_;
  Strip<double> doubles_;
  std::array<std::array<std::uint8_t, block_rows>, 2> spare_;
  const Binner& binner_;
  Range rows_;
  Index loaded_strip_ = -1;
};

Binner::Binner(const BinMap& map, std::vector<FeatureReader> readers)
    : readers_(std::move(readers)) {
  constexpr Index rows_per_rare_entry = 32;
  if (gpu_of(readers_)) gpu_ = std::make_shared<GpuBinner>(map, GpuFeatures(readers_));
  sources_.reserve(readers_.size());
  for (std::size_t index = 0; index < readers_.size(); ++index) {
    const FeatureBins& bins = map.features[index];
    Source& source = sources_.emplace_back(Source{{}, bins.plane, bins.wide()});
    if (bins.categorical || gpu_) continue;
    const Cells& cells = readers_[index].cells();
    if (cells.sparse() && !bins.wide() &&
        cells.listed_rows().size() * rows_per_rare_entry <= cells.rows()) {
      source.search = EntrySearch{bins.cuts, bin_among(bins.cuts, cells.absent<double>())};
    } else if (readers_[index].is_float32()) {
      source.search = CutSearch<float>(bins.cuts);
    } else {
      source.search = CutSearch<double>(bins.cuts);
    }
  }
  if (!gpu_) find_groups();
}

/// Empty unless the feature is a dense column of numbers.
Band Binner::band_of(Index feature) const {
  const Cells& cells = readers_[feature].cells();
  if (cells.rows() < 2 || cells.sparse()) return {};
  return {cells.address(0), cells.address(1) - cells.address(0), value_bytes(cells.type())};
}

void Binner::find_groups() {
  // Two blocks of a group fit the second cache.
  constexpr Index most_bytes = 1024;
  // A longer one has a cache line that no feature needs.
  constexpr Index longest_gap = 128;
  for (Index begin = 0, end = 1; begin < features(); begin = end++) {
    Band band = band_of(begin);
    const auto type = readers_[begin].cells().type();
    for (; end < features() && band.bytes > 0; ++end) {
      const Band next = band_of(end);
      const auto offset = static_cast<Index>(reinterpret_cast<std::uintptr_t>(next.first) -
                                             reinterpret_cast<std::uintptr_t>(band.first));
      const bool follows = next.bytes > 0 && next.stride == band.stride &&
                           readers_[end].cells().type() == type && offset >= band.bytes &&
                           offset < band.bytes + longest_gap && offset % next.bytes == 0;
      if (!follows || offset + next.bytes > std::min(most_bytes, std::abs(band.stride))) break;
      band.bytes = offset + next.bytes;
    }
    for (Index feature = begin; feature < end; ++feature) {
      sources_[feature].group = std::ssize(groups_);
    }
    groups_.push_back({end, band});
    if (type == ColumnType::float32 || type == ColumnType::float64) find_strips({begin, end});
  }
}

void Binner::find_strips(Range group) {
  for (Index begin = group.begin, end = begin + 1; begin < group.end; begin = end++) {
    const Band first = band_of(begin);
    const auto place_of = [&](Index feature) {
      return (band_of(feature).first - first.first) / first.bytes;
    };
    while (end < group.end && place_of(end) < Strip<float>::most_columns) ++end;
    if (end - begin < Strip<float>::fewest_columns) continue;
    for (Index feature = begin; feature < end; ++feature) {
      Source& source = sources_[feature];
      source.strip = begin;
      source.strip_width = place_of(end - 1) + 1;
      source.place_in_strip = place_of(feature);
    }
  }
}

Range Binner::planes_of(Range features) const {
  const Source& last = sources_[features.end - 1];
  return {sources_[features.begin].plane, last.plane + (last.wide ? 2 : 1)};
}

void Binner::bin(Range features, Range rows, std::uint8_t* out, Index pitch, Index more) const {
  if (features.size() == 0) return;
  if (gpu_) return gpu_->bin_for_host(features, rows, out, pitch);
  constexpr Index planes_ahead = 4;
  const Range planes = planes_of(features);
  const auto block_from = [](Index first, Index end) {
    return Range{first, std::min(end, first + block_rows)};
  };
  for (Index first = rows.begin; first < rows.end; first += block_rows) {
    const Range own = block_from(first, rows.end);
    std::uint8_t* const to = out + (first - rows.begin);
    Block block(*this, own);
    for (Index feature = features.begin; feature < features.end;) {
      const Index end = std::min(features.end, groups_[sources_[feature].group].end);
      const bool last = end == features.end;
      LookAhead ahead(groups_[sources_[last ? features.begin : end].group].band,
                      last ? block_from(own.end, rows.end + more) : own, end - feature);
      for (; feature < end; ++feature) {
        const Index plane = sources_[feature].plane - planes.begin;
        const Index later = std::min(plane + planes_ahead, planes.size() - 1);
        // Stores that miss the cache hold up all that follows them.
        for (Index row = 0; row < own.size(); row += 64) {
          __builtin_prefetch(to + later * pitch + row, 1);
        }
        if (const auto* next = feature + 1 < end
                                   ? std::get_if<CutSearch<float>>(&sources_[feature + 1].search)
                                   : nullptr) {
          next->prefetch();
        }
        ahead.fetch_share();
        block.bin(feature, to + plane * pitch, pitch);
      }
    }
  }
}

}  // namespace shardboost
