#include "commands/commands.hpp"

namespace shardboost::cli {

std::vector<std::unique_ptr<Command>> make_commands() {
  std::vector<std::unique_ptr<Command>> commands;
  commands.push_back(make_cv_command());
  commands.push_back(make_train_command());
  commands.push_back(make_tune_command());
  commands.push_back(make_predict_command());
  commands.push_back(make_info_command());
  commands.push_back(make_export_command());
  commands.push_back(make_devices_command());
  return commands;
}

}  // namespace shardboost::cli
