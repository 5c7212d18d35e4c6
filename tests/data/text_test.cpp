#include "data/text.hpp"

#include <gtest/gtest.h>

#include "data/text_dates.hpp"
#include "shardboost/suggest.hpp"

namespace shardboost {
namespace {

TEST(Text, KnowsUtf8) {
  for (const char* text : {"", "plain", "café", "東京", "\xf4\x8f\xbf\xbf"}) {
    EXPECT_TRUE(is_utf8(text)) << quote(text);
  }
  // Latin-1, a stray continuation, cut short, overlong, a surrogate, past the last code point.
  for (const char* text : {"caf\xe9 noir", "\x80", "\xe6\x9d", "\xc0\xaf", "\xed\xa0\x80",
                           "\xf4\x90\x80\x80", "\xff"}) {
    EXPECT_FALSE(is_utf8(text)) << quote(text);
  }
}

TEST(Text, QuotesAreShortAndSafeToPrint) {
  EXPECT_EQ(quote("café"), "\"café\"");
  EXPECT_EQ(quote("a\n\x1b\xe9"), R"("a\x0a\x1b\xe9")");
  EXPECT_EQ(quote("\xc2\x9b\xc2\xa3"), R"("\x9b£")");
  std::string long_text;
  for (int i = 0; i < 500; ++i) long_text += "東";
  EXPECT_LT(quote(long_text).size(), 120U);
  EXPECT_TRUE(is_utf8(quote(long_text)));
  EXPECT_EQ(quote_some({"a", "b", "c", "d", "e", "f", "g", "h"}),
            R"("a", "b", "c", "d", "e", "f" and 2 more)");
}

TEST(Text, ParsesOnlyWholeNumbers) {
  EXPECT_EQ(parse_number<double>(" +1.5e2\t"), 150);
  EXPECT_EQ(parse_number<float>("0.1"), 0.1F);
  for (const char* text : {"", " ", "1,5", "1.5x", "+-1", "0x10", "1e999"}) {
    EXPECT_EQ(parse_number<double>(text), std::nullopt) << text;
  }
}

TEST(Text, PrintsNumbersAsPeopleWriteThem) {
  EXPECT_EQ(number_text(7.0), "7");
  EXPECT_EQ(number_text(-0.0), "0");
  EXPECT_EQ(number_text(100000.0), "100000");
  EXPECT_EQ(number_text(0.1F), "0.1");
  EXPECT_EQ(number_text(0.1 + 0.2), "0.30000000000000004");
  EXPECT_EQ(number_text(-1e300), "-1e+300");
}

constexpr double last_of_january = 1'706'659'200;

TEST(TextDates, ReadEachSpellingOfOneDay) {
  for (const char* text :
       {"2024-01-31", "2024/1/31", "31.01.2024", "31. 1. 2024", "31 Jan 2024", "31-JAN-2024",
        "January 31, 2024", "2024-01-31T01:30+01:30", "2024-01-30 19:00:00-0500",
        "2024-01-31 00:00:00 UTC", "2024-01-31 12:00 AM"}) {
    EXPECT_EQ(parse_date(text), last_of_january) << text;
  }
  EXPECT_EQ(parse_date("31/01/2024", DateOrder::day_first), last_of_january);
  EXPECT_EQ(parse_date("1/31/2024 6:30 PM", DateOrder::month_first), last_of_january + 66'600);
  EXPECT_EQ(parse_date("Wednesday, January 31, 2024"), last_of_january);
  EXPECT_EQ(parse_date("Wed, 31 Jan 2024"), last_of_january);
  EXPECT_EQ(parse_date("1969-12-31 23:59:58.75"), -1.25);
  EXPECT_EQ(parse_time("0:00:01.5"), 1.5);
}

TEST(TextDates, GuessNothing) {
  for (const char* text : {"01/02/2024", "31/01/24", "31.01.24", "01-31-24", "2023-02-29",
                           "2024-01-31 24:00", "5 Jan 24", "2024-01-31 10:00 CET", "2024-01-31 "}) {
    EXPECT_FALSE(parse_date(text)) << text;
    EXPECT_TRUE(resembles_date(text)) << text;
  }
  for (const char* text : {"", "2024", "1.2.3", "10.0.0.1", "555-12-3456", "3 Mars bars"}) {
    EXPECT_FALSE(parse_date(text) || resembles_date(text)) << text;
  }
  for (const char* text : {"7", "16:9", "12:60", "13:00 PM", "1:30 hours", "08:00-09:00"}) {
    EXPECT_FALSE(parse_time(text)) << text;
  }
}

TEST(Suggest, FindsTheNearestName) {
  const std::vector<std::string> names{"x", "price", "prices", "sale_price_usd", "Year Built"};
  EXPECT_EQ(nearest_name("Price", names), "price");
  EXPECT_EQ(nearest_name("pirce", names), "price");
  EXPECT_EQ(nearest_name("year-built", names), "Year Built");
  EXPECT_EQ(nearest_name("sale", names), "sale_price_usd");
  EXPECT_EQ(did_you_mean("X", names), "; did you mean \"x\"?");
}

TEST(Suggest, OffersNothingFarAway) {
  EXPECT_EQ(nearest_name("y", {"x", "year"}), std::nullopt);
  EXPECT_EQ(nearest_name("price", {}), std::nullopt);
  EXPECT_EQ(did_you_mean("weight", {"price"}), "");
}

}  // namespace
}  // namespace shardboost
