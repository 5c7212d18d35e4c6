#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>
#include <type_traits>

#include "data/text.hpp"
#include "model/checksum.hpp"
#include "model/model_check.hpp"
#include "model/tree_fields.hpp"
#include "shardboost/model.hpp"
#include "shardboost/xgboost.hpp"

namespace shardboost {
namespace {

using Json = nlohmann::json;

/// The format itself goes five deep.
constexpr int max_nesting = 16;

constexpr const char* ends_early = "not a whole model: the text ends early; copy or save it again";

/// Runs before the parser, which is slower, and spends far more memory than text on each level and
/// on each list or object.
void check_outline(std::string_view text) {
  // The densest models have one for every 12 bytes.
  const Index most_containers = 1000 + std::ssize(text) / 6;
  Index containers = 0;
  Index depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') {
      for (++i; i < text.size() && text[i] != '"'; ++i) i += text[i] == '\\' ? 1 : 0;
    } else if (text[i] == '[' || text[i] == '{') {
      if (++depth > max_nesting)
        throw InputError("not a shardboost model: it is nested too deeply");
      if (++containers > most_containers) {
        throw InputError("not a shardboost model: it has too many lists and objects for its size");
      }
    } else if (text[i] == ']' || text[i] == '}') {
      --depth;
    }
  }
  if (depth > 0) throw InputError(ends_early);
}

Json parse(std::string_view text) {
  check_outline(text);
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    throw InputError(
        error.byte > text.size()
            ? ends_early
            : fmt::format("not a shardboost model: no valid JSON at byte {}", error.byte));
  } catch (const Json::out_of_range&) {
    throw InputError("not a shardboost model: it has a number that is too large");
  }
}

[[noreturn]] void refuse(std::string_view name, std::string_view expected) {
  throw InputError(fmt::format("{} must hold {}", quote(name), expected));
}

template <class T>
T convert(const Json& value, std::string_view name) {
  if constexpr (std::is_same_v<T, std::string>) {
    if (!value.is_string()) refuse(name, "text");
    return value.get<std::string>();
  } else if constexpr (std::is_same_v<T, bool>) {
    if (value.is_boolean()) return value.get<bool>();
    if (!value.is_number_unsigned() || value.get<std::uint64_t>() > 1) {
      refuse(name, "true or false, or 1 or 0");
    }
    return value.get<std::uint64_t>() == 1;
  } else if constexpr (std::is_integral_v<T>) {
    if (!value.is_number_integer() ||
        std::abs(value.get<double>()) > std::numeric_limits<T>::max()) {
      refuse(name, "32-bit whole numbers");
    }
    return value.get<T>();
  } else {
    if (value.is_number()) return static_cast<T>(value.get<double>());
    if (value != "inf" && value != "-inf") refuse(name, "numbers");
    return value == "inf" ? std::numeric_limits<T>::infinity()
                          : -std::numeric_limits<T>::infinity();
  }
}

/// A JSON object whose members must all be read: one that is not may change what the model means.
class Members {
 public:
  Members(const Json& object, std::string_view name) : object_(&object) {
    if (!object.is_object()) refuse(name, "objects");
  }

  [[nodiscard]] bool has(std::string_view name) const { return object_->contains(name); }

  const Json& at(std::string_view name) {
    const auto found = object_->find(name);
    if (found == object_->end()) throw InputError(quote(name) + " is missing");
    taken_.push_back(name);
    return *found;
  }

  const Json::array_t& array(std::string_view name) {
    const Json& value = at(name);
    if (!value.is_array()) refuse(name, "a list");
    return value.get_ref<const Json::array_t&>();
  }

  template <class T>
  void read(std::string_view name, T& out) {
    out = convert<T>(at(name), name);
  }

  template <class T>
  void read(std::string_view name, std::vector<T>& out) {
    for (const Json& value : array(name)) out.push_back(convert<T>(value, name));
  }

