#include "shardboost/predictor.hpp"

#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <cmath>
#include <limits>
#include <string>

#include "arrays.hpp"
#include "bindings.hpp"
#include "gil.hpp"
#include "observer.hpp"
#include "requests.hpp"
#include "shardboost/training.hpp"

namespace shardboost::python {
namespace {

namespace nb = nanobind;

PredictOptions predict_options(const Table& table, bool raw, const MaybeColumn& offset,
                               const Rounds& rounds, const Resources& resources) {
  return {.raw = raw,
          .offset = for_rows(offset, table.rows),
          .rounds = to_range(rounds),
          .resources = resources,
          .on_step = make_signal_check()};
}

void predict(const Predictor& predictor, const TableOutput<double>& out, const Table& table,
             bool raw, const MaybeColumn& offset, const Rounds& rounds,
             const Resources& resources) {
  const PredictOptions options = predict_options(table, raw, offset, rounds, resources);
  Gil().without([&] { predictor.predict_into(to_span(out), table, options); });
}

nb::object predict_together(const std::vector<Predictor>& predictors, const Table& table, bool raw,
                            const MaybeColumn& offset, const Rounds& rounds,
                            const Resources& resources) {
  const PredictOptions options = predict_options(table, raw, offset, rounds, resources);
  return to_array(Gil().without([&] { return predict_mean(predictors, table, options); }));
}

void find_leaves(const Predictor& predictor, const TableOutput<std::int32_t>& out,
                 const Table& table, const Rounds& rounds, const Resources& resources) {
  const PredictOptions options{
      .rounds = to_range(rounds), .resources = resources, .on_step = make_signal_check()};
  Gil().without([&] { predictor.leaves_into(to_span(out), table, options); });
}

/// Takes a row whose meaning is plain, and leaves any other to the reader of tables, which knows
/// all the cases and their errors. Keeps the GIL, since handing it over takes longer than a row.
class RowServer {
 public:
  explicit RowServer(const Model& model) : predictor_(model) {
    for (const Feature& feature : model.schema.features) {
      categorical_.push_back(feature.categorical);
      all_numeric_ = all_numeric_ && !feature.categorical;
      any_coded_ = any_coded_ || feature.coded;
    }
  }

  /// `row` is a list, or a float32 or float64 array. Returns whether it was taken.
  bool predict(const Output<double>& out, nb::handle row, bool raw, std::optional<double> offset,
               const Rounds& rounds) const {
    const RowOptions options{.raw = raw, .offset = offset, .rounds = to_range(rounds)};
    if (PyList_Check(row.ptr())) return predict_items(nb::borrow<nb::list>(row), out, options);
    return all_numeric_ &&
           (predict_array<float>(row, out, options) || predict_array<double>(row, out, options));
  }

 private:
  template <class T>
  bool predict_array(nb::handle row, const Output<double>& out, const RowOptions& options) const {
    nb::ndarray<const T, nb::c_contig, nb::device::cpu> array;
    if (!nb::try_cast(row, array, /*convert=*/false) || array.size() != categorical_.size()) {
      return false;
    }
    predictor_.predict(Span<const T>(array.data(), std::ssize(categorical_)), to_span(out),
                       options);
    return true;
  }

  bool predict_items(const nb::list& items, const Output<double>& out,
                     const RowOptions& options) const {
    // An item does not show whether its column has codes, or categories that look like them.
    if (any_coded_ || items.size() != categorical_.size()) return false;
    std::vector<double> row;
    row.reserve(items.size());
    for (const nb::handle item : items) {
      const auto value = categorical_[row.size()] ? category(std::ssize(row), item) : number(item);
      if (!value) return false;
      row.push_back(*value);
    }
    predictor_.predict(Span<const double>(row), to_span(out), options);
    return true;
  }

  static std::optional<double> number(nb::handle item) {
    if (PyFloat_Check(item.ptr())) return PyFloat_AS_DOUBLE(item.ptr());
    if (PyBool_Check(item.ptr())) return item.is(Py_True) ? 1 : 0;
    std::int64_t whole = 0;
    if (!nb::try_cast(item, whole, /*convert=*/false)) return {};
    return static_cast<double>(whole);
  }

  [[nodiscard]] std::optional<double> category(Index feature, nb::handle item) const {
    if (std::string_view text; nb::try_cast(item, text)) return predictor_.category(feature, text);
    // Only these are the same category whether their column has numbers of any width, or text.
    constexpr double exact_in_float = 1 << std::numeric_limits<float>::digits;
    const std::optional<double> value = number(item);
    if (!value || std::isnan(*value)) return value;
    if (PyBool_Check(item.ptr()) || !(std::abs(*value) < exact_in_float) ||
        *value != std::trunc(*value)) {
      return {};
    }
    return predictor_.category(feature, std::to_string(static_cast<int>(*value)));
  }

  RowPredictor predictor_;
  std::vector<bool> categorical_;
  bool all_numeric_ = true;
  bool any_coded_ = false;
};

}  // namespace

void bind_predictor(nb::module_& module) {
  const auto out = nb::arg().noconvert();
  const auto given = nb::arg();
  const auto optional = nb::arg().none();
  nb::class_<Predictor>(module, "Predictor")
      .def(nb::init<std::shared_ptr<const Model>>())
      .def("values_per_row", [](const Predictor& predictor,
                                bool raw) { return predictor.values_per_row({.raw = raw}); })
      .def(
          "leaves_per_row",
          [](const Predictor& predictor, const Rounds& rounds) {
            return predictor.leaves_per_row({.rounds = to_range(rounds)});
          },
          optional)
      .def("predict", predict, out, given, given, optional, optional, given)
      .def("leaves", find_leaves, out, given, optional, given);
  module.def("predict_mean", predict_together, given, given, given, optional, optional, given);
  nb::class_<RowServer>(module, "RowServer")
      .def(nb::init<const Model&>())
      .def("predict", &RowServer::predict, out, given, given, optional, optional);
}

}  // namespace shardboost::python
