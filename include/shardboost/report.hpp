#pragma once

#include <memory>
#include <string>

#include "shardboost/tuning.hpp"

namespace shardboost {

/// What a cross-validation or a search found, for people and for programs. Its size does not grow
/// with the rows, and nothing in it depends on the devices, the time or a path.
class Report {
 public:
  struct Contents;

  /// `data` is what the result came from. The report borrows neither. With a cluster, all its
  /// processes make one.
  Report(const CvResult& result, TrainingData data, const Resources& resources = {});
  Report(const TuneResult& result, TrainingData data, const Resources& resources = {});

  /// A page with charts, which has no scripts and loads nothing.
  [[nodiscard]] std::string html() const;
  [[nodiscard]] std::string json() const;

  /// A few lines.
  [[nodiscard]] std::string summary_text() const;
  /// One line.
  [[nodiscard]] std::string summary_json() const;
  /// The scores and the learning curves, to put in another page, such as a notebook.
  [[nodiscard]] std::string summary_html() const;

 private:
  std::shared_ptr<const Contents> contents_;
};

}  // namespace shardboost
