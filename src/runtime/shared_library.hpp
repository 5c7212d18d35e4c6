#pragma once

#include <dlfcn.h>

#include <string>

#include "shardboost/runtime/error.hpp"

namespace shardboost {

/// A library that is loaded at run time, and stays until the process ends. Throws InputError with
/// the loader's words.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& name) : handle_(dlopen(name.c_str(), RTLD_NOW)) {
    if (handle_ == nullptr) throw InputError(dlerror());
  }

  template <class Function>
  [[nodiscard]] Function* function(const char* name) const {
    void* address = dlsym(handle_, name);
    if (address == nullptr) throw InputError(dlerror());
    return reinterpret_cast<Function*>(address);
  }

 private:
  void* handle_;
};

}  // namespace shardboost
