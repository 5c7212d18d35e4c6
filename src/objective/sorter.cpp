#include "objective/sorter.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

namespace shardboost {
namespace {

/// A count for each digit still fits the first-level cache.
constexpr Index max_digit_bits = 11;
constexpr Index least_share = 16'384;

}  // namespace

Sorter::Sorter(Stream& stream, Index count, bool with_values)
    : stream_(&stream),
      keys_(stream, count),
      spare_keys_(stream, count),
      values_(stream, with_values ? count : 0),
      spare_values_(stream, values_.size()),
      workspace_(stream) {}

void Sorter::sort(Range bits) {
  if (keys_.size() == 0 || bits.size() == 0) return;
  if (stream_->native_handle() != nullptr) return sort_on_gpu(bits);
  stream_->synchronize();
  const Index passes = divide_up(bits.size(), max_digit_bits);
  for (Index pass = 0; pass < passes; ++pass) {
    const Range digit = even_part(bits.size(), passes, pass);
    sort_on_host({bits.begin + digit.begin, bits.begin + digit.end});
  }
}

void Sorter::swap_with_spares() {
  std::swap(keys_, spare_keys_);
  std::swap(values_, spare_values_);
}

void Sorter::sort_on_host(Range digit) {
  using Places = std::array<Index, std::size_t{1} << max_digit_bits>;
  ThreadPool& pool = stream_->pool();
  const Index count = keys_.size();
  const Index shares = std::clamp<Index>(count / least_share, 1, pool.size());
  const std::uint64_t mask = (std::uint64_t{1} << digit.size()) - 1;
  std::vector<Places> places(shares);

  pool.run(shares, [&](Index share, int /*worker*/) {
    const Range own = even_part(count, shares, share);
    const auto tally = [own, mask, shift = digit.begin](const std::uint64_t* keys, Places& counts) {
      for (Index i = own.begin; i < own.end; ++i) ++counts[keys[i] >> shift & mask];
    };
    tally(keys_.data(), places[share]);
  });
  Index next = 0;
  for (std::uint64_t value = 0; value <= mask; ++value) {
    for (Places& own : places) next += std::exchange(own[value], next);
  }
  pool.run(shares, [&](Index share, int /*worker*/) {
    const Range own = even_part(count, shares, share);
    // Local copies, which the compiler knows that the stores cannot change.
    Places free_places = places[share];
    const std::uint64_t own_mask = mask;
    const Index shift = digit.begin;
    const std::uint64_t* const keys = keys_.data();
    const std::uint32_t* const values = values_.data();
    std::uint64_t* const sorted_keys = spare_keys_.data();
    std::uint32_t* const sorted_values = spare_values_.data();
    for (Index i = own.begin; i < own.end; ++i) {
      const Index place = free_places[keys[i] >> shift & own_mask]++;
      sorted_keys[place] = keys[i];
      if (values != nullptr) sorted_values[place] = values[i];
    }
  });
  swap_with_spares();
}

}  // namespace shardboost
