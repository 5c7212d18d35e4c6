#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shardboost/parameters.hpp"

/// The kinds of parameter that are lists. Each reads JSON, and also the same without quotes, with
/// any brackets or none; each writes JSON.
namespace shardboost {

template <class Item>
struct ListOf {
  using Value = std::vector<Item>;
  static constexpr auto type = ParameterInfo::Type::json;
};

struct MetricList : ListOf<std::string> {
  static std::optional<Value> parse(std::string_view text);
  static bool allows(const Value& names);
  static std::string text(const Value& names);
  static std::string words();
};

struct QuantileList : ListOf<double> {
  static std::optional<Value> parse(std::string_view text);
  static bool allows(const Value& levels);
  static std::string text(const Value& levels);
  static std::string_view words();
};

struct MonotoneList : ListOf<MonotoneConstraint> {
  static std::optional<Value> parse(std::string_view text);
  static bool allows(const Value& constraints);
  static std::string text(const Value& constraints);
  static std::string_view words();
};

struct InteractionList : ListOf<std::vector<FeatureKey>> {
  static std::optional<Value> parse(std::string_view text);
  static bool allows(const Value& groups);
  static std::string text(const Value& groups);
  static std::string_view words();
};

}  // namespace shardboost
