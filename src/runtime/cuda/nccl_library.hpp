#pragma once

#include <cuda_runtime.h>

#include <climits>
#include <cstddef>
#include <string>

#include "runtime/collective/gpu_network.hpp"
#include "runtime/shared_library.hpp"

namespace shardboost::detail {

/// The part of NCCL's ABI that we use, as it has been since 2.14. It is declared here so that a
/// build needs no NCCL.
struct NcclLibrary {
  using Comm = struct Opaque*;
  enum class Result : int { success = 0, in_progress = 7 };
  enum class Type : int { uint8 = 1, int32, uint32, int64, uint64, float32 = 7, float64 };
  enum class Op : int { sum = 0, max = 2, min };

  /// Later versions take its size and version as a sign to use defaults for their added fields.
  struct Config {
    std::size_t size = sizeof(Config);
    unsigned magic = 0xcafebeef;
    unsigned version = 21400;
    int blocking = 0;
    int unset = INT_MIN;
  };

  explicit NcclLibrary(const std::string& name) : library(name) {}

  SharedLibrary library;

  template <class... Arguments>
  using Call = Result (*)(Arguments...);

  /// Converts to a function of the library, of whatever type is asked for.
  struct Symbol {
    const SharedLibrary& library;
    const char* name;

    template <class Function>
    operator Function*() const {
      return library.function<Function>(name);
    }
  };

  Call<int*> version = Symbol{library, "ncclGetVersion"};
  Call<GpuNetwork::GroupId*> new_id = Symbol{library, "ncclGetUniqueId"};
  Call<Comm*, int, GpuNetwork::GroupId, int, Config*> start =
      Symbol{library, "ncclCommInitRankConfig"};
  Call<Comm, Result*> state = Symbol{library, "ncclCommGetAsyncError"};
  Call<Comm> abort = Symbol{library, "ncclCommAbort"};
  Call<> group_start = Symbol{library, "ncclGroupStart"};
  Call<> group_end = Symbol{library, "ncclGroupEnd"};
  Call<const void*, void*, std::size_t, Type, Op, Comm, cudaStream_t> all_reduce =
      Symbol{library, "ncclAllReduce"};
  Call<const void*, void*, std::size_t, Type, int, Comm, cudaStream_t> broadcast =
      Symbol{library, "ncclBroadcast"};
  const char* (*error_text)(Result) = Symbol{library, "ncclGetErrorString"};
  const char* (*last_error)(Comm) = Symbol{library, "ncclGetLastError"};
};

}  // namespace shardboost::detail
