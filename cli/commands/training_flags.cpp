#include "commands/training_flags.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace shardboost::cli {
namespace {

std::string flag_name(std::string_view parameter) {
  std::string flag = fmt::format("--{}", parameter);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

const char* value_name(ParameterInfo::Type type) {
  if (type == ParameterInfo::Type::integer) return "N";
  if (type == ParameterInfo::Type::real) return "X";
  return type == ParameterInfo::Type::choice ? "NAME" : "VALUE";
}

}  // namespace

void add_roles(Flags& flags, ColumnRoles& roles) {
  flags.start_group("Columns");
  flags.add_text("--target", "COL", "The column to predict; LibSVM needs none", roles.target);
  flags.add_text("--weight", "COL", "Each row's weight", roles.weight);
  flags.add_text("--offset", "COL", "Added to each row's margin, also in prediction", roles.offset);
  flags.add_text("--query", "COL", "For ranking: rows with one value are ranked together",
                 roles.query);
  flags.add_text("--drop", "A,B", "Columns to leave out", roles.drop);
  flags.add_text("--categorical", "A,B", "Columns to read as text; text needs no naming",
                 roles.categorical);
  roles.reading.declare(flags);
}

void add_parameters(Flags& flags, Parameters& parameters) {
  flags.start_group("Parameters");
  for (const ParameterInfo& info : parameter_table()) {
    std::string names = flag_name(info.name);
    for (const std::string_view alias : info.aliases) names.append(",").append(flag_name(alias));
    std::string help = fmt::format("{} [{}", info.help, info.range);
    if (const auto value = Parameters{}.get(info.name)) help += "; default " + *value;
    const bool joins = info.name == "metric";
    const auto set = [&parameters, &info, joins,
                      list = std::string()](const std::string& value) mutable {
      list = joins && !list.empty() ? list + "," + value : value;
      parameters.set(info.name, list);
    };
    flags.add(names, value_name(info.type), help + "]", set).repeats = joins;
  }
}

}  // namespace shardboost::cli
