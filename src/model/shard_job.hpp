#pragma once

#include <algorithm>
#include <array>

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

}  // namespace shardboost
