#include "report/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace shardboost::report {
namespace {

using Kind = Axis::Kind;

constexpr double character_width = 6.6;
constexpr double pixels_per_y_tick = 48;
constexpr double pixels_per_x_tick = 80;

struct Tick {
  double value;
  std::string label;
};

bool is_finite(Point point) { return std::isfinite(point.x) && std::isfinite(point.y); }

std::string pixels(double value) { return fmt::format("{:.1f}", value); }

/// Gives an axis of one value, or of none, some extent.
Axis usable(Axis axis) {
  auto& [low, high] = axis.range;
  if (!std::isfinite(high - low)) axis.range = {0, 1};
  if (low <= 0 && axis.kind == Kind::log) axis.kind = Kind::plain;
  const double size = std::max(std::abs(low), std::abs(high));
  if (high - low <= size * 1e-13) {
    const double room = size == 0 ? 1 : size / 10;
    axis.range = {low - room, high + room};
  }
  return axis;
}

double fraction(const Axis& axis, double value) {
  const auto [low, high] = axis.range;
  if (axis.kind == Kind::log) return std::log(value / low) / std::log(high / low);
  return (value - low) / (high - low);
}

/// 1, 2 or 5 times a power of ten.
double round_step(double rough) {
  const double power = std::pow(10.0, std::floor(std::log10(rough)));
  const double lead = rough / power;
  return power * (lead < 1.5 ? 1 : lead < 3.2 ? 2 : lead < 7 ? 5 : 10);
}

std::vector<Tick> even_ticks(const Axis& axis, double wanted) {
  double step = round_step((axis.range.high - axis.range.low) / wanted);
  if (axis.kind == Kind::whole) step = std::max(step, 1.0);
  const auto magnitude = [](double value) {
    return static_cast<int>(std::floor(std::log10(std::abs(value)) + 1e-9));
  };
  std::vector<Tick> ticks;
  if (!std::isnormal(step)) return ticks;
  const auto last = static_cast<Index>(std::floor(axis.range.high / step + 1e-9));
  for (auto i = static_cast<Index>(std::ceil(axis.range.low / step - 1e-9)); i <= last; ++i) {
    const double value = static_cast<double>(i) * step;
    ticks.push_back(
        {value, axis.kind == Kind::share
                    ? percent(value, std::max(-2 - magnitude(step), 0))
                    : figure(value, i == 0 ? 1 : magnitude(value) - magnitude(step) + 1)});
  }
  return ticks;
}

std::vector<Tick> ticks_of(const Axis& axis, double wanted) {
  std::vector<Tick> ticks;
  ticks.reserve(axis.names.size());
  for (const std::string& name : axis.names)
    ticks.push_back({static_cast<double>(ticks.size()), name});
  if (axis.kind == Kind::named) return ticks;
  if (axis.kind == Kind::log) {
    const double decades = std::log10(axis.range.high / axis.range.low);
    const auto step = static_cast<int>(std::ceil(decades / (wanted + 2)));
    const auto leads = decades < 1.7 ? std::vector<double>{1, 2, 5} : std::vector<double>{1};
    for (auto power = static_cast<int>(std::floor(std::log10(axis.range.low)));
         std::pow(10.0, power) <= axis.range.high; power += step) {
      for (const double lead : leads) {
        const double value = lead * std::pow(10.0, power);
        if (value >= axis.range.low && value <= axis.range.high)
          ticks.push_back({value, figure(value, 1)});
      }
    }
  }
  return ticks.size() >= 2 ? ticks : even_ticks(axis, wanted);
}

std::vector<Tick> y_ticks(const Axis& axis, Point plot_size) {
  return ticks_of(axis, plot_size.y / pixels_per_y_tick);
}

Html text_at(Point place, std::string_view css_class, const Html& text) {
  return element("text", {{"x", pixels(place.x)}, {"y", pixels(place.y)}, {"class", css_class}},
                 text);
}

}  // namespace

Axis& Axis::cover(double value) {
  if (std::isfinite(value)) range = {std::min(range.low, value), std::max(range.high, value)};
  return *this;
}

Axis& Axis::pad() {
  constexpr double part = 0.05;
  const auto [low, high] = range;
  if (kind == Kind::log && low > 0) {
    const double factor = std::pow(high / low, part);
    range = {low / factor, high * factor};
  } else if (low < high) {
    range = {low - (high - low) * part, high + (high - low) * part};
  }
  return *this;
}

