#include <fmt/format.h>

#include <array>
#include <optional>

#include "runtime/cuda/nccl_library.hpp"
#include "runtime/environment.hpp"
#include "shardboost/runtime/cluster.hpp"
#include "shardboost/runtime/detail/cuda_check.cuh"

namespace shardboost {
namespace detail {
namespace {

using Result = NcclLibrary::Result;
using Type = NcclLibrary::Type;
using Op = NcclLibrary::Op;

struct Loaded {
  std::optional<NcclLibrary> library;
  std::string absence;
};

Loaded load() {
  const std::string choice = environment_text("SHARDBOOST_NCCL");
  if (choice == "off") return {std::nullopt, "SHARDBOOST_NCCL is off"};
  try {
    return {NcclLibrary(choice.empty() ? "libnccl.so.2" : choice), ""};
  } catch (const InputError& error) {
    if (choice.empty()) return {std::nullopt, error.what()};
    throw InputError(fmt::format(
        "SHARDBOOST_NCCL must be off, or the path of NCCL 2.14 or later: {}", error.what()));
  }
}

const Loaded& loaded() {
  static const Loaded instance = load();
  return instance;
}

const NcclLibrary& nccl() { return *loaded().library; }

void check(Result result) {
  if (result == Result::success || result == Result::in_progress) return;
  throw DeviceError(fmt::format("NCCL failed: {}: {}; SHARDBOOST_NCCL=off does without it",
                                nccl().error_text(result), nccl().last_error(nullptr)));
}

class NcclLink final : public GpuLink {
 public:
  NcclLink(Stream& stream, const GpuNetwork::GroupId& group, int member, int members)
      : stream_(stream) {
    NcclLibrary::Config config;
    check(nccl().start(&comm_, members, group, member, &config));
  }

  // Unlike ncclCommDestroy, this waits for no other member.
  ~NcclLink() override {
    try {
      const Stream::Scope scope(stream_);
      nccl().abort(comm_);
    } catch (const DeviceError&) {
      // The context is gone, and NCCL's resources went with it.
    }
  }

  void start_all_reduce(Numbers numbers, ReduceOp op) override {
    constexpr std::array types = {Type::int32, Type::uint32, Type::float32,
                                  Type::int64, Type::uint64, Type::float64};
    constexpr std::array ops = {Op::sum, Op::max, Op::min};
    check(nccl().all_reduce(numbers.bytes.data(), numbers.bytes.data(), numbers.size(),
                            types[static_cast<std::size_t>(numbers.type)],
                            ops[static_cast<std::size_t>(op)], comm_, cuda_stream(stream_)));
  }

  void start_sharing(const std::vector<Part>& parts) override {
    check(nccl().group_start());
    // The end of a group reports the errors of the calls in it.
    for (const auto& [bytes, owner] : parts) {
      nccl().broadcast(bytes.data(), bytes.data(), bytes.size(), Type::uint8, owner, comm_,
                       cuda_stream(stream_));
    }
    check(nccl().group_end());
  }

  bool is_done() override {
    Result state = Result::success;
    check(nccl().state(comm_, &state));
    check(state);
    // Until then the transfer may not even be in the stream.
    if (state == Result::in_progress) return false;
    const cudaError_t status = cudaStreamQuery(cuda_stream(stream_));
    if (status == cudaErrorNotReady) return false;
    check_cuda(status, "finish a transfer between GPUs");
    return true;
  }

 private:
  Stream& stream_;
  NcclLibrary::Comm comm_ = nullptr;
};

class NcclNetwork final : public GpuNetwork {
 public:
  // As NCCL sees it, for which the MIG instances of a GPU are one device.
  std::optional<std::string> address(const Stream& stream, int node) override {
    if (stream.native_handle() == nullptr) return std::nullopt;
    std::array<char, 32> bus{};
    check_cuda(cudaDeviceGetPCIBusId(bus.data(), bus.size(), stream.device().id), "locate a GPU");
    return fmt::format("{} {} {}", node, environment_text("NCCL_HOSTID"), bus.data());
  }

  bool is_available() override { return loaded().library.has_value(); }

  GroupId new_group() override {
    GroupId id{};
    check(nccl().new_id(&id));
    return id;
  }

  std::unique_ptr<GpuLink> connect(Stream& stream, const GroupId& group, int member,
                                   int members) override {
    return std::make_unique<NcclLink>(stream, group, member, members);
  }
};

}  // namespace

GpuNetwork* nccl_network() {
  static NcclNetwork network;
  return &network;
}

}  // namespace detail

std::string describe_nccl() {
  if (!detail::loaded().library) return "none: " + detail::loaded().absence;
  int code = 0;
  detail::check(detail::nccl().version(&code));
  return fmt::format("{}.{}.{}", code / 10000, code / 100 % 100, code % 100);
}

}  // namespace shardboost
