#include "output/predictions_csv.hpp"

#include <algorithm>

namespace shardboost::cli {

void write_csv(const PredictionsCsv& csv, int threads, Sink sink) {
  constexpr Index batch_rows = 1 << 20;
  const Index outputs = csv.predictions.outputs;
  const Index rows = std::ssize(csv.predictions.values) / outputs;
  const Index repeats = std::ssize(csv.fold_ids) / rows;
  ThreadPool pool(threads);
  const auto writer = make_csv_writer(sink, pool);
  for (Index first = 0; first < rows; first += batch_rows) {
    ResultColumns results(std::min(batch_rows, rows - first));
    results.add_predictions(&csv.predictions.values[first * outputs], outputs,
                            {.classes = csv.classes, .quantiles = csv.quantiles});
    for (Index repeat = 0; repeat < repeats; ++repeat) {
      results.add({repeats == 1 ? "fold" : "fold_" + std::to_string(repeat + 1),
                   Strided<std::int32_t>{&csv.fold_ids[repeat * rows + first], 1}});
    }
    writer->write(results);
  }
  writer->finish();
}

}  // namespace shardboost::cli
