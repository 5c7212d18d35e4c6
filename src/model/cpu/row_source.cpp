#include "model/cpu/row_source.hpp"

#include <algorithm>
#include <cstdint>

namespace shardboost::cpu {
namespace {

template <class Real>
bool is_matrix_of(const std::vector<FeatureReader>& readers) {
  const auto apart = [](const FeatureReader& left, const FeatureReader& right) {
    return !right.cells().adjoins<Real>(left.cells());
  };
  return readers.size() > 1 && std::ranges::adjacent_find(readers, apart) == readers.end();
}

}  // namespace

RowSource::RowSource(const Schema& schema, const std::vector<FeatureReader>& readers)
    : schema_(schema),
      readers_(readers),
      in_place_(std::ranges::none_of(schema.features, &Feature::categorical) &&
                (is_matrix_of<float>(readers) || is_matrix_of<double>(readers))) {}

RowSource::Rows RowSource::read(Range rows, std::vector<double>& room) const {
  if (in_place_) {
    const Cells& cells = readers_[0].cells();
    return {cells.address(rows.begin), cells.address(1) - cells.address(0)};
  }
  const Index features = std::ssize(readers_);
  room.resize(rows.size() * features);
  std::vector<double> numbers(rows.size());
  std::vector<std::uint16_t> codes(rows.size());
  for (Index feature = 0; feature < features; ++feature) {
    if (schema_.features[feature].categorical) {
      readers_[feature].read(rows, codes.data());
      // A missing value becomes -1, which is no category's position.
      std::ranges::transform(codes, numbers.begin(), [](int code) { return code - 1; });
    } else {
      readers_[feature].read(rows, numbers.data());
    }
    for (Index row = 0; row < rows.size(); ++row) room[row * features + feature] = numbers[row];
  }
  return {reinterpret_cast<const std::byte*>(room.data()), features * Index{sizeof(double)}};
}

}  // namespace shardboost::cpu
