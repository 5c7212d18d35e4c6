#include "data/binned_matrix.hpp"

#include <algorithm>
#include <cstring>

#include "data/binner.hpp"
#include "data/gpu_binner.hpp"

namespace shardboost {
namespace {

/// Few enough that their cuts stay in the cache, and their planes in the address cache.
constexpr Index features_at_once = 256;

}  // namespace

void bin_rows(Stream& stream, const Binner& binner, Range table_rows, std::uint8_t* out,
              Index pitch) {
  if (table_rows.size() == 0) return;
  if (binner.on_gpu() != nullptr && stream.device().is_gpu()) {
    return binner.on_gpu()->bin(stream, table_rows, out, pitch);
  }
  for (Index first = 0; first < binner.features(); first += features_at_once) {
    const Range features{first, std::min(binner.features(), first + features_at_once)};
    const Range planes = binner.planes_of(features);
    const PlaneLayout layout{.count = table_rows.size(),
                             .planes = planes.size(),
                             .pitch = static_cast<std::size_t>(pitch)};
    stream.upload_planes(
        out + planes.begin * pitch, layout, [&](Range part, std::byte* block, std::size_t step) {
          binner.bin(features, {table_rows.begin + part.begin, table_rows.begin + part.end},
                     reinterpret_cast<std::uint8_t*>(block), static_cast<Index>(step));
        });
  }
}

BinnedMatrix::BinnedMatrix(Stream& stream, const BinMap& map, Index rows, const RowEntries& entries)
    : stream_(stream),
      rows_(rows),
      pitch_(plane_pitch(rows)),
      planes_(map.planes),
      bytes_(stream,
             pitch_ * (planes_ + (stream.native_handle() == nullptr || planes_ == 0 ? 1 : 0))),
      sparse_(stream, map, entries) {
  if (bytes_.size() > pitch_ * planes_) stream.zero(bytes_.data() + pitch_ * planes_, pitch_);
}

void BinnedMatrix::fill(Index first_row, const Binner& binner, Range table_rows) {
  bin_rows(stream_, binner, table_rows, bytes_.data() + first_row, pitch_);
}

void BinnedMatrix::fill(Index first_row, BinPlanes table, Range table_rows) {
  if (table_rows.size() == 0) return;
  for (Index first = 0; first < planes_; first += features_at_once) {
    const PlaneLayout layout{.count = table_rows.size(),
                             .planes = std::min(features_at_once, planes_ - first),
                             .pitch = static_cast<std::size_t>(pitch_)};
    const std::uint8_t* from = table.bytes + first * table.pitch + table_rows.begin;
    stream_.upload_planes(bytes_.data() + first * pitch_ + first_row, layout,
                          [&](Range part, std::byte* block, std::size_t step) {
                            for (Index plane = 0; plane < layout.planes; ++plane) {
                              std::memcpy(block + plane * step,
                                          from + plane * table.pitch + part.begin, part.size());
                            }
                          });
  }
}

}  // namespace shardboost
