#include "targets.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "input/libsvm_text.hpp"
#include "runtime/device_list.hpp"
#include "shardboost/predictor.hpp"
#include "shardboost/xgboost.hpp"
#include "training/checkpoint.hpp"

namespace shardboost::test {
namespace {

void ensure(bool holds, const char* claim) {
  if (!holds) throw std::logic_error(claim);
}

/// What loads must save, load again as it was, and end its walks.
void use_model(const Model& model) try {
  ensure(Model::from_json(model.to_json()) == model, "a saved model loads as it was");
  const RowPredictor predictor(model);
  const RowOptions options{.offset = 0.5};
  std::vector<double> out(predictor.values_per_row(options));
  for (const double value : {0.0, 1.0, -1e30, std::nan("")}) {
    const std::vector<double> row(model.schema.features.size(), value);
    predictor.predict(Span<const double>(row), out, options);
  }
} catch (const InputError& error) {
  throw std::logic_error(std::string("a model that loaded is refused later: ") + error.what());
}

void fuzz_model(std::string_view bytes) { use_model(Model::from_json(bytes)); }

void fuzz_xgboost(std::string_view bytes) { use_model(from_xgboost(bytes)); }

void fuzz_checkpoint(std::string_view bytes) {
  const std::string text = Checkpoint::from_text(bytes).to_text();
  ensure(Checkpoint::from_text(text).to_text() == text, "a saved checkpoint loads as it was");
}

void fuzz_libsvm(std::string_view bytes) {
  const bool recognised = cli::is_libsvm(bytes);
  const cli::LibsvmBlock block = cli::read_libsvm_block(bytes);
  if (block.bad_line) throw InputError(block.bad_line->problem);
  const auto& [starts, indices, values] = block.entries;
  const std::size_t rows = block.labels.size();
  ensure(rows > 0 || !recognised, "text that is taken for LibSVM has a row");
  ensure(
      starts.size() == rows + 1 && block.queries.size() == rows && block.row_lines.size() == rows,
      "each row has all its parts");
  ensure(std::ranges::is_sorted(starts) && starts.back() == std::ssize(indices) &&
             indices.size() == values.size(),
         "the rows divide the entries");
  ensure(std::ranges::all_of(indices, [](std::int32_t index) { return index >= 0; }),
         "no index is negative");
}

class PlatformOfNames final : public GpuPlatform {
 public:
  [[nodiscard]] GpuInventory inventory() const override {
    GpuInventory inventory;
    for (const int id : {0, 1}) inventory.gpus.emplace_back().device = Device::cuda(id);
    return inventory;
  }
  [[nodiscard]] std::unique_ptr<Stream> open(const GpuInfo& /*gpu*/,
                                             int /*threads*/) const override {
    throw std::logic_error("reading a list opens no GPU");
  }
};

void fuzz_devices(std::string_view bytes) {
  const PlatformOfNames platform;
  const std::vector<Device> devices = parse_devices(bytes, platform);
  std::string names;
  for (const Device device : devices) names += (names.empty() ? "" : ",") + device.name();
  ensure(!devices.empty() && parse_devices(names, platform) == devices,
         "the devices' names give the same list");
}

}  // namespace

std::span<const FuzzTarget> fuzz_targets() {
  static constexpr auto targets = std::to_array<FuzzTarget>({{"model", fuzz_model},
                                                             {"xgboost-json", fuzz_xgboost},
                                                             {"xgboost-ubjson", fuzz_xgboost},
                                                             {"checkpoint", fuzz_checkpoint},
                                                             {"libsvm", fuzz_libsvm},
                                                             {"devices", fuzz_devices}});
  return targets;
}

}  // namespace shardboost::test
