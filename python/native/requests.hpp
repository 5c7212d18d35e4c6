#pragma once

#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>

#include <optional>
#include <utility>

#include "shardboost/runtime/span.hpp"
#include "tables.hpp"

/// What calls that score a table take from Python.
namespace shardboost::python {

/// The first round and the one after the last.
using Rounds = std::optional<std::pair<Index, Index>>;

inline std::optional<Range> to_range(const Rounds& rounds) {
  if (!rounds) return {};
  return Range{rounds->first, rounds->second};
}

/// An array to write results to. Bind it with `noconvert`, or they may go to a copy.
template <class T>
using Output = nanobind::ndarray<T, nanobind::c_contig, nanobind::device::cpu>;

/// The same for a table, whose results may be on its GPU.
template <class T>
using TableOutput = nanobind::ndarray<T, nanobind::c_contig>;

template <class T, class... Place>
Span<T> to_span(const nanobind::ndarray<T, Place...>& array) {
  return {array.data(), static_cast<Index>(array.size())};
}

}  // namespace shardboost::python
