#include "training/search/space.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "data/text.hpp"
#include "objective/exact_math.hpp"
#include "shardboost/suggest.hpp"
#include "tree/tree_shape.hpp"

namespace shardboost {
namespace {

/// Those that each tree of a launch has for itself.
constexpr std::array<std::string_view, 15> searchable{
    "grow_policy",      "learning_rate",     "rounds",          "max_depth",
    "max_leaves",       "reg_lambda",        "reg_alpha",       "gamma",
    "min_child_weight", "min_child_samples", "max_delta_step",  "subsample",
    "colsample_bytree", "colsample_bylevel", "colsample_bynode"};

std::vector<Dimension> default_dimensions(const Parameters& given, Index features) {
  std::vector<Dimension> all{{"learning_rate", 0.02, 0.2, true},
                             {"max_depth", 3, 10},
                             {"min_child_weight", 0.1, 100, true},
                             {"reg_lambda", 0.1, 100, true},
                             {"subsample", 0.5, 1},
                             {"colsample_bytree", 0.3, 1},
                             {"colsample_bynode", 0.3, 1}};
  // With more, the histograms of a symmetric tree of depth 10 would take over 2 GB.
  constexpr Index most_symmetric_features = 1000;
  if (features <= most_symmetric_features) {
    all.push_back({.parameter = "grow_policy", .choices = {"depthwise", "symmetric"}});
  }
  std::erase_if(all, [&](const Dimension& one) { return given.is_given(one.parameter); });
  return all;
}

const ParameterInfo& searchable_parameter(std::string_view name) {
  for (const ParameterInfo& info : parameter_table()) {
    if (info.name != name && std::ranges::find(info.aliases, name) == info.aliases.end()) continue;
    if (std::ranges::find(searchable, info.name) != searchable.end()) return info;
    throw InputError(fmt::format("{} cannot vary within a search; those that can are {}", name,
                                 fmt::join(searchable, ", ")));
  }
  throw InputError(fmt::format("unknown parameter {} in the search space{}", quote(name),
                               did_you_mean(name, {searchable.begin(), searchable.end()})));
}

/// A range, in the scale in which trials are spread evenly. Whole numbers get equal shares of it.
class Scale {
 public:
  explicit Scale(const Dimension& dimension)
      : dimension_(dimension),
        whole_(searchable_parameter(dimension.parameter).type == ParameterInfo::Type::integer),
        from_(forward(dimension.low - (whole_ ? 0.5 : 0))),
        to_(forward(dimension.high + (whole_ ? 0.5 : 0))) {}

  /// Three digits are all that a search can tell apart, and all that people want to copy.
  [[nodiscard]] std::string value_at(double position) const {
    const double scaled = from_ + position * (to_ - from_);
    const double value = dimension_.log ? exact::exp(scaled) : scaled;
    const double rounded = whole_
                               ? std::round(value)
                               : parse_number<double>(fmt::format("{:.3g}", value)).value_or(value);
    return fmt::format("{}", std::clamp(rounded, dimension_.low, dimension_.high));
  }

  [[nodiscard]] double position_of(double value) const {
    if (from_ == to_) return 0.5;
    return (forward(std::clamp(value, dimension_.low, dimension_.high)) - from_) / (to_ - from_);
  }

 private:
  [[nodiscard]] double forward(double value) const {
    return dimension_.log ? exact::log(static_cast<float>(value)) : value;
  }

