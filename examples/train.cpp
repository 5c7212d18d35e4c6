// Cross-validates boosted trees and predicts with the refitted model. Usage: train [DEVICES]

#include <iomanip>
#include <iostream>
#include <random>
#include <shardboost/training.hpp>
#include <vector>

using namespace shardboost;

int main(int argc, char** argv) {
  constexpr Index rows = 5000;
  std::mt19937 random(1);
  std::uniform_real_distribution<float> uniform(-2, 2);
  std::vector<float> features;
  std::vector<float> products;
  for (Index row = 0; row < rows; ++row) {
    const float a = features.emplace_back(uniform(random));
    const float b = features.emplace_back(uniform(random));
    products.push_back(a * b);
  }

  const LabelledTable data{
      .features = Table::from_matrix(features.data(), rows, 2),
      .target = {.name = "product", .data = products.data(), .stride = sizeof(float)}};
  const Resources resources{.devices = argc > 1 ? argv[1] : "auto"};
  const CvResult result =
      cross_validate(data, {.rounds = 200, .max_depth = 6}, {.resources = resources});

  const float query[] = {1.5F, -1};
  const Predictions predictions = result.model->predict(Table::from_matrix(query, 1, 2));
  std::cout << std::fixed << std::setprecision(3) << result.metric << ' ' << result.score << '\n'
            << "1.5 times -1 is about " << predictions.values[0] << '\n';
}
