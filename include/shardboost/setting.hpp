#pragma once

namespace shardboost {

/// A parameter's value, and whether the user chose it. It is written and read like a `T`.
template <class T>
class Setting {
 public:
  /// A value that holds unless the data suggests a better one.
  static constexpr Setting by_default(T value) {
    Setting setting(value);
    setting.given_ = false;
    return setting;
  }

  // NOLINTBEGIN(*-explicit-*): it stands in for a T.
  constexpr Setting(T value) : value_(value) {}
  constexpr operator T() const { return value_; }
  // NOLINTEND(*-explicit-*)

  [[nodiscard]] constexpr T value() const { return value_; }
  [[nodiscard]] constexpr bool given() const { return given_; }

 private:
  T value_;
  bool given_ = true;
};

template <class T>
constexpr Setting<T> by_default(T value) {
  return Setting<T>::by_default(value);
}

}  // namespace shardboost
