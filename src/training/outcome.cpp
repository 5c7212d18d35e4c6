#include "training/outcome.hpp"

#include <algorithm>

namespace shardboost {

void Outcome::complete(const Peers& peers) {
  peers.trade(
      [&](Message& out) {
        for (const Model& model : models) {
          out.put(model.intercepts.empty() ? std::string() : model.to_json());
        }
        out.put(tested.size());
        for (const TestedMargins& piece : tested) out.put(piece.fold, piece.rows, piece.margins);
      },
      [&](int /*rank*/, Message& in) {
        for (Model& model : models) {
          const auto json = in.next<std::string>();
          if (!json.empty()) model = Model::from_json(json);
        }
        for (auto left = in.next<std::size_t>(); left > 0; --left) {
          TestedMargins& piece = tested.emplace_back();
          in.take(piece.fold, piece.rows, piece.margins);
        }
      });
  std::ranges::stable_sort(tested, {}, &TestedMargins::fold);
}

}  // namespace shardboost
