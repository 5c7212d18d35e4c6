#include "report/markup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "data/text.hpp"

namespace shardboost::report {
namespace {

constexpr const char* no_value = "–";

std::string with_thousands(std::string number) {
  const std::size_t first = number.starts_with('-') ? 1 : 0;
  for (std::size_t end = std::min(number.find('.'), number.size()); end > first + 3;) {
    end -= 3;
    number.insert(end, 1, ',');
  }
  return number;
}

}  // namespace

Html::Html(std::string_view text) {
  constexpr std::string_view special = "&<>\"'";
  for (const char c : printable(text)) {
    if (special.find(c) == std::string_view::npos) {
      markup_ += c;
    } else {
      markup_ += fmt::format("&#{};", static_cast<int>(c));
    }
  }
}

Html Html::trusted(std::string markup) {
  Html html;
  html.markup_ = std::move(markup);
  return html;
}

Html& Html::operator+=(const Html& more) {
  markup_ += more.markup_;
  return *this;
}

Html element(std::string_view tag, const std::vector<Attribute>& attributes, const Html& content) {
  std::string start(tag);
  for (const auto& [name, value] : attributes) {
    if (!value.markup().empty()) start += fmt::format(" {}=\"{}\"", name, value.markup());
  }
  return Html::trusted(fmt::format("<{}>{}</{}>", start, content.markup(), tag));
}

Html tagged(std::string_view tag, const Html& content, std::string_view css_class) {
  return element(tag, {{"class", css_class}}, content);
}

Html card(const Html& title, const Html& note, const Html& body, std::string_view css_class) {
  return tagged("section", tagged("h3", title) + tagged("p", note) + body, css_class) +
         Html::trusted("\n");
}

Html table_row(const std::vector<Html>& cells, std::string_view css_class) {
  Html row;
  for (const Html& cell : cells) row += tagged("td", cell);
  return tagged("tr", row, css_class);
}

Html table(const std::vector<Html>& headings, const Html& rows, std::string_view css_class) {
  Html head;
  for (const Html& heading : headings) head += tagged("th", heading);
  if (!headings.empty()) head = tagged("thead", tagged("tr", head));
  return tagged("div", tagged("table", head + tagged("tbody", rows), css_class), "scroll");
}

Html name_label(std::string_view name) {
  return element("bdi", {{"class", "name"}, {"title", name}}, name);
}

std::string figure(double value, int digits) {
  if (std::isnan(value)) return no_value;
  if (value == 0) return "0";
  const double size = std::abs(value);
  if (size < 1e-4 || size >= 1e12) return fmt::format("{:.{}g}", value, digits);
  const int decimals = digits - 1 - static_cast<int>(std::floor(std::log10(size)));
  return with_thousands(fmt::format("{:.{}f}", value, std::max(decimals, 0)));
}

std::string percent(double share, int decimals) {
  return std::isnan(share) ? no_value : fmt::format("{:.{}f}%", 100 * share, decimals);
}

std::string count_of(Index count, std::string_view noun) {
  return fmt::format("{} {}{}", with_thousands(std::to_string(count)), noun, count == 1 ? "" : "s");
}

}  // namespace shardboost::report
