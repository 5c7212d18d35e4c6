#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <sstream>

#include "command.hpp"
#include "data/text.hpp"
#include "output/console.hpp"
#include "shardboost/runtime/error.hpp"
#include "shardboost/suggest.hpp"

namespace shardboost::cli {
namespace {

CLI::Option* add_option(CLI::App& app, const Flag& flag) {
  if (flag.value_name.empty()) {
    return app.add_flag_callback(flag.names, [set = flag.set] { set(""); }, flag.help);
  }
  if (!flag.repeats) {
    return app.add_option_function<std::string>(flag.names, flag.set, flag.help);
  }
  const auto set_each = [set = flag.set](const std::vector<std::string>& values) {
    for (const std::string& value : values) set(value);
  };
  // One value for each use of a flag, so that DATA may follow.
  return app.add_option_function<std::vector<std::string>>(flag.names, set_each, flag.help)
      ->allow_extra_args(!flag.names.starts_with('-'));
}

void add_command(CLI::App& app, Command& command, Command*& chosen) {
  CLI::App& scope = *app.add_subcommand(std::string(command.name), std::string(command.help));
  scope.callback([&] { chosen = &command; });
  Flags flags;
  command.declare(flags);
  for (const Flag& flag : flags.all()) {
    CLI::Option* option = add_option(scope, flag)->type_name(flag.value_name);
    option->required(flag.required);
    if (!flag.group.empty()) option->group(flag.group);
  }
}

/// A misspelt flag often shows first as a required one that is absent, so this is asked first.
std::optional<std::string> unknown_word(const CLI::App& app) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  const CLI::App& scope = chosen.empty() ? app : *chosen[0];
  std::vector<std::string> extras = scope.remaining();
  std::erase(extras, "--");
  if (extras.empty()) return {};

  const std::string word = extras[0].substr(0, extras[0].find('='));
  std::vector<std::string> known;
  for (const CLI::App* command : scope.get_subcommands({})) known.push_back(command->get_name());
  for (const CLI::Option* option : scope.get_options()) {
    for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
  }
  const std::string_view noun = word.starts_with('-') ? "flag"
                                : chosen.empty()      ? "command"
                                                      : "argument";
  return fmt::format("unknown {} {}{}", noun, quote(word), did_you_mean(word, known));
}

std::string name_a_command(const CLI::App& app) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  return fmt::format("name a command: {} or {}", fmt::join(names.begin(), names.end() - 1, ", "),
                     names.back());
}

std::string usage_error(const CLI::App& app, const CLI::ParseError& error) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  const std::string problem =
      unknown_word(app).value_or(chosen.empty() ? name_a_command(app) : error.what());
  return fmt::format("{} (see shardboost {}--help)", problem,
                     chosen.empty() ? "" : chosen[0]->get_name() + " ");
}

}  // namespace

Command* parse_arguments(const std::vector<std::unique_ptr<Command>>& commands, int argc,
                         const char* const* argv) {
  CLI::App app("Gradient-boosted trees on CPUs and GPUs", "shardboost");
  app.set_version_flag("--version", "shardboost " SHARDBOOST_VERSION);
  app.require_subcommand(1);
  Command* chosen = nullptr;
  for (const auto& command : commands) add_command(app, *command, chosen);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    write_stdout(text.str());
    return nullptr;
  } catch (const CLI::ParseError& error) {
    throw InputError(usage_error(app, error));
  }
  return chosen;
}

}  // namespace shardboost::cli
