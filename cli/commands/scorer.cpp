#include "commands/scorer.hpp"

#include <arrow/chunked_array.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace shardboost::cli {
namespace {

/// Room for some rows. There is always one, so that each column has a place.
template <class T>
Span<T> room_in(std::vector<T>& values, Index rows, Index per_row) {
  values.resize(std::max<Index>(1, rows) * per_row);
  return {values.data(), rows * per_row};
}

}  // namespace

Scorer::Scorer(Predictor predictor, PredictOptions options, Extras extras)
    : predictor_(std::move(predictor)), options_(std::move(options)), extras_(std::move(extras)) {
  if (extras_.shap) explainer_.emplace(predictor_.model(), options_.rounds);
}

Meaning Scorer::meaning() const {
  const Model& model = predictor_.model();
  return {model.schema.classes, model.schema.numeric_classes, model.parameters.quantile_alpha,
          options_.raw};
}

void Scorer::score(const FeatureBatch& batch, ResultWriter& writer) {
  // The results can be many times the size of the rows.
  constexpr Index values_per_part = 1 << 22;
  const Index width = predictor_.values_per_row(options_) +
                      (explainer_ ? explainer_->values_per_row() : 0) +
                      (extras_.leaves ? predictor_.leaves_per_row(options_) : 0);
  const Index parts = std::max<Index>(1, divide_up(batch.table.rows * width, values_per_part));
  for (Index part = 0; part < parts; ++part) {
    const Range rows = even_part(batch.table.rows, parts, part);
    try {
      score_part(batch, rows, writer);
    } catch (const CellError& error) {
      throw InputError(at_row(batch.places, rows.begin + error.row, error.problem));
    }
  }
}

void Scorer::score_part(const FeatureBatch& batch, Range rows, ResultWriter& writer) {
  const Table table = batch.features(rows);
  options_.offset = batch.offsets_from(rows.begin);

  ResultColumns results(table.rows);
  const Index outputs = predictor_.values_per_row(options_);
  predictor_.predict_into(room_in(predictions_, table.rows, outputs), table, options_);
  results.add_predictions(predictions_.data(), outputs, meaning());
  if (explainer_) add_shap(table, results);
  if (extras_.leaves) add_leaves(table, results);
  for (std::size_t k = 0; k < batch.kept.size(); ++k) {
    results.add({extras_.kept_names[k], batch.kept[k]->Slice(rows.begin, rows.size())});
  }
  writer.write(results);
}

void Scorer::add_shap(const Table& table, ResultColumns& results) {
  const Model& model = predictor_.model();
  const Index width = explainer_->values_per_row();
  explainer_->explain_into(
      room_in(shap_, table.rows, width), table,
      {.offset = options_.offset, .resources = options_.resources, .on_step = options_.on_step});
  const double* column = shap_.data();
  for (const std::string& output : meaning().output_names(model.outputs())) {
    const std::string prefix = model.outputs() == 1 ? "shap_" : fmt::format("shap_{}_", output);
    for (const Feature& feature : model.schema.features) {
      results.add({prefix + feature.name, Strided<double>{column++, width}});
    }
    results.add({prefix + "bias", Strided<double>{column++, width}});
  }
}

void Scorer::add_leaves(const Table& table, ResultColumns& results) {
  const Index width = predictor_.leaves_per_row(options_);
  predictor_.leaves_into(room_in(leaves_, table.rows, width), table, options_);
  const Index first_tree = options_.rounds.value_or(Range{}).begin * predictor_.model().outputs();
  for (Index k = 0; k < width; ++k) {
    results.add(
        {fmt::format("leaf_{}", first_tree + k), Strided<std::int32_t>{&leaves_[k], width}});
  }
}

}  // namespace shardboost::cli
