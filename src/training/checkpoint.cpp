#include "training/checkpoint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "shardboost/runtime/bits_as.hpp"
#include "training/text_hash.hpp"

namespace shardboost {
namespace {

constexpr std::string_view checkpoint_start = R"({"shardboost_checkpoint":)";

/// Scores are kept as bits, since JSON has no infinity and no NaN.
template <class To, class From>
std::vector<std::vector<To>> cast_scores(const std::vector<std::vector<From>>& rounds) {
  std::vector<std::vector<To>> cast;
  for (const std::vector<From>& round : rounds) {
    std::ranges::transform(round, std::back_inserter(cast.emplace_back()), bits_as<To, From>);
  }
  return cast;
}

[[noreturn]] void refuse_damaged_checkpoint() { throw InputError("it is cut short or was edited"); }

}  // namespace

std::string Checkpoint::to_text() const {
  const nlohmann::ordered_json head{{"shardboost_checkpoint", format_version},
                                    {"facts", facts},
                                    {"score_bits", cast_scores<std::uint64_t>(scores)}};
  const std::string body = head.dump() + '\n' + model.to_json() + '\n';
  return body + hash_text(body) + '\n';
}

Checkpoint Checkpoint::from_text(std::string_view text) {
  if (!text.starts_with(checkpoint_start)) throw InputError("it is not a checkpoint");
  if (!text.starts_with(fmt::format("{}{},", checkpoint_start, format_version))) {
    throw InputError(
        fmt::format("its format is not version {}, which this shardboost reads", format_version));
  }
  const std::size_t hash_bytes = hash_text("").size() + 1;
  const std::string_view body = text.substr(0, text.size() - hash_bytes);
  const std::size_t head_bytes = body.find('\n');
  if (head_bytes == std::string_view::npos) refuse_damaged_checkpoint();

  Checkpoint checkpoint;
  try {
    const auto head = nlohmann::json::parse(body.substr(0, head_bytes));
    head.at("facts").get_to(checkpoint.facts);
    for (const nlohmann::json& round : head.at("score_bits")) {
      const auto is_bits = [](const nlohmann::json& score) { return score.is_number_unsigned(); };
      if (!std::all_of(round.begin(), round.end(), is_bits)) refuse_damaged_checkpoint();
    }
    checkpoint.scores =
        cast_scores<double>(head.at("score_bits").get<std::vector<std::vector<std::uint64_t>>>());
  } catch (const nlohmann::json::exception&) {
    refuse_damaged_checkpoint();
  }
  if (text.substr(body.size()) != hash_text(body) + '\n') refuse_damaged_checkpoint();
  checkpoint.model = Model::from_json(body.substr(head_bytes));
  return checkpoint;
}

}  // namespace shardboost