Chart::Chart(Axis x, Axis y, Point size)
    : x_(usable(std::move(x))), y_(usable(std::move(y))), size_(size) {
  constexpr double top = 8;
  constexpr double below = 42;
  constexpr double right = 18;
  plot_size_.y = size.y - top - below;
  std::size_t longest = 0;
  for (const Tick& tick : y_ticks(y_, plot_size_)) longest = std::max(longest, tick.label.size());
  corner_ = {(y_.title.empty() ? 10 : 30) + character_width * static_cast<double>(longest), top};
  plot_size_.x = size.x - corner_.x - right;
}

Point Chart::place(Point point) const {
  // Browsers misdraw what lies very far out.
  const auto near = [](double part) { return std::clamp(part, -100.0, 100.0); };
  return {near(fraction(x_, point.x)) * plot_size_.x,
          near(1 - fraction(y_, point.y)) * plot_size_.y};
}

std::string Chart::path(const Points& points) const {
  std::string commands;
  char pen = 'M';
  for (const Point point : points) {
    const Point at = place(point);
    if (is_finite(at)) commands += fmt::format("{}{:.1f} {:.1f}", pen, at.x, at.y);
    pen = is_finite(at) ? 'L' : 'M';
  }
  return commands;
}

void Chart::line(const Points& points, std::string_view css_class) {
  marks_ += element("path", {{"d", path(points)}, {"class", css_class}});
}

void Chart::band(Points lower, const Points& upper, std::string_view css_class) {
  lower.insert(lower.end(), upper.rbegin(), upper.rend());
  line(lower, css_class);
}

void Chart::dot(Point point, std::string_view css_class, const Html& tooltip) {
  const Point at = place(point);
  if (!is_finite(at)) return;
  marks_ += element(
      "circle", {{"cx", pixels(at.x)}, {"cy", pixels(at.y)}, {"r", "3.5"}, {"class", css_class}},
      tooltip.markup().empty() ? Html() : tagged("title", tooltip));
}

void Chart::box(Interval x, Interval y, double opacity) {
  const Points corners{{x.low, y.low}, {x.high, y.low}, {x.high, y.high}, {x.low, y.high}};
  marks_ += element(
      "path",
      {{"d", path(corners)}, {"class", "box"}, {"opacity", fmt::format("{:.2f}", opacity)}});
}

void Chart::level(double y) { line({{x_.range.low, y}, {x_.range.high, y}}, "guide"); }

void Chart::upright(double x) { line({{x, y_.range.low}, {x, y_.range.high}}, "guide"); }

void Chart::diagonal() {
  line({{x_.range.low, x_.range.low}, {x_.range.high, x_.range.high}}, "guide");
}

Html Chart::svg() const {
  const auto [width, height] = plot_size_;
  std::string grid;
  Html labels;
  for (const auto& [value, label] : y_ticks(y_, plot_size_)) {
    const double y = place({x_.range.low, value}).y;
    grid += fmt::format("M0 {:.1f}H{:.1f}", y, width);
    labels += text_at({-7, y + 4}, "end", label);
  }
  for (const auto& [value, label] : ticks_of(x_, std::max(width / pixels_per_x_tick, 3.0))) {
    const double x = place({value, y_.range.low}).x;
    grid += fmt::format("M{:.1f} 0V{:.1f}", x, height);
    labels += text_at({x, height + 17}, "", label);
  }
  labels += text_at({width / 2, height + 37}, "title", x_.title);
  labels += element("g", {{"transform", "rotate(-90)"}},
                    text_at({-height / 2, 12 - corner_.x}, "title", y_.title));

  // An inner drawing cuts its marks off at its edges.
  const Html plot = element("svg", {{"width", pixels(width)}, {"height", pixels(height)}}, marks_);
  const std::string shift = fmt::format("translate({:.1f} {:.1f})", corner_.x, corner_.y);
  return element("svg",
                 {{"viewBox", fmt::format("0 0 {} {}", size_.x, size_.y)},
                  {"class", "chart"},
                  {"role", "img"},
                  {"aria-label", (y_.title.empty() ? "score" : y_.title) + " by " + x_.title}},
                 element("g", {{"transform", shift}},
                         element("path", {{"d", grid}, {"class", "grid"}}) + labels + plot));
}

}  // namespace shardboost::report
