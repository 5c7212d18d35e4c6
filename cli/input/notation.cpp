#include "input/notation.hpp"

#include <string>

#include "data/text_scanner.hpp"
#include "input/nearest_double.hpp"
#include "input/piece.hpp"

namespace shardboost::cli {
namespace {

std::string_view take_group_mark(TextScanner& scanner, std::string_view own) {
  return scanner.take({own, " ", "\u00a0", "\u202f", "'", "\u2019"});
}

/// The text with no marks of thousands and with a decimal point, if its marks are in their places.
std::optional<std::string> in_plain_form(std::string_view text, DecimalMark mark) {
  const std::string_view group_mark = mark == DecimalMark::comma ? "." : ",";
  TextScanner scanner(text);
  std::string plain(scanner.took({"\u2212"}) ? "-" : scanner.take({"-", "+"}));
  const std::string_view first = scanner.digits();
  plain += first;
  if (!first.empty() && first.size() <= 3 && first.front() != '0') {
    while (!take_group_mark(scanner, group_mark).empty()) {
      const std::string_view group = scanner.digits();
      if (group.size() != 3) return {};
      plain += group;
    }
  }
  if (scanner.rest().find(group_mark) != std::string_view::npos) return {};
  if (scanner.took({mark == DecimalMark::comma ? "," : "."})) plain += '.';
  return plain += scanner.rest();
}

/// 1 or -1 for the reading that fits more of the words, if it fits most; else 0.
template <class Reads, class Choice>
int vote(const std::vector<std::string>& words, Reads reads, Choice first, Choice second) {
  const auto fits = [&](Choice choice) {
    return std::ranges::count_if(words,
                                 [&](auto& word) { return reads(word, choice).has_value(); });
  };
  const Index for_first = fits(first);
  const Index for_second = fits(second);
  // A column of few values, one of which is `NA`, still counts.
  if (for_first == for_second || 2 * std::max(for_first, for_second) < std::ssize(words)) return 0;
  return for_first > for_second ? 1 : -1;
}

}  // namespace

std::optional<double> parse_decimal(std::string_view text, DecimalMark mark) {
  if (mark != DecimalMark::comma) {
    if (const auto number = nearest_double(text)) return number;
  }
  if (mark == DecimalMark::unknown && text.find(',') != std::string_view::npos) return {};
  const auto plain = in_plain_form(text, mark);
  return plain ? nearest_double(*plain) : std::nullopt;
}

bool resembles_number(std::string_view text) {
  TextScanner scanner(text);
  const auto skip_ornaments = [&] {
    while (scanner.took({"-",      "\u2212", "(",      ")",      "$",  "\u20ac", "\u00a3",
                         "\u00a5", "\u20b9", "\u20a9", "\u20bd", "R$", "US$",    "CHF ",
                         "USD ",   "EUR ",   "%",      "'",      " ",  "\u00a0"})) {
    }
  };
  skip_ornaments();
  if (scanner.digits().empty()) return false;
  // Only the last group may have other than three digits, which rules out versions and addresses.
  while ((scanner.took({"."}) || !take_group_mark(scanner, ",").empty()) &&
         scanner.digits().size() == 3) {
  }
  skip_ornaments();
  return scanner.done();
}

void NotationVotes::add(const Piece& piece) {
  const auto* words = std::get_if<Words>(&piece.values);
  if (words == nullptr) return;
  point_over_comma_ +=
      vote(words->dictionary, parse_decimal, DecimalMark::point, DecimalMark::comma);
  day_over_month_ +=
      vote(words->dictionary, parse_date, DateOrder::day_first, DateOrder::month_first);
}

Notation NotationVotes::settle(Notation known) const {
  if (known.mark == DecimalMark::unknown && point_over_comma_ != 0) {
    known.mark = point_over_comma_ > 0 ? DecimalMark::point : DecimalMark::comma;
  }
  if (known.order == DateOrder::unknown && day_over_month_ != 0) {
    known.order = day_over_month_ > 0 ? DateOrder::day_first : DateOrder::month_first;
  }
  return known;
}

}  // namespace shardboost::cli
