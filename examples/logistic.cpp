// Logistic regression by gradient descent, on any devices of any number of processes.
// Usage: [mpirun -n N] logistic [DEVICES]

#include <cmath>
#include <cstdint>
#include <iostream>
#include <random>
#include <shardboost/runtime.hpp>
#include <vector>

using namespace shardboost;

namespace {

constexpr int features = 3;
constexpr Index rows = 100'000;

struct Example {
  float x[features];
  float label;
};

SB_HOST_DEVICE float probability(const Example& example, const float* weights) {
  float margin = 0;
  for (int feature = 0; feature < features; ++feature)
    margin += weights[feature] * example.x[feature];
  return 1 / (1 + expf(-margin));
}

/// Stands in for reading part of a file.
std::vector<Example> read_examples(Range range) {
  constexpr float true_weights[features] = {2, -1, 0.5};
  std::mt19937 random;
  random.discard(range.begin * (features + 1));
  const auto uniform = [&] { return static_cast<float>(random()) * 0x1p-32F; };
  std::vector<Example> examples(range.size());
  for (Example& example : examples) {
    for (float& x : example.x) x = 4 * uniform() - 2;
    example.label = uniform() < probability(example, true_weights) ? 1 : 0;
  }
  return examples;
}

/// Batch f sums feature f's gradient, in whole units, so that the order of the sum does not matter.
struct Gradient {
  using Total = Totals<ReduceOp::sum, 1>;
  static constexpr float unit = 0x1p-24F;
  Span<const Example> examples;
  const float* weights;

  SB_HOST_DEVICE auto operator()(Index feature) const {
    return [*this, feature](Index row, Total& total) {
      const Example& example = examples[row];
      const float slope = (probability(example, weights) - example.label) * example.x[feature];
      total.add(0, static_cast<std::int64_t>(slope / unit));
    };
  }
};

struct Descend {
  const std::uint64_t* gradient;
  float* weights;

  SB_HOST_DEVICE auto operator()(Index /*batch*/) const {
    return [*this](Index feature) {
      const auto units = static_cast<std::int64_t>(gradient[feature]);
      weights[feature] -= 3 * static_cast<float>(units) * Gradient::unit / rows;
    };
  }
};

void fit(Shard shard) {
  const std::vector<Example> own = read_examples(shard.rows(rows));
  const Buffer<Example> examples(shard.stream, own);
  Buffer<float> weights(shard.stream, features);
  Buffer<std::uint64_t> gradient(shard.stream, features);
  weights.zero();
  for (int step = 0; step < 50; ++step) {
    gradient.zero();
    reduce_each(shard.stream, {.batches = features, .count = examples.size()},
                Gradient{examples.span(), weights.data()}, gradient.data());
    shard.communicator.all_reduce(gradient.span(), ReduceOp::sum);
    for_each(shard.stream, {.count = features}, Descend{gradient.data(), weights.data()});
  }
  if (shard.communicator.rank() != 0) return;
  for (const float weight : weights.download()) std::cout << weight << '\n';  // Near 2, -1 and 0.5
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const Cluster cluster = Cluster::join();
    run_on_shards(cluster, cluster.devices(argc > 1 ? argv[1] : "cpu"),
                  [](Shard shard) { fit(shard); });
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
