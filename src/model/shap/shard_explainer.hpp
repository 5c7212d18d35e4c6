#pragma once

#include "data/choose_devices.hpp"
#include "model/row_binner.hpp"
#include "model/shap/prepared_forest.hpp"
#include "shardboost/runtime/buffer.hpp"
#include "shardboost/runtime/function_ref.hpp"

namespace shardboost::shap {

/// The doubles that one row gets.
Index values_per_row(const PreparedForest& forest, bool interactions);

Durations estimate(const PreparedForest& forest, bool interactions, Index rows, int threads);

/// A forest on one device. Works in blocks of rows, so that it needs little memory for any table.
class ShardExplainer {
 public:
  /// With `pairs`, it gives interactions. Borrows all its arguments.
  ShardExplainer(Stream& stream, const PreparedForest& forest, const PairSlots* pairs);

  /// Writes the values of `rows` from `out` on, and calls `on_step` many times a second. `out` is
  /// in the device's memory if `on_device`, and else in the host's.
  void explain(const RowBinner& binner, Range rows, double* out, bool on_device,
               FunctionRef<void()> on_step);

 private:
  /// A host vector where the device can read it.
  template <class T>
  class Resident {
   public:
    Resident(Stream& stream, Span<const T> host)
        : copy_(stream, stream.shares_host_memory() ? Span<const T>() : host),
          data_(stream.shares_host_memory() ? host.data() : copy_.data()) {}

    [[nodiscard]] const T* data() const { return data_; }

   private:
    Buffer<T> copy_;
    const T* data_;
  };

  [[nodiscard]] bool on_gpu() const { return stream_.native_handle() != nullptr; }
  [[nodiscard]] Forest forest() const;
  /// How many rows times rounds the device gets through in a small part of a second.
  [[nodiscard]] Index work_between_steps() const;
  [[nodiscard]] Index rows_per_block() const;
  [[nodiscard]] Sums sums_for(Index rows) const;
  void add_rounds(Job job, FunctionRef<void()> on_step);

  Stream& stream_;
  const PreparedForest& prepared_;
  bool interactions_;
  Index slots_;
  Resident<TreePlan> trees_;
  Resident<Split> splits_;
  Resident<Coefficient> coefficients_;
  Resident<std::uint32_t> sets_;
  Resident<std::int32_t> feature_slots_;
  Resident<std::int32_t> pair_slots_;
  Resident<double> biases_;
};

}  // namespace shardboost::shap
