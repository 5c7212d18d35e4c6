#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include "shardboost/runtime/function_ref.hpp"
#include "shardboost/table.hpp"

namespace shardboost {

/// The most rows in a table that is trained on.
inline constexpr Index max_rows = Index{1} << 30;

/// What messages call a table.
constexpr std::string_view table_title(CellError::Source source) {
  return source == CellError::Source::validation ? "the validation data" : "the data";
}

/// Calls `body(T{})`, where `T` is what a column of this type stores: of 16-bit floats, the bits.
template <class Body>
auto with_stored_type(ColumnType type, const Body& body) {
  switch (type) {
    case ColumnType::float32:
      return body(float{});
    case ColumnType::float64:
      return body(double{});
    case ColumnType::int8:
      return body(std::int8_t{});
    case ColumnType::uint8:
      return body(std::uint8_t{});
    case ColumnType::int16:
      return body(std::int16_t{});
    case ColumnType::uint16:
    case ColumnType::float16:
    case ColumnType::bfloat16:
      return body(std::uint16_t{});
    case ColumnType::uint32:
      return body(std::uint32_t{});
    case ColumnType::int64:
      return body(std::int64_t{});
    case ColumnType::uint64:
      return body(std::uint64_t{});
    case ColumnType::int32:
    case ColumnType::category:
      break;
  }
  return body(std::int32_t{});
}

/// Whether a float holds every `T`.
template <class T>
inline constexpr bool fits_float =
    std::numeric_limits<T>::digits <= std::numeric_limits<float>::digits;

/// Where a column's values are, and what a message needs to name one of them. Borrows the values.
class Cells {
 public:
  Cells() = default;
  /// `role` is what messages call the column, such as "target".
  Cells(const Column& column, Index rows, std::string_view role, CellError::Source source,
        bool absent_is_missing = false);

  [[nodiscard]] ColumnType type() const { return type_; }
  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] CellError::Source source() const { return source_; }
  /// Such as `the target "price"`.
  [[nodiscard]] std::string title() const;
  /// `problem` continues the title.
  [[nodiscard]] CellError error(Index row, std::string_view problem) const;

  /// `T` is the stored type.
  template <class T>
  [[nodiscard]] T at(Index row) const {
    if (!listed_) return load<T>(address(row));
    const Index entry = first_entry_from(row);
    return entry < listed_->size() && (*listed_)[entry] == row ? load<T>(address(entry))
                                                               : absent<T>();
  }

  /// A sparse column stores an entry for each of its listed rows; the others are absent.
  [[nodiscard]] bool sparse() const { return listed_.has_value(); }
  [[nodiscard]] Span<const std::int32_t> listed_rows() const { return *listed_; }
  [[nodiscard]] Index first_entry_from(Index row) const {
    return std::lower_bound(listed_->begin(), listed_->end(), row) - listed_->begin();
  }
  [[nodiscard]] double entry(Index index) const {
    return type_ == ColumnType::float32 ? load<float>(address(index))
                                        : load<double>(address(index));
  }
  template <class T>
  [[nodiscard]] T absent() const {
    return absent_is_missing_ ? std::numeric_limits<T>::quiet_NaN() : 0;
  }

  /// Of a row's value, or of a sparse column's entry.
  [[nodiscard]] const std::byte* address(Index row) const { return data_ + row * stride_; }

  /// Whether each row's value comes right after that of `left`, as in a row-major matrix of `T`.
  template <class T>
  [[nodiscard]] bool adjoins(const Cells& left) const {
    const ColumnType type = std::is_same_v<T, float> ? ColumnType::float32 : ColumnType::float64;
    return type_ == type && left.type_ == type && !sparse() && !left.sparse() &&
           stride_ == left.stride_ && left.data_ != nullptr && data_ == left.data_ + sizeof(T);
  }

  /// Writes `convert` of each row's stored `T`.
  template <class T, class Out, class Convert>
  void transform(Range rows, Out* out, Convert convert) const {
    if (listed_) {
      std::fill_n(out, rows.size(), convert(absent<T>()));
      for (Index k = first_entry_from(rows.begin); k < listed_->size() && (*listed_)[k] < rows.end;
           ++k) {
        out[(*listed_)[k] - rows.begin] = convert(load<T>(address(k)));
      }
      return;
    }

    const auto loop = [rows, out, convert, data = data_](auto stride) {
      for (Index i = 0; i < rows.size(); ++i) {
        out[i] = convert(load<T>(data + (rows.begin + i) * stride));
      }
    };
    // With a stride that it knows, the compiler uses vector loads.
    constexpr std::ptrdiff_t packed = sizeof(T);
    if (stride_ == packed) {
      loop(std::integral_constant<std::ptrdiff_t, packed>{});
    } else {
      loop(stride_);
    }
  }

  /// For a text column: 0 for a missing value, else 1 + its position in the dictionary.
  [[nodiscard]] std::size_t slot(std::int32_t position) const {
    if (position >= entries_) [[unlikely]] {
      refuse_position();
    }
    return static_cast<std::size_t>(std::max(position, -1) + 1);
  }
  [[nodiscard]] std::size_t slot_at(Index row) const { return slot(at<std::int32_t>(row)); }

 private:
  template <class T>
  static T load(const std::byte* address) {
    T value;
    std::memcpy(&value, address, sizeof(T));
    return value;
  }

  [[noreturn]] void refuse_position() const;

  const std::byte* data_ = nullptr;
  std::ptrdiff_t stride_ = 0;
  std::optional<Span<const std::int32_t>> listed_;
  bool absent_is_missing_ = false;
  Index rows_ = 0;
  Index entries_ = 0;
  ColumnType type_ = ColumnType::float32;
  CellError::Source source_ = CellError::Source::data;
  std::string name_;
  std::string_view role_;
};

/// Throws CellError at the first row of a text column whose value is not `good`. Reads no row if
/// the whole dictionary is good. `problem` follows the value in the message.
void check_entries(const Cells& cells, const Column& column,
                   FunctionRef<bool(std::string_view)> good, std::string_view problem);

/// `check_entries` for the encoding.
void check_utf8(const Cells& cells, const Column& column);

}  // namespace shardboost
