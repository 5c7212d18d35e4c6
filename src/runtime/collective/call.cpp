#include "runtime/collective/call.hpp"

#include <fmt/format.h>

#include <array>

namespace shardboost::detail {

std::string Call::describe() const {
  constexpr std::array ops = {"sum", "max", "min"};
  constexpr std::array types = {"int32", "uint32", "float32", "int64", "uint64", "float64"};
  const char* suffix = memory == Memory::host ? "_host" : "";
  switch (kind) {
    case Kind::all_reduce:
      return fmt::format("all_reduce{}{} ({}, {} bytes of {})", layout != 0 ? "_fused" : "", suffix,
                         ops[static_cast<std::size_t>(op)], bytes,
                         types[static_cast<std::size_t>(type)]);
    case Kind::broadcast:
      return fmt::format("broadcast{} ({} bytes from rank {})", suffix, bytes, root);
    case Kind::all_gather:
      return fmt::format("all_gather{} ({} bytes in all)", suffix, bytes);
    case Kind::barrier:
      return "barrier";
    case Kind::start:
      return "run_on_shards";
    case Kind::finish:
      return "the end of its work";
    case Kind::leave:
      break;
  }
  return "the end of its program";
}

std::uint64_t Call::signature() const {
  const auto field = [](auto value, int shift) {
    return static_cast<std::uint64_t>(value) << shift;
  };
  return field(kind, 0) | field(memory, 8) | field(type, 16) | field(op, 24) | field(root, 32);
}

std::string describe_mismatch(const std::string& one, const Call& its_call,
                              const std::string& other, const Call& others_call) {
  if (const std::string both = its_call.describe(); both == others_call.describe()) {
    return fmt::format(
        "{} and {} reached {} with buffers that differ in length or type; all must make the same "
        "calls",
        one, other, both);
  }
  return fmt::format("{} reached {}, but {} reached {}; all must make the same calls", one,
                     its_call.describe(), other, others_call.describe());
}

}  // namespace shardboost::detail
