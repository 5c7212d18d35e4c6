#include "data/gpu_binner.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <mutex>

#include "data/category_index.hpp"
#include "data/cut_search.hpp"
#include "data/text.hpp"
#include "shardboost/runtime/launch.hpp"

namespace shardboost {
namespace {

/// Appends the numbers that name a feature's categories, in order, with the bins that a column of
/// `Real` on the host gives them.
template <class Real>
void list_categories(const GpuColumn& source, std::vector<double>& numbers,
                     std::vector<std::uint16_t>& codes) {
  std::vector<Real> named;
  for (const std::string& category : source.feature.categories) {
    const std::optional<Real> number = parse_number<Real>(boolean_as_number(category));
    if (number && !std::isnan(*number)) named.push_back(*number);
  }
  std::sort(named.begin(), named.end());
  const Column column{.name = source.column.name,
                      .type = sizeof(Real) == 4 ? ColumnType::float32 : ColumnType::float64,
                      .data = named.data(),
                      .stride = sizeof(Real)};
  const Index count = std::ssize(named);
  codes.resize(numbers.size() + count);
  FeatureReader(source.feature, column, count, CellError::Source::data)
      .read({0, count}, codes.data() + numbers.size());
  numbers.insert(numbers.end(), named.begin(), named.end());
}

/// A step takes a row's values of neighbouring features, which in a row-major matrix share their
/// cache lines; neighbouring steps write neighbouring bytes.
struct BinValues {
  static constexpr Index neighbours = 16;

  const GpuCells* cells;
  const GpuBinner::Rule* rules;
  const double* cuts;
  const std::uint16_t* codes;
  Range features;
  Index first_row;
  Index first_plane;
  std::uint8_t* out;
  Index pitch;

  [[nodiscard]] SB_HOST_DEVICE int bin_of(const GpuBinner::Rule& rule, double value) const {
    const int bin = bin_among({cuts + rule.first_cut, rule.cuts}, value);
    if (!rule.categorical) return bin;
    const Index place = rule.first_cut + bin - 1;
    return bin > 0 && bin <= rule.cuts && cuts[place] == value ? codes[place] : missing_bin;
  }

  SB_HOST_DEVICE auto operator()(Index batch) const {
    return [*this, first = features.begin + batch * neighbours](Index row) {
      for (Index feature = first; feature < first + neighbours && feature < features.end;
           ++feature) {
        const GpuBinner::Rule rule = rules[feature];
        const int bin = bin_of(rule, cells[feature].at(first_row + row));
        std::uint8_t* low = out + (rule.plane - first_plane) * pitch + row;
        *low = static_cast<std::uint8_t>(bin);
        if (rule.wide) low[pitch] = static_cast<std::uint8_t>(bin >> 8);
      }
    };
  }
};

struct CopyPlanes {
  const std::uint8_t* from;
  Index from_pitch;
  std::uint8_t* to;
  Index to_pitch;

  SB_HOST_DEVICE auto operator()(Index plane) const {
    return [source = from + plane * from_pitch, out = to + plane * to_pitch](Index row) {
      out[row] = source[row];
    };
  }
};

}  // namespace

GpuBinner::GpuBinner(const BinMap& map, GpuFeatures features)
    : features_(std::move(features)),
      rules_(features_.stream()),
      cuts_(features_.stream()),
      codes_(features_.stream()),
      kept_(features_.stream()) {
  std::vector<Rule> rules;
  std::vector<double> cuts;
  std::vector<std::uint16_t> codes;
  for (const FeatureBins& bins : map.features) {
    const GpuColumn& source = features_.column(std::ssize(rules));
    const Index first_cut = std::ssize(cuts);
    if (!bins.categorical) {
      cuts.insert(cuts.end(), bins.cuts.begin(), bins.cuts.end());
    } else if (source.column.type == ColumnType::float32 || value_bytes(source.column.type) < 4) {
      list_categories<float>(source, cuts, codes);
    } else {
      list_categories<double>(source, cuts, codes);
    }
    rules.push_back({first_cut, static_cast<int>(std::ssize(cuts) - first_cut), bins.plane,
                     bins.wide(), bins.categorical});
    first_planes_.push_back(bins.plane);
  }
  first_planes_.push_back(map.planes);
  Stream& stream = features_.stream();
  rules_ = {stream, rules};
  cuts_ = {stream, cuts};
  codes_ = {stream, codes};
  stream.synchronize();  // Other streams will read these.
}

void GpuBinner::launch(Stream& stream, Range features, Range rows, std::uint8_t* out,
                       Index pitch) const {
  const Stream::Scope scope(stream);
  const Range planes{first_planes_[features.begin], first_planes_[features.end]};
  if (kept_.size() > 0) {
    const Index kept_pitch = features_.column(0).rows;
    for_each(
        stream, {.batches = planes.size(), .count = rows.size()},
        CopyPlanes{kept_.data() + planes.begin * kept_pitch + rows.begin, kept_pitch, out, pitch});
  } else {
    for_each(stream,
             {.batches = divide_up(features.size(), BinValues::neighbours), .count = rows.size()},
             BinValues{features_.cells(), rules_.data(), cuts_.data(), codes_.data(), features,
                       rows.begin, planes.begin, out, pitch});
  }
  stream.synchronize();
}

void GpuBinner::for_each_block(Range features, Range rows,
                               FunctionRef<void(Range, Span<const std::uint8_t>)> use) const {
  constexpr Index block_bytes = Index{64} << 20;
  const Index planes = first_planes_[features.end] - first_planes_[features.begin];
  const Index block_rows = std::min(rows.size(), divide_up(block_bytes, planes));
  Stream& stream = features_.stream();
  const std::lock_guard lock(stream.mutex());
  Buffer<std::uint8_t> block(stream, planes * block_rows);
  for (Index first = rows.begin; first < rows.end; first += block_rows) {
    const Range part{first, std::min(rows.end, first + block_rows)};
    launch(stream, features, part, block.data(), part.size());
    use(part, block.span().subspan(0, planes * part.size()));
  }
}

void GpuBinner::bin(Stream& stream, Range rows, std::uint8_t* out, Index pitch) const {
  const Range all{0, rules_.size()};
  if (stream.device() == device()) return launch(stream, all, rows, out, pitch);
  for_each_block(all, rows, [&](Range part, Span<const std::uint8_t> planes) {
    for (Index plane = 0; plane < first_planes_.back(); ++plane) {
      stream.copy_from(features_.stream(), out + plane * pitch + (part.begin - rows.begin),
                       &planes[plane * part.size()], part.size());
    }
    stream.synchronize();
  });
}

void GpuBinner::bin_for_host(Range features, Range rows, std::uint8_t* out, Index pitch) const {
  std::vector<std::uint8_t> fetched;
  for_each_block(features, rows, [&](Range part, Span<const std::uint8_t> planes) {
    fetched.resize(planes.size());
    features_.stream().download(fetched.data(), planes.data(), fetched.size());
    for (Index plane = 0; plane < planes.size() / part.size(); ++plane) {
      std::memcpy(out + plane * pitch + (part.begin - rows.begin), &fetched[plane * part.size()],
                  part.size());
    }
  });
}

void GpuBinner::keep_bins() {
  const Index rows = features_.column(0).rows;
  Buffer<std::uint8_t> planes(features_.stream(), first_planes_.back() * rows);
  bin(features_.stream(), {0, rows}, planes.data(), rows);
  kept_ = std::move(planes);
}

}  // namespace shardboost
