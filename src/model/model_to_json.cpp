#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>
#include <functional>
#include <nlohmann/json.hpp>

#include "model/checksum.hpp"
#include "model/model_check.hpp"
#include "model/tree_fields.hpp"
#include "shardboost/model.hpp"

// Laid out by hand: the standard fixes the digits that to_chars writes, so the bytes of a file do
// not depend on the version of a JSON library.
namespace shardboost {
namespace {

std::string json_string(std::string_view text) { return nlohmann::json(text).dump(); }

template <class Number>
std::string_view shortest(Number value, std::array<char, 32>& buffer) {
  return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), value).ptr};
}

void append(std::string& out, std::int32_t value) {
  std::array<char, 32> buffer{};
  out += shortest(value, buffer);
}

void append(std::string& out, bool value) { out += value ? '1' : '0'; }

void append(std::string& out, const std::string& text) { out += json_string(text); }

void append(std::string& out, double value) {
  std::array<char, 32> buffer{};
  if (value == 0) {
    // Readers take "-0" for an integer, and drop the sign.
    out += std::signbit(value) ? "-0.0" : "0";
  } else if (std::isinf(value)) {
    out += value > 0 ? "\"inf\"" : "\"-inf\"";
  } else {
    out += shortest(value, buffer);
  }
}

void append(std::string& out, float value) {
  // Readers parse a double and then narrow it. For a rare float, 7.038531e-26 for one, rounding
  // its shortest text twice gives the neighbour.
  if (value != 0) {
    std::array<char, 32> buffer{};
    const std::string_view text = shortest(value, buffer);
    double wide = 0;
    std::from_chars(buffer.data(), buffer.data() + text.size(), wide);
    if (static_cast<float>(wide) == value) {
      out += text;
      return;
    }
  }
  append(out, double{value});
}

template <class Values, class Field = std::identity>
void append_array(std::string& out, const Values& values, Field field = {}) {
  out += '[';
  for (const auto& value : values) {
    if (&value != values.data()) out += ',';
    append(out, std::invoke(field, value));
  }
  out += ']';
}

void append_schema(std::string& out, const Schema& schema) {
  out += "  \"schema\": {\n    \"features\": [";
  for (const Feature& feature : schema.features) {
    out += &feature == schema.features.data() ? "\n" : ",\n";
    out += "      {\"name\":" + json_string(feature.name);
    if (feature.categorical) {
      out += ",\"categories\":";
      append_array(out, feature.categories);
    }
    if (feature.coded) out += ",\"coded\":true";
    if (feature.dates) out += ",\"dates\":true";
    out += '}';
  }
  out += fmt::format("\n    ],\n    \"named\": {},\n    \"target\": {},\n    \"classes\": ",
                     schema.named, json_string(schema.target));
  append_array(out, schema.classes);
  out += fmt::format(",\n    \"numeric_classes\": {}", schema.numeric_classes);
  if (schema.offset) out += ",\n    \"offset\": " + json_string(*schema.offset);
  if (schema.absent_is_missing) out += ",\n    \"absent_is_missing\": true";
  out += "\n  },\n";
}

void append_parameters(std::string& out, const Parameters& parameters) {
  out += "  \"parameters\": ";
  char before = '{';
  for (const ParameterInfo& info : parameter_table()) {
    const auto value = parameters.get(info.name);
    if (!value || !parameters.is_given(info.name)) continue;
    out += fmt::format("{}\n    \"{}\": {}", before, info.name,
                       info.type == ParameterInfo::Type::choice ? json_string(*value) : *value);
    before = ',';
  }
  out += "\n  },\n";
}

void append_tree(std::string& out, const Tree& tree) {
  char before = '{';
  const auto append_field = [&](std::string_view name, auto field) {
    out += fmt::format("{}\"{}\":", before, name);
    append_array(out, tree.nodes, field);
    before = ',';
  };
  for_each_node_field(append_field);
  if (!tree.categories.empty()) {
    for_each_category_field(append_field);
    out += ",\"categories\":";
    append_array(out, tree.categories);
  }
  out += '}';
}

}  // namespace

std::string Model::to_json() const {
  try {
    check_model(*this);
  } catch (const InputError& error) {
    throw InputError(fmt::format("the model cannot be saved: {}", error.what()));
  }
  std::string out = fmt::format("{{\n  \"format\": \"{}\",\n  \"version\": {},\n",
                                model_format_name, format_version);
  append_schema(out, schema);
  append_parameters(out, parameters);
  out += "  \"centre\": ";
  append(out, centre);
  out += ",\n  \"scale\": ";
  append(out, scale);
  out += ",\n  \"intercepts\": ";
  append_array(out, intercepts);
  out += ",\n  \"trees\": [";
  for (const Tree& tree : trees) {
    out += &tree == trees.data() ? "\n    " : ",\n    ";
    append_tree(out, tree);
  }
  out += fmt::format("\n  ],\n  \"checksum\": \"{}\"\n}}\n", checksum(*this));
  return out;
}

}  // namespace shardboost
