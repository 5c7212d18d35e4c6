#pragma once

#include <memory>
#include <vector>

#include "shardboost/observer.hpp"
#include "shardboost/parameters.hpp"
#include "shardboost/resources.hpp"
#include "shardboost/schema.hpp"
#include "shardboost/table.hpp"

namespace shardboost {

struct DatasetOptions {
  int max_bin = Parameters{}.max_bin;
  /// Only the threads matter: a dataset serves any devices.
  Resources resources = {};
  Observer observer = {};
};

/// A table that is checked, cut and binned once, for any number of runs, also at the same time.
/// It keeps a byte a cell in host memory and borrows nothing. Copies share that memory.
class Dataset {
 public:
  struct Contents;

  explicit Dataset(const LabelledTable& data, const DatasetOptions& options = {});

  [[nodiscard]] Index rows() const;
  [[nodiscard]] const std::vector<Feature>& features() const;
  [[nodiscard]] int max_bin() const;
  [[nodiscard]] const Contents& contents() const { return *contents_; }

 private:
  std::shared_ptr<const Contents> contents_;
};

/// What a run trains on. Either kind gives the same models. Borrows its argument.
struct TrainingData {
  // NOLINTBEGIN(*-explicit-*): a parameter type, which both are to convert to.
  TrainingData(const LabelledTable& data) : table(&data) {}
  TrainingData(const Dataset& data) : dataset(&data) {}
  // NOLINTEND(*-explicit-*)

  /// One of them is null.
  const LabelledTable* table = nullptr;
  const Dataset* dataset = nullptr;
};

}  // namespace shardboost
