#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "shardboost/runtime/config.hpp"

/// Pieces of a page. Text is escaped on its way into an `Html`, so it cannot become markup.
namespace shardboost::report {

class Html {
 public:
  Html() = default;
  // NOLINTBEGIN(*-explicit-*): text is always safe to convert.
  Html(std::string_view text);
  Html(const std::string& text) : Html(std::string_view(text)) {}
  Html(const char* text) : Html(std::string_view(text)) {}
  // NOLINTEND(*-explicit-*)
  /// For markup that has nothing of the user's in it.
  static Html trusted(std::string markup);

  [[nodiscard]] const std::string& markup() const { return markup_; }
  Html& operator+=(const Html& more);
  friend Html operator+(Html a, const Html& b) {
    a += b;
    return a;
  }

 private:
  std::string markup_;
};

struct Attribute {
  std::string_view name;
  Html value;
};

Html element(std::string_view tag, const std::vector<Attribute>& attributes,
             const Html& content = {});
/// With only a class, if any.
Html tagged(std::string_view tag, const Html& content, std::string_view css_class = {});

Html card(const Html& title, const Html& note, const Html& body, std::string_view css_class = {});
Html table_row(const std::vector<Html>& cells, std::string_view css_class = {});
Html table(const std::vector<Html>& headings, const Html& rows, std::string_view css_class = {});
/// Cut with an ellipsis if it is too long for its place, and whole in a tooltip.
Html name_label(std::string_view name);

/// To this many significant digits, with no exponent at everyday sizes; a dash for NaN.
std::string figure(double value, int digits = 5);
std::string percent(double share, int decimals = 1);
/// Such as `1,250 rows`.
std::string count_of(Index count, std::string_view noun);

}  // namespace shardboost::report
