#pragma once

#include <atomic>

#include "mpi_module.hpp"

namespace shardboost::detail {

/// This process's use of MPI, from loading the module to the end of the process.
class MpiSession {
 public:
  /// Loads the module at the first call. Throws InputError if there is none.
  static MpiSession& get();

  /// Starts MPI unless it is running. What we start is finalised when the process exits.
  void start();

  MpiModule& mpi;
  /// While there are any, other processes may be waiting for this one.
  std::atomic<int> open_links = 0;

 private:
  MpiSession();
  void finish();
};

}  // namespace shardboost::detail
