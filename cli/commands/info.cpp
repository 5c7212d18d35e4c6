#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "commands/commands.hpp"
#include "model/binned_trees.hpp"
#include "output/console.hpp"
#include "output/text.hpp"
#include "shardboost/model.hpp"

namespace shardboost::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::pair<const char*, Importance> importance_names[] = {
    {"weight", Importance::weight},
    {"gain", Importance::gain},
    {"cover", Importance::cover},
    {"total_gain", Importance::total_gain},
    {"total_cover", Importance::total_cover}};

struct Size {
  explicit Size(const Model& model)
      : leaves(static_cast<Index>(count_nodes(model) + model.trees.size()) / 2) {
    for (const Tree& tree : model.trees) depth = std::max(depth, depth_of(tree));
  }

  Index leaves;
  int depth = 0;
};

bool has_names(const Feature& feature) { return feature.categorical && !feature.coded; }

const char* type_of(const Feature& feature) {
  return has_names(feature) ? "categorical" : feature.coded ? "codes" : "numeric";
}

/// Nothing for a parameter that the model does not record. XGBoost's files record few.
std::optional<std::string> known_value(const Model& model, const ParameterInfo& info) {
  return model.parameters.is_given(info.name) ? model.parameters.get(info.name) : std::nullopt;
}

Json features_json(const Model& model) {
  Json features = Json::array();
  for (const Feature& feature : model.schema.features) {
    Json& entry = features.emplace_back(Json{{"name", feature.name}, {"type", type_of(feature)}});
    if (has_names(feature)) entry["categories"] = feature.categories;
  }
  for (const auto& [name, kind] : importance_names) {
    const std::vector<double> values = model.importance(kind);
    for (std::size_t k = 0; k < values.size(); ++k) features[k]["importance"][name] = values[k];
  }
  return features;
}

std::string info_json(const Model& model) {
  Json parameters = Json::object();
  for (const ParameterInfo& info : parameter_table()) {
    const auto value = known_value(model, info);
    if (!value) continue;
    parameters[std::string(info.name)] =
        info.type == ParameterInfo::Type::choice ? Json(*value) : Json::parse(*value);
  }
  const Schema& schema = model.schema;
  const Size size(model);
  const Json info{{"objective", parameters["objective"]},
                  {"target", schema.target},
                  {"classes", schema.classes},
                  {"offset", schema.offset ? Json(*schema.offset) : Json()},
                  {"rounds", model.rounds()},
                  {"trees", model.trees.size()},
                  {"leaves", size.leaves},
                  {"depth", size.depth},
                  {"parameters", parameters},
                  {"features", features_json(model)}};
  return info.dump(2) + '\n';
}

/// The most important first.
std::string features_text(const Model& model) {
  const std::vector<Feature>& features = model.schema.features;
  const std::vector<double> gains = model.importance(Importance::total_gain);
  const std::vector<double> splits = model.importance(Importance::weight);
  const double total = std::reduce(gains.begin(), gains.end());
  std::vector<std::size_t> order(features.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t k) { return gains[k]; });

  std::string text =
      fmt::format("{:>10}  {:>8}  {:<18}  feature\n", "importance", "splits", "type");
  for (const std::size_t k : order) {
    std::string type = type_of(features[k]);
    if (has_names(features[k])) type += fmt::format(" ({})", features[k].categories.size());
    text += fmt::format("{:>9.1f}%  {:>8.0f}  {:<18}  {}\n", total > 0 ? 100 * gains[k] / total : 0,
                        splits[k], type, printable(features[k].name));
  }
  return text;
}

std::string info_text(const Model& model) {
  const Schema& schema = model.schema;
  const Size size(model);
  std::string text;
  const auto add = [&](std::string_view name, std::string_view value) {
    text += fmt::format("{:<11}{}\n", name, printable(value));
  };
  add("objective", model.parameters.get("objective").value_or(""));
  if (!schema.target.empty()) add("target", schema.target);
  if (!schema.classes.empty()) add("classes", fmt::to_string(fmt::join(schema.classes, ", ")));
  if (schema.offset) add("offset", *schema.offset);
  add("rounds", std::to_string(model.rounds()));
  add("trees", fmt::format("{}, with {} leaves and a depth of up to {}", model.trees.size(),
                           size.leaves, size.depth));
  add("features", fmt::format("{}{}", schema.features.size(), schema.named ? "" : ", by position"));

  text += "\nparameters\n";
  for (const ParameterInfo& info : parameter_table()) {
    const auto value = known_value(model, info);
    if (value) text += fmt::format("  {:<24} {}\n", info.name, printable(*value));
  }
  return text + '\n' + features_text(model);
}

class Info : public Command {
 public:
  Info() : Command("info", "Describe a model: its columns, parameters and importances") {}

  void declare(Flags& flags) override {
    flags.add_text("--model", "FILE", "A model from cv, train, Python or XGBoost", model_)
        .required = true;
    flags.add_switch("--json", "Print one JSON object, with every measure of importance", json_);
  }

  void run(const Peers& peers) override {
    if (peers.rank() != 0) return;
    const Model model = Model::load(model_);
    write_stdout(json_ ? info_json(model) : info_text(model));
  }

 private:
  std::string model_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_info_command() { return std::make_unique<Info>(); }

}  // namespace shardboost::cli
