#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "data/category_index.hpp"
#include "model/cpu/row_walk.hpp"
#include "model/request.hpp"
#include "model/response.hpp"
#include "shardboost/predictor.hpp"

namespace shardboost {

class RowPredictor::Compiled {
 public:
  explicit Compiled(const Model& model) : model_(model), walk_(model) {
    // Only their number matters from here on.
    for (Tree& tree : model_.trees) tree = {};
    for (const Feature& feature : model_.schema.features) indexes_.emplace_back(feature.categories);
  }

  [[nodiscard]] Response response(const RowOptions& options) const { return {model_, options.raw}; }

  [[nodiscard]] double category(Index feature, std::string_view value) const {
    if (feature < 0 || feature >= std::ssize(indexes_) ||
        !model_.schema.features[feature].categorical) {
      throw InputError(fmt::format("feature {} of the model is not categorical", feature));
    }
    const int code = indexes_[feature].find(value);
    return code == 0 ? std::numeric_limits<double>::quiet_NaN() : code - 1;
  }

  template <class Value>
  void predict(Span<const Value> row, Span<double> out, const RowOptions& options) const {
    check(row.size(), out.size(), options);
    std::array<float, 4096> few;
    std::vector<float> many(model_.outputs() > std::ssize(few) ? model_.outputs() : 0);
    float* sums = many.empty() ? few.data() : many.data();
    std::ranges::copy(model_.intercepts, sums);
    walk_.add<Value>(row.data(), trees_of(model_, options.rounds), sums, 1);
    response(options).write(sums, 1, 1, options.offset ? &*options.offset : nullptr, out.data());
  }

 private:
  void check(Index row_size, Index out_size, const RowOptions& options) const {
    if (row_size != std::ssize(model_.schema.features)) {
      throw InputError(fmt::format("the row has {} values and the model has {} features", row_size,
                                   model_.schema.features.size()));
    }
    check_room(out_size, 1, response(options).outputs());
    check_offset_given(model_, options.offset.has_value());
    if (!std::isfinite(options.offset.value_or(0))) {
      throw InputError("the offset is missing or infinite; give a finite number");
    }
  }

  Model model_;
  cpu::RowWalk<double> walk_;
  std::vector<CategoryIndex> indexes_;
};

RowPredictor::RowPredictor(const Model& model) : compiled_(std::make_shared<Compiled>(model)) {}

int RowPredictor::values_per_row(const RowOptions& options) const {
  return compiled_->response(options).outputs();
}

double RowPredictor::category(Index feature, std::string_view value) const {
  return compiled_->category(feature, value);
}

void RowPredictor::predict(Span<const double> row, Span<double> out,
                           const RowOptions& options) const {
  compiled_->predict(row, out, options);
}

void RowPredictor::predict(Span<const float> row, Span<double> out,
                           const RowOptions& options) const {
  compiled_->predict(row, out, options);
}

}  // namespace shardboost
