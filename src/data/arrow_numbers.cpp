#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "data/arrow_column.hpp"
#include "data/cells.hpp"
#include "data/long_integers.hpp"
#include "data/seconds.hpp"
#include "data/text.hpp"

namespace shardboost {
namespace {

/// Floats or doubles: NaN for a null, else `value(chunk, row)`.
template <class Real, class Value>
ImportedColumn convert_to_reals(const ArrowColumn& source, const Value& value) {
  const ColumnType type = std::is_same_v<Real, float> ? ColumnType::float32 : ColumnType::float64;
  return convert_chunks<Real>(source, type, [&](const ArrowChunk chunk, Real* out) {
    for (Index row = 0; row < chunk.rows(); ++row) out[row] = static_cast<Real>(value(chunk, row));
    chunk.for_each_null([out](Index row) { out[row] = std::numeric_limits<Real>::quiet_NaN(); });
  });
}

/// As the chunks of a column do that was only cut to match the others.
bool lie_end_to_end(const std::vector<ArrowChunk>& chunks, Index value_bytes) {
  const auto apart = [value_bytes](const ArrowChunk& chunk, const ArrowChunk& next) {
    return chunk.address(chunk.rows(), value_bytes) != next.address(0, value_bytes);
  };
  return std::ranges::adjacent_find(chunks, apart) == chunks.end();
}

template <class T>
ImportedColumn import_plain(const ArrowColumn& source, ColumnType type) {
  if (std::ranges::any_of(source.chunks, &ArrowChunk::may_have_nulls)) {
    bool rounded = false;
    ImportedColumn imported = convert_to_reals<std::conditional_t<fits_float<T>, float, double>>(
        source, [&](const ArrowChunk& chunk, Index row) {
          const T value = chunk.at<T>(row);
          if constexpr (LongInteger<T>) rounded |= is_rounded(value) && !chunk.is_null(row);
          return value;
        });
    imported.column.rounded = rounded;
    return imported;
  }
  if (!source.chunks.empty() && lie_end_to_end(source.chunks, sizeof(T))) {
    return {{.name = source.name,
             .type = type,
             .data = source.chunks[0].address(0, sizeof(T)),
             .stride = sizeof(T)}};
  }
  return convert_chunks<T>(source, type, [](const ArrowChunk& chunk, T* out) {
    std::memcpy(out, chunk.address(0, sizeof(T)), chunk.rows() * sizeof(T));
  });
}

float half_to_float(std::uint16_t half) {
  const int exponent = half >> 10 & 31;
  const int fraction = half & 1023;
  float size = std::ldexp(static_cast<float>(fraction + (exponent > 0 ? 1024 : 0)),
                          std::max(exponent, 1) - 25);
  if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
  return (half & 0x8000) != 0 ? -size : size;
}

/// The format of a date, time or duration is `t`, a letter for its kind, and one for its unit.
std::optional<ImportedColumn> import_seconds(const ArrowColumn& source) {
  const char kind = source.format()[1];
  const char unit = source.format()[2];
  const std::size_t thousands = std::string_view("smun").find(unit);
  std::optional<ImportedColumn> imported;
  if (kind == 'd' && unit == 'D') {
    imported = convert_to_reals<double>(source, [](const ArrowChunk& chunk, Index row) {
      return chunk.at<std::int32_t>(row) * std::int64_t{86'400};
    });
  } else if (kind != 'i' && thousands != std::string_view::npos) {
    const std::int64_t per_second = std::array{1, 1'000, 1'000'000, 1'000'000'000}[thousands];
    const bool narrow = kind == 't' && per_second <= 1'000;
    imported = convert_to_reals<double>(source, [=](const ArrowChunk& chunk, Index row) {
      return to_seconds(narrow ? chunk.at<std::int32_t>(row) : chunk.at<std::int64_t>(row),
                        per_second);
    });
  }
  if (imported) imported->column.dates = kind == 'd' || kind == 's';
  return imported;
}

/// A decimal's digits, as a whole number in two's complement.
class DecimalDigits {
 public:
  DecimalDigits(const char* value, int bytes) : negative_((value[bytes - 1] & 0x80) != 0) {
    limbs_.fill(negative_ ? ~0U : 0U);
    std::memcpy(limbs_.data(), value, bytes);
    bool carry = negative_;
    for (std::uint32_t& limb : limbs_) {
      if (negative_) limb = ~limb + (carry ? 1 : 0);
      carry = carry && limb == 0;
    }
  }

  [[nodiscard]] bool is_rounded_whole() const { return is_long() || is_rounded(low_word()); }

  /// The double that the same digits give in a CSV file.
  [[nodiscard]] double scaled(int scale) const {
    // A quotient of two exact doubles is correctly rounded.
    static constexpr auto powers = [] {
      std::array<double, 23> tens{1};
      for (std::size_t k = 1; k < tens.size(); ++k) tens[k] = 10 * tens[k - 1];
      return tens;
    }();
    const double size =
        !is_rounded_whole() && scale >= 0 && scale < std::ssize(powers)
            ? static_cast<double>(low_word()) / powers[scale]
            : parse_number<double>(text() + "e" + std::to_string(-Index{scale})).value_or(NAN);
    return negative_ ? -size : size;
  }

 private:
  [[nodiscard]] std::uint64_t low_word() const {
    return std::uint64_t{limbs_[1]} << 32 | limbs_[0];
  }
  [[nodiscard]] bool is_long() const {
    return std::any_of(limbs_.begin() + 2, limbs_.end(), [](auto limb) { return limb != 0; });
  }

  [[nodiscard]] std::string text() const {
    constexpr std::uint64_t billion = 1'000'000'000;
    std::string digits = "0";
    for (auto rest = limbs_; rest != decltype(rest){};) {
      std::uint64_t remainder = 0;
      for (std::size_t limb = rest.size(); limb-- > 0;) {
        remainder = remainder << 32 | rest[limb];
        rest[limb] = static_cast<std::uint32_t>(remainder / billion);
        remainder %= billion;
      }
      digits.insert(1, std::to_string(billion + remainder), 1);
    }
    return digits;
  }

  bool negative_;
  /// Of the size, lowest first.
  std::array<std::uint32_t, 8> limbs_{};
};

/// The format is `d:precision,scale` and perhaps `,bits`.
std::optional<ImportedColumn> import_decimals(const ArrowColumn& source) {
  const std::string_view rest = source.format().substr(source.format().find(',') + 1);
  const std::size_t comma = rest.find(',');
  const auto scale = parse_number<int>(rest.substr(0, comma));
  const int bits =
      comma == std::string_view::npos ? 128 : parse_number<int>(rest.substr(comma + 1)).value_or(0);
  if (!scale || (bits != 32 && bits != 64 && bits != 128 && bits != 256)) return std::nullopt;
  bool rounded = false;
  ImportedColumn imported =
      convert_to_reals<double>(source, [&](const ArrowChunk& chunk, Index row) {
        if (chunk.is_null(row)) return 0.0;
        const DecimalDigits digits(chunk.address(row, bits / 8), bits / 8);
        rounded |= *scale == 0 && digits.is_rounded_whole();
        return digits.scaled(*scale);
      });
  imported.column.rounded = rounded;
  return imported;
}

}  // namespace

std::optional<ColumnType> plain_arrow_type(std::string_view format) {
  using enum ColumnType;
  constexpr std::string_view letters = "cCsSiIlLfg";
  constexpr std::array types{int8,   uint8, int16,  uint16,  int32,
                             uint32, int64, uint64, float32, float64};
  if (format.size() != 1 || letters.find(format) == std::string_view::npos) return std::nullopt;
  return types[letters.find(format)];
}

std::optional<ImportedColumn> import_arrow_numbers(const ArrowColumn& source) {
  const std::string_view format = source.format();
  if (const auto type = plain_arrow_type(format)) {
    return with_stored_type(*type, [&]<class T>(T) { return import_plain<T>(source, *type); });
  }
  if (format == "b") {
    return convert_to_reals<float>(
        source, [](const ArrowChunk& chunk, Index row) { return chunk.bit(row); });
  }
  if (format == "e") {
    return convert_to_reals<float>(source, [](const ArrowChunk& chunk, Index row) {
      return half_to_float(chunk.at<std::uint16_t>(row));
    });
  }
  if (format == "n") {
    static constexpr float missing = NAN;
    return ImportedColumn{{.name = source.name, .data = &missing, .stride = 0}};
  }
  if (format.starts_with("d:")) return import_decimals(source);
  if (format.starts_with('t') && format.size() >= 3) return import_seconds(source);
  return std::nullopt;
}

}  // namespace shardboost
