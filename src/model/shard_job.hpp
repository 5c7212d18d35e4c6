#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "model/request.hpp"
#include "model/response.hpp"
#include "shardboost/runtime/stream.hpp"

namespace shardboost {

/// Turns sums into a table's predictions, on any number of threads at once.
struct PredictionWriter {
  /// The sums of output k start at `sums + k * pitch`.
  void write(Range rows, const float* sums, Index pitch) const {
    std::array<double, 256> room;
    for (Index done = 0; done < rows.size(); done += std::ssize(room)) {
      const Range part{rows.begin + done, std::min(rows.end, rows.begin + done + std::ssize(room))};
      response.write(sums + done, pitch, part.size(), offsets.read(part, room.data()),
                     out + part.begin * response.outputs());
    }
  }

  Response response;
  OffsetReader offsets;
  double* out;
};

/// One shard's part of a prediction.
struct ShardJob {
  Stream& stream;
  const Model& model;
  Range rows;
  Range trees;
  /// To be called often, on the shard's own thread. Throws to end the job.
  FunctionRef<void()> step;
};

/// The most rows in a block that a device gets through soon enough for Ctrl-C to be seen.
inline Index rows_between_steps(const ShardJob& job) {
  const Index most_leaves = Index{1} << (job.stream.device().is_gpu() ? 32 : 24);
  return most_leaves / std::max<Index>(1, job.trees.size());
}

/// Touches the huge pages that start among the results of some rows. Threads that first touch the
/// same one while writing results would all queue for it.
template <class T>
void touch_huge_pages(T* out, Range rows, Index per_row) {
  constexpr Index page = (Index{2} << 20) / sizeof(T);
  const auto start = static_cast<Index>(reinterpret_cast<std::uintptr_t>(out) / sizeof(T));
  for (Index place = round_up(start + rows.begin * per_row, page) - start;
       place < rows.end * per_row; place += page) {
    out[place] = 0;
  }
}

}  // namespace shardboost
