#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "data/cells.hpp"

namespace shardboost {

/// Any column as codes in a list of categories or classes, matched by value: 0 if missing or
/// unknown, else 1 + the position in the list.
class CategoryReader {
 public:
  CategoryReader() = default;
  /// Throws CellError for text that is not UTF-8, and for a number that is too coarse to say which
  /// long id it was.
  CategoryReader(Cells cells, const Column& column, const std::vector<std::string>& categories);

  void read(Range rows, std::uint16_t* out) const;

 private:
  template <class T>
  void index_numbers(const std::vector<std::string>& categories);
  template <class T>
  void index_long_integers(const std::vector<std::string>& categories);
  template <class T>
  void read_numbers(Range rows, std::uint16_t* out) const;
  [[nodiscard]] std::uint16_t search(double number) const;

  Cells cells_;
  /// By slot for a text column; else by value, for a run of small whole numbers.
  std::vector<std::uint16_t> direct_codes_;
  /// Ascending.
  std::vector<double> numbers_;
  std::vector<std::uint16_t> number_codes_;
  /// By their bits: whole numbers that a double may not hold.
  std::unordered_map<std::uint64_t, std::uint16_t> long_codes_;
};

}  // namespace shardboost
