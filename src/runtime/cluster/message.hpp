#pragma once

#include <string>
#include <type_traits>
#include <utility>

namespace shardboost {

/// Values end to end, for another process of the same program, which takes them in the same order.
/// A value is plain bytes, a string, or a vector of values.
class Message {
 public:
  Message() = default;
  explicit Message(std::string bytes) : bytes_(std::move(bytes)) {}

  [[nodiscard]] const std::string& bytes() const { return bytes_; }

  template <class... Values>
  void put(const Values&... values) {
    (write(values), ...);
  }

  template <class... Values>
  void take(Values&... values) {
    (read(values), ...);
  }

  template <class Value>
  [[nodiscard]] Value next() {
    Value value{};
    read(value);
    return value;
  }

 private:
  template <class T>
  static constexpr bool is_plain = std::is_trivially_copyable_v<T>;

  template <class Value>
  void write(const Value& value) {
    static_assert(!is_plain<Value> || !requires { value.data(); }, "a view cannot travel");
    if constexpr (is_plain<Value>) {
      write_bytes(&value, sizeof value);
    } else if constexpr (is_plain<typename Value::value_type>) {
      write(value.size());
      write_bytes(value.data(), value.size() * sizeof value[0]);
    } else {
      write(value.size());
      for (const auto& element : value) write(element);
    }
  }

  template <class Value>
  void read(Value& value) {
    if constexpr (is_plain<Value>) {
      read_bytes(&value, sizeof value);
    } else if constexpr (is_plain<typename Value::value_type>) {
      value.resize(next<std::size_t>());
      read_bytes(value.data(), value.size() * sizeof value[0]);
    } else {
      value.resize(next<std::size_t>());
      for (auto& element : value) read(element);
    }
  }

  void write_bytes(const void* from, std::size_t size) {
    if (size > 0) bytes_.append(static_cast<const char*>(from), size);
  }
  void read_bytes(void* to, std::size_t size) {
    if (size > 0) taken_ += bytes_.copy(static_cast<char*>(to), size, taken_);
  }

  std::string bytes_;
  std::size_t taken_ = 0;
};

}  // namespace shardboost
