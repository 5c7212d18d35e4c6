#include "input/read_options.hpp"

#include <fmt/core.h>

#include "data/text.hpp"
#include "shardboost/runtime/error.hpp"

namespace shardboost::cli {
namespace {

template <class Value, class Target>
void add_either(Flags& flags, const char* flag, const char* help, Target& target,
                std::pair<const char*, Value> first, std::pair<const char*, Value> second) {
  const auto set = [=, &target](const std::string& text) {
    if (text != first.first && text != second.first) {
      throw InputError(
          fmt::format("{} must be {} or {}, not {}", flag, first.first, second.first, quote(text)));
    }
    target = text == first.first ? first.second : second.second;
  };
  flags.add(flag, fmt::format("{}|{}", first.first, second.first), help, set);
}

}  // namespace

void ReadOptions::declare(Flags& flags) {
  flags.start_group("For files that leave it open");
  add_either<DecimalMark>(flags, "--decimal-mark", "Whether 1.234 or 1,234 has decimals",
                          notation.mark, {"point", DecimalMark::point},
                          {"comma", DecimalMark::comma});
  add_either<DateOrder>(flags, "--date-order", "Whether 01/02/2024 has its day or its month first",
                        notation.order, {"dmy", DateOrder::day_first},
                        {"mdy", DateOrder::month_first});
  add_either<int>(flags, "--first-index", "The LibSVM index of the model's first feature",
                  first_index, {"0", 0}, {"1", 1});
}

}  // namespace shardboost::cli
