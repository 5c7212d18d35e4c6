#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace shardboost::cli {

struct Flag {
  /// `--out`, or `-q,--quiet`; with no dash, it is a positional argument.
  std::string names;
  /// What the help calls its value. Empty for a switch, which takes none.
  std::string value_name;
  std::string help;
  /// Called with each value. Throws InputError for a bad one.
  std::function<void(const std::string&)> set;
  /// Its heading in the help; empty for the first.
  std::string group = {};
  bool repeats = false;
  bool required = false;
};

/// A command's flags, each bound to a variable. They are plain data, so that only one file has to
/// compile the parser.
class Flags {
 public:
  /// Later flags go under this heading.
  void start_group(std::string heading) { group_ = std::move(heading); }

  Flag& add(std::string names, std::string value_name, std::string help,
            std::function<void(const std::string&)> set);
  Flag& add_switch(std::string names, std::string help, bool& target);

  // Text must not be empty.
  Flag& add_text(std::string names, std::string value_name, std::string help, std::string& target);
  Flag& add_text(std::string names, std::string value_name, std::string help,
                 std::optional<std::string>& target);
  /// A flag may be repeated, with one value each time; a positional argument takes many.
  Flag& add_text(std::string names, std::string value_name, std::string help,
                 std::vector<std::string>& target);

  /// A whole number, `least` or more.
  Flag& add_count(std::string names, std::string help, int least, int& target);
  Flag& add_count(std::string names, std::string help, int least, std::optional<int>& target);

  /// A number, 0 or more. With one of the units s, m, h, d or w after it, it becomes seconds.
  Flag& add_span(std::string names, std::string help, double& target);
  Flag& add_span(std::string names, std::string help, std::optional<double>& target);

  [[nodiscard]] const std::deque<Flag>& all() const { return flags_; }

 private:
  std::deque<Flag> flags_;
  std::string group_;
};

}  // namespace shardboost::cli
