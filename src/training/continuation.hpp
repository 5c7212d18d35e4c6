#pragma once

#include <vector>

#include "shardboost/model.hpp"

namespace shardboost {

struct FitStart;
class Labels;
class ShardRows;
class Stream;

/// The model that a run adds its trees to. On the rows that it was trained on, the result is the
/// model that one longer run would have given.
class Continuation {
 public:
  /// The earlier model's parameters, with those that the user has set in their place.
  static Parameters parameters_for(const Model& earlier, const Parameters& given);

  /// `found` describes the new rows. Throws InputError if they do not suit the model.
  Continuation(Model earlier, const Schema& found, const Parameters& parameters);

  /// The earlier one, with the categories of the new rows too.
  [[nodiscard]] const Schema& schema() const { return earlier_.schema; }
  [[nodiscard]] int rounds() const { return earlier_.rounds(); }

  /// Finds what the earlier trees give this process's rows of each of the problem's tables. If the
  /// model is a checkpoint of a run that went on from another, that one is `origin`.
  void score(const std::vector<const Table*>& tables, const std::vector<Labels>& labels,
             const PredictOptions& options, const Continuation* origin = nullptr);
  /// What `score` found for a row, counted in the whole table: a sum for each output.
  [[nodiscard]] Span<const double> sums_of(std::size_t table, Index row) const;
  /// Sets a fit's margins, a pitch for each output, to those that the earlier trees give.
  void start_margins(Stream& stream, const ShardRows& rows, const FitStart& start,
                     float* margins) const;
  /// Puts the earlier trees before those of `grown`, in its units.
  [[nodiscard]] Model complete(Model grown) const;

 private:
  /// Row-major, from `first_row` of their table on.
  struct Sums {
    Index first_row;
    std::vector<double> values;
  };

  [[nodiscard]] float in_units(double sum, double centre, double scale) const;

  Model earlier_;
  /// The earlier model's sums on each table.
  std::vector<Sums> sums_;
};

}  // namespace shardboost
