#include "data/parameters_lists.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>

#include "data/metric_spec.hpp"
#include "data/text.hpp"

namespace shardboost {
namespace {

using Json = nlohmann::json;

constexpr std::size_t max_quantiles = 1000;

/// A number, or else text without any quotes round it.
Json read_word(std::string_view word) {
  word = trimmed(word);
  if (const auto number = parse_number<double>(word)) return *number;
  const bool quoted = word.size() > 1 && word.front() == word.back() &&
                      (word.front() == '\'' || word.front() == '"');
  return quoted ? word.substr(1, word.size() - 2) : word;
}

/// Takes items up to `closer` from the front of the text, or all of them if that is 0. A bracket
/// opens a list only at the start of an item, so `weight (kg)` is a word.
std::optional<Json> take_items(std::string_view& text, char closer, int levels) {
  constexpr std::string_view openers = "([{";
  constexpr std::string_view closers = ")]}";
  Json items = Json::array();
  while (!(text = trimmed(text)).empty() && text.front() != closer) {
    if (const std::size_t bracket = openers.find(text.front()); bracket != std::string::npos) {
      text.remove_prefix(1);
      auto inner = levels > 0 ? take_items(text, closers[bracket], levels - 1) : std::nullopt;
      if (!inner) return {};
      items.push_back(std::move(*inner));
    } else {
      const std::size_t end = std::min({text.find(','), text.find(closer), text.size()});
      if (end == 0) return {};
      items.push_back(read_word(text.substr(0, end)));
      text.remove_prefix(end);
    }
    text = trimmed(text);
    if (!text.starts_with(',')) break;
    text.remove_prefix(1);
  }
  if (closer == 0 ? !text.empty() : !text.starts_with(closer)) return {};
  text.remove_prefix(closer == 0 ? 0 : 1);
  return items;
}

/// An array or an object.
std::optional<Json> read_list(std::string_view text) {
  if (Json json = Json::parse(text, nullptr, false); json.is_structured()) return json;
  auto items = take_items(text, 0, 2);
  if (items && items->size() == 1 && items->front().is_array()) return std::move(items->front());
  return items;
}

/// Nothing unless `convert` takes every item of an array.
template <class Item, class Convert>
std::optional<std::vector<Item>> convert_items(const Json& list, Convert convert) {
  if (!list.is_array()) return {};
  std::vector<Item> items;
  for (const Json& json : list) {
    std::optional<Item> item = convert(json);
    if (!item) return {};
    items.push_back(std::move(*item));
  }
  return items;
}

std::string write(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::optional<int> as_whole(const Json& json) {
  if (!json.is_number()) return {};
  const auto value = json.get<double>();
  if (value != std::trunc(value) || std::abs(value) > std::numeric_limits<int>::max()) return {};
  return static_cast<int>(value);
}

std::optional<FeatureKey> as_feature(const Json& json) {
  if (json.is_string()) return json.get<std::string>();
  return as_whole(json);
}

Json as_json(const FeatureKey& feature) {
  return std::visit([](const auto& key) { return Json(key); }, feature);
}

bool is_valid(const FeatureKey& feature) {
  const int* const position = std::get_if<int>(&feature);
  return position != nullptr ? *position >= 0 : is_utf8(std::get<std::string>(feature));
}

std::optional<MonotoneConstraint> as_constraint(const Json& feature, const Json& direction) {
  const auto key = as_feature(feature);
  const auto sign = as_whole(direction);
  if (!key || !sign) return {};
  return MonotoneConstraint{*key, *sign};
}

}  // namespace

std::optional<MetricList::Value> MetricList::parse(std::string_view text) {
  return convert_items<std::string>(read_list(text).value_or(nullptr), [](const Json& item) {
    return item.is_string() ? std::optional(item.get<std::string>()) : std::nullopt;
  });
}

bool MetricList::allows(const Value& names) {
  return std::ranges::all_of(names, [&](const std::string& name) {
    return MetricSpec::parse(name) && std::ranges::count(names, name) == 1;
  });
}

std::string MetricList::text(const Value& names) { return write(names); }

std::string MetricList::words() { return "one or more of " + MetricSpec::all_names(); }

std::optional<QuantileList::Value> QuantileList::parse(std::string_view text) {
  return convert_items<double>(read_list(text).value_or(nullptr), [](const Json& item) {
    return item.is_number() ? std::optional(item.get<double>()) : std::nullopt;
  });
}

bool QuantileList::allows(const Value& levels) {
  return levels.size() <= max_quantiles &&
         std::ranges::all_of(levels, [](double level) { return level > 0 && level < 1; }) &&
         std::ranges::adjacent_find(levels, std::greater_equal{}) == levels.end();
}

std::string QuantileList::text(const Value& levels) {
  std::string text = "[";
  for (const double level : levels)
    text.append(text.size() > 1 ? "," : "").append(number_text(level));
  return text + "]";
}

std::string_view QuantileList::words() {
  return "one or more numbers above 0 and below 1, in ascending order";
}

std::optional<MonotoneList::Value> MonotoneList::parse(std::string_view text) {
  Json list = read_list(text).value_or(nullptr);
  if (list.is_object()) {
    Json pairs = Json::array();
    for (auto&& member : list.items()) {
      Json& pair = pairs.emplace_back(Json::array({member.key()}));
      pair.push_back(std::move(member.value()));
    }
    list = std::move(pairs);
  }
  int position = 0;
  return convert_items<MonotoneConstraint>(
      list, [&](const Json& item) -> std::optional<MonotoneConstraint> {
        if (item.is_array() && item.size() == 2) return as_constraint(item[0], item[1]);
        if (!item.is_string()) return as_constraint(position++, item);
        const std::string_view word = item.get_ref<const std::string&>();
        const std::size_t colon = word.rfind(':');
        if (colon == std::string::npos) return {};
        return as_constraint(read_word(word.substr(0, colon)), read_word(word.substr(colon + 1)));
      });
}

bool MonotoneList::allows(const Value& constraints) {
  std::set<FeatureKey> seen;
  return std::ranges::all_of(constraints, [&](const MonotoneConstraint& constraint) {
    return is_valid(constraint.feature) && constraint.direction >= -1 &&
           constraint.direction <= 1 && seen.insert(constraint.feature).second;
  });
}

/// The plainest form that keeps the order. Readers of JSON may sort an object's members.
std::string MonotoneList::text(const Value& constraints) {
  Json signs = Json::array();
  Json by_name = Json::object();
  Json pairs = Json::array();
  for (const auto& [feature, direction] : constraints) {
    const int* position = std::get_if<int>(&feature);
    if (position != nullptr && *position == std::ssize(pairs)) signs.push_back(direction);
    const auto* const name = std::get_if<std::string>(&feature);
    if (name != nullptr && (by_name.empty() || std::prev(by_name.end()).key() < *name)) {
      by_name[*name] = direction;
    }
    pairs.push_back(Json::array({as_json(feature), direction}));
  }
  if (signs.size() == pairs.size()) return write(signs);
  return write(by_name.size() == pairs.size() ? by_name : pairs);
}

std::string_view MonotoneList::words() {
  return R"(1, 0 or -1 for each feature in turn, as in (1,0,-1), or once for each of some, as in )"
         R"(age:1,price:-1 or {"age":1,"price":-1})";
}

std::optional<InteractionList::Value> InteractionList::parse(std::string_view text) {
  const Json list = read_list(text).value_or(nullptr);
  const auto as_group = [](const Json& group) {
    return convert_items<FeatureKey>(group, as_feature);
  };
  if (auto lone = as_group(list); lone && !lone->empty()) return Value{std::move(*lone)};
  return convert_items<std::vector<FeatureKey>>(list, as_group);
}

bool InteractionList::allows(const Value& groups) {
  return std::ranges::all_of(groups, [](const std::vector<FeatureKey>& group) {
    return !group.empty() && std::ranges::all_of(group, is_valid);
  });
}

std::string InteractionList::text(const Value& groups) {
  Json lists = Json::array();
  for (const auto& group : groups) {
    Json& list = lists.emplace_back(Json::array());
    for (const FeatureKey& feature : group) list.push_back(as_json(feature));
  }
  return write(lists);
}

std::string_view InteractionList::words() {
  return R"(lists of features' names or positions, as in [age,income],[3,4] or )"
         R"([["age","income"],[3,4]])";
}

}  // namespace shardboost
