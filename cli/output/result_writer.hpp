#pragma once

#include <memory>

#include "output/console.hpp"
#include "output/outputs.hpp"
#include "output/result_columns.hpp"
#include "shardboost/runtime/thread_pool.hpp"

namespace shardboost::cli {

/// Writes a table batch by batch. There must be at least one, and all with the same columns.
class ResultWriter {
 public:
  ResultWriter() = default;
  virtual ~ResultWriter() = default;
  ResultWriter(const ResultWriter&) = delete;
  ResultWriter& operator=(const ResultWriter&) = delete;

  virtual void write(const ResultColumns& results) = 0;
  /// Adds a block that a continuing writer of the same format gave its sink.
  virtual void append(std::string_view block) = 0;
  virtual void finish() = 0;
};

struct CsvStyle {
  /// Spells out control characters, which a terminal would obey.
  bool printable = false;
  /// Hears of kept cells that had to be changed.
  Console* console = nullptr;
  /// Its rows are to follow another writer's, so it writes no header.
  bool continues = false;
};

/// Each borrows its arguments. Numbers read back to the same double.
std::unique_ptr<ResultWriter> make_csv_writer(Sink sink, ThreadPool& pool, CsvStyle style = {});
std::unique_ptr<ResultWriter> make_parquet_writer(Sink sink, bool continues = false);

/// Says so if a spreadsheet would run a class label, which CSV therefore marks as text.
void warn_of_formulas(const std::vector<std::string>& classes, Console& console);

}  // namespace shardboost::cli