  const Dimension& dimension_;
  bool whole_;
  double from_;
  double to_;
};

/// Also gives it the parameter's main name, and its choices the form that `Parameters::get` does.
void check(Dimension& dimension) {
  dimension.parameter = searchable_parameter(dimension.parameter).name;
  const auto checked = [&](const std::string& value) {
    Parameters parameters;
    parameters.set(dimension.parameter, value);
    return parameters.get(dimension.parameter).value_or(value);
  };
  for (std::string& choice : dimension.choices) choice = checked(choice);
  if (!dimension.choices.empty()) return;
  for (const double end : {dimension.low, dimension.high}) checked(fmt::format("{}", end));
  if (dimension.low > dimension.high) {
    throw InputError(fmt::format("the range {} of {} runs backwards; give its lower end first",
                                 dimension.text(), dimension.parameter));
  }
  if (dimension.log && (dimension.low < 1e-30 || dimension.high > 1e30)) {
    throw InputError(
        fmt::format("the range {} of {} is logarithmic, so it must lie between 1e-30 and 1e30",
                    dimension.text(), dimension.parameter));
  }
}

}  // namespace

Dimension Dimension::parse(std::string_view parameter, std::string_view text) {
  Dimension dimension{.parameter = std::string(parameter)};
  const std::size_t dots = text.find("..");
  if (dots == std::string_view::npos) {
    for (const auto choice : std::views::split(text, ',')) {
      dimension.choices.emplace_back(trimmed({choice.begin(), choice.end()}));
    }
    if (!dimension.choices.empty()) return dimension;
  } else {
    constexpr std::string_view log_mark = ":log";
    std::string_view upper = text.substr(dots + 2);
    dimension.log = upper.ends_with(log_mark);
    if (dimension.log) upper.remove_suffix(log_mark.size());
    const std::optional<double> low = parse_number<double>(trimmed(text.substr(0, dots)));
    const std::optional<double> high = parse_number<double>(trimmed(upper));
    dimension.low = low.value_or(0);
    dimension.high = high.value_or(0);
    if (low && high) return dimension;
  }
  throw InputError(fmt::format(
      "the values {} to try for {} are neither a range, such as 0.5..1 or 0.01..10:log, nor a "
      "list, such as 4,6,8",
      quote(text), quote(parameter)));
}

std::string Dimension::text() const {
  if (!choices.empty()) return fmt::format("{}", fmt::join(choices, ","));
  return fmt::format("{}..{}{}", low, high, log ? ":log" : "");
}

Space::Space(const Parameters& given, Parameters start, std::vector<Dimension> dimensions,
             Index features)
    : start_(std::move(start)), dimensions_(std::move(dimensions)) {
  if (dimensions_.empty()) dimensions_ = default_dimensions(given, features);
  // Not every limit can be put on a symmetric tree, and few who search one have those in mind.
  const auto limits_trees = [](const Dimension& one) {
    return one.parameter == "max_depth" || one.parameter == "max_leaves" ||
           one.parameter == "min_child_samples";
  };
  if (!given.grow_policy.given() && std::ranges::any_of(dimensions_, limits_trees)) {
    start_.grow_policy = GrowPolicy::depthwise;
  }
  if (dimensions_.empty()) {
    throw InputError("all parameters of the default search space are set; give a space to search");
  }
  for (auto next = dimensions_.begin(); next != dimensions_.end(); ++next) {
    check(*next);
    if (std::ranges::find(dimensions_, next->parameter, &Dimension::parameter) != next) {
      throw InputError(fmt::format("the search space has {} twice", next->parameter));
    }
  }
}

std::optional<Parameters> Space::at(const Point& point) const {
  Parameters parameters = start_;
  for (std::size_t k = 0; k < point.size(); ++k) {
    const Dimension& dimension = dimensions_[k];
    const std::size_t choices = dimension.choices.size();
    const auto choice = static_cast<std::size_t>(point[k] * static_cast<double>(choices));
    parameters.set(dimension.parameter, choices == 0
                                            ? Scale(dimension).value_at(point[k])
                                            : dimension.choices[std::min(choice, choices - 1)]);
  }
  try {
    TreeShape::of(parameters, 1);
  } catch (const InputError&) {
    return {};
  }
  return parameters;
}

Point Space::point_of(const Parameters& parameters) const {
  Point point;
  for (const Dimension& dimension : dimensions_) {
    const auto number = [](const std::string& text) {
      return parse_number<double>(text).value_or(0);
    };
    const std::string text = parameters.get(dimension.parameter).value_or("");
    const double value = number(text);
    const std::vector<std::string>& choices = dimension.choices;
    if (choices.empty()) {
      point.push_back(Scale(dimension).position_of(value));
      continue;
    }
    const auto nearest = std::ranges::min_element(choices, {}, [&](const std::string& choice) {
      return choice == text ? -1 : std::abs(number(choice) - value);
    });
    point.push_back((static_cast<double>(nearest - choices.begin()) + 0.5) /
                    static_cast<double>(choices.size()));
  }
  return point;
}

}  // namespace shardboost
