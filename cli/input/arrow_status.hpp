#pragma once

#include <arrow/result.h>

#include <cerrno>
#include <new>
#include <string>
#include <system_error>
#include <utility>

#include "shardboost/runtime/error.hpp"

namespace shardboost::cli {

/// What `errno` says of a file.
inline InputError system_failure(const std::string& path) {
  return InputError(path + ": " + std::generic_category().message(errno));
}

/// Unless memory ran out, a failure to read is the fault of the file.
inline void check(const arrow::Status& status, const std::string& path) {
  if (status.IsOutOfMemory()) throw std::bad_alloc();
  if (!status.ok()) {
    throw InputError(path + ": cannot be read; it may be damaged or cut short (" +
                     status.message() + ")");
  }
}

template <class T>
T checked(arrow::Result<T> result, const std::string& path) {
  check(result.status(), path);
  return std::move(result).ValueUnsafe();
}

}  // namespace shardboost::cli
