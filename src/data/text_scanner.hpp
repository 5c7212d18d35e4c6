#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

namespace shardboost {

/// Takes pieces off the front of a text.
class TextScanner {
 public:
  explicit TextScanner(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }
  [[nodiscard]] std::string_view rest() const { return rest_; }

  std::string_view digits() {
    return take_while([](char c) { return c >= '0' && c <= '9'; });
  }
  std::string_view letters() {
    return take_while([](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); });
  }
  /// The first choice that comes next, or else empty text.
  std::string_view take(std::initializer_list<std::string_view> choices) {
    for (const std::string_view choice : choices) {
      if (rest_.starts_with(choice)) return skip(choice.size());
    }
    return {};
  }
  bool took(std::initializer_list<std::string_view> choices) { return !take(choices).empty(); }

 private:
  std::string_view take_while(bool (*belongs)(char)) {
    return skip(static_cast<std::size_t>(std::ranges::find_if_not(rest_, belongs) - rest_.begin()));
  }
  std::string_view skip(std::size_t count) {
    const std::string_view piece = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return piece;
  }

  std::string_view rest_;
};

}  // namespace shardboost
