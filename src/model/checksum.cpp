#include "model/checksum.hpp"

#include <fmt/core.h>

#include "data/random.hpp"
#include "shardboost/runtime/bits_as.hpp"

namespace shardboost {
namespace {

struct RunningHash {
  /// Adding zero makes the two zeros one, as some JSON tools do.
  template <class... Numbers>
  void add(Numbers... numbers) {
    ((value = random::derive(value, bits_as<std::uint64_t>(static_cast<double>(numbers) + 0.0))),
     ...);
  }

  void add_text(std::string_view text) {
    add(text.size());
    for (const char byte : text) add(static_cast<unsigned char>(byte));
  }

  void add_texts(const std::vector<std::string>& texts) {
    add(texts.size());
    for (const std::string& text : texts) add_text(text);
  }

  std::uint64_t value = 0;
};

}  // namespace

std::string checksum(const Model& model) {
  RunningHash hash;
  for (const Feature& feature : model.schema.features) {
    hash.add_text(feature.name);
    hash.add(feature.categorical, feature.coded, feature.dates);
    hash.add_texts(feature.categories);
  }
  hash.add_texts(model.schema.classes);
  hash.add(model.schema.named, model.schema.offset.has_value(), model.schema.absent_is_missing);
  hash.add_text(name(model.parameters.objective.value()));
  hash.add(model.centre, model.scale);
  for (const float intercept : model.intercepts) hash.add(intercept);
  for (const Tree& tree : model.trees) {
    for (const TreeNode& node : tree.nodes) {
      hash.add(node.feature, node.left, node.threshold, node.missing_left, node.value, node.cover);
      if (!tree.categories.empty()) hash.add(node.category_count);
    }
    for (const std::int32_t category : tree.categories) hash.add(category);
  }
  return fmt::format("{:016x}", hash.value);
}

}  // namespace shardboost