  void refuse_unread() const {
    for (const auto& member : object_->items()) {
      if (std::ranges::count(taken_, member.key()) == 0) {
        throw InputError(quote(member.key()) + " is not part of the format");
      }
    }
  }

 private:
  const Json* object_;
  std::vector<std::string_view> taken_;
};

Schema read_schema(Members members) {
  Schema schema;
  for (const Json& object : members.array("features")) {
    Members fields(object, "features");
    Feature& feature = schema.features.emplace_back();
    fields.read("name", feature.name);
    feature.categorical = fields.has("categories");
    if (feature.categorical) fields.read("categories", feature.categories);
    if (fields.has("coded")) fields.read("coded", feature.coded);
    if (fields.has("dates")) fields.read("dates", feature.dates);
    fields.refuse_unread();
  }
  members.read("named", schema.named);
  members.read("target", schema.target);
  members.read("classes", schema.classes);
  members.read("numeric_classes", schema.numeric_classes);
  if (members.has("offset")) members.read("offset", schema.offset.emplace());
  if (members.has("absent_is_missing")) members.read("absent_is_missing", schema.absent_is_missing);
  members.refuse_unread();
  return schema;
}

Parameters read_parameters(const Json& object) {
  if (!object.is_object()) refuse("parameters", "an object");
  Parameters parameters;
  for (const auto& member : object.items()) {
    const Json& value = member.value();
    parameters.set(member.key(), value.is_string() ? value.get<std::string>() : value.dump());
  }
  return parameters;
}

Tree read_tree(Members members) {
  Tree tree;
  tree.nodes.resize(members.array("feature").size());
  const auto read_field = [&]<class T>(std::string_view name, T TreeNode::* field) {
    const auto& values = members.array(name);
    if (values.size() != tree.nodes.size()) refuse(name, "one entry for each node");
    for (std::size_t i = 0; i < values.size(); ++i) {
      tree.nodes[i].*field = convert<T>(values[i], name);
    }
  };
  for_each_node_field(read_field);
  if (members.has("categories")) {
    for_each_category_field(read_field);
    members.read("categories", tree.categories);
  }
  members.refuse_unread();
  return tree;
}

Model read_model(Members members) {
  members.at("format");
  if (members.at("version") != Model::format_version) refuse("version", "a known version");
  Model model;
  model.schema = read_schema({members.at("schema"), "schema"});
  model.parameters = read_parameters(members.at("parameters"));
  members.read("centre", model.centre);
  members.read("scale", model.scale);
  members.read("intercepts", model.intercepts);
  for (const Json& object : members.array("trees")) {
    try {
      model.trees.push_back(read_tree({object, "trees"}));
    } catch (const InputError& error) {
      throw InputError(fmt::format("tree {}: {}", model.trees.size(), error.what()));
    }
  }
  std::optional<std::string> saved_checksum;
  if (members.has("checksum")) members.read("checksum", saved_checksum.emplace());
  members.refuse_unread();
  check_model(model);
  if (saved_checksum && saved_checksum != checksum(model)) {
    throw InputError(
        R"(it has changed since it was saved; if that was meant, delete its "checksum")");
  }
  return model;
}

}  // namespace

Model Model::from_json(std::string_view text) {
  if (is_xgboost_model(text)) return from_xgboost(text);
  const Json root = parse(text);
  if (!root.contains("format") || root["format"] != model_format_name) {
    throw InputError(
        fmt::format(R"(not a shardboost model: it lacks "format": "{}")", model_format_name));
  }
  const auto version = root.find("version");
  if (version != root.end() && version->is_number_unsigned() &&
      version->get<std::uint64_t>() > format_version) {
    throw InputError(fmt::format(
        "the model has the newer format version {}, and this release reads up to {}; upgrade "
        "shardboost",
        version->dump(), format_version));
  }
  try {
    return read_model({root, "model"});
  } catch (const InputError& error) {
    throw InputError(fmt::format("the model is damaged: {}", error.what()));
  }
}

}  // namespace shardboost
