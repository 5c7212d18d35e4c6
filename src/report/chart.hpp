#pragma once

#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "report/markup.hpp"
#include "report/point.hpp"

namespace shardboost::report {

struct Axis {
  enum class Kind : std::uint8_t { plain, whole, share, log, named };

  /// Widens the range to hold the value, if that is finite.
  Axis& cover(double value);
  /// Leaves a little room at both ends.
  Axis& pad();

  std::string title;
  Interval range = {std::numeric_limits<double>::infinity(),
                    -std::numeric_limits<double>::infinity()};
  Kind kind = Kind::plain;
  /// Of the values 0, 1, ... on a `named` axis.
  std::vector<std::string> names = {};
};

/// An SVG drawing in the units of its axes. What lies outside them is cut off, and what is not
/// finite is left out. Marks take their looks from the class that they are given.
class Chart {
 public:
  static constexpr Point normal_size{520, 320};

  Chart(Axis x, Axis y, Point size = normal_size);

  void line(const Points& points, std::string_view css_class);
  /// The area between two lines.
  void band(Points lower, const Points& upper, std::string_view css_class);
  void dot(Point point, std::string_view css_class, const Html& tooltip = {});
  void box(Interval x, Interval y, double opacity = 1);
  // Dashed lines, for reference.
  void level(double y);
  void upright(double x);
  void diagonal();

  [[nodiscard]] Html svg() const;

 private:
  /// In pixels from the top left corner of the plot.
  [[nodiscard]] Point place(Point point) const;
  [[nodiscard]] std::string path(const Points& points) const;

  Axis x_;
  Axis y_;
  Point size_;
  Point corner_{};
  Point plot_size_{};
  Html marks_;
};

}  // namespace shardboost::report
