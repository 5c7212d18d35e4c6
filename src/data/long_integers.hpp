#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "shardboost/observer.hpp"
#include "shardboost/runtime/thread_pool.hpp"
#include "shardboost/table.hpp"

namespace shardboost {

template <class T>
concept LongInteger = std::integral<T> && sizeof(T) == sizeof(std::uint64_t);

/// Whether a double cannot hold the number.
template <LongInteger T>
constexpr bool is_rounded(T number) {
  const auto bits = static_cast<std::uint64_t>(number);
  const std::uint64_t size = std::cmp_less(number, 0) ? -bits : bits;
  const std::uint64_t excess = size >> std::numeric_limits<double>::digits;
  return excess != 0 && std::countr_zero(size) < static_cast<int>(std::bit_width(excess));
}

/// Whether a numeric column has so few distinct doubles past 2^53 that each could have a bin.
/// Among more, bins are coarser than doubles.
bool has_few_long_numbers(const Column& column, Index rows);

/// Throws InputError if two of a feature's distinct whole numbers round to one double.
void refuse_merged_integers(const std::string& name, const std::vector<std::string>& numbers);

/// Names the features in which whole numbers lose digits, so that some may count as equal. Refuses
/// one of integers that has few long numbers and cannot tell them apart.
void warn_of_long_integers(const Table& features, const Observer& observer, ThreadPool& pool);

}  // namespace shardboost
