#pragma once

#include "command.hpp"

namespace shardboost::cli {

std::unique_ptr<Command> make_cv_command();
std::unique_ptr<Command> make_train_command();
std::unique_ptr<Command> make_tune_command();
std::unique_ptr<Command> make_predict_command();
std::unique_ptr<Command> make_info_command();
std::unique_ptr<Command> make_export_command();
std::unique_ptr<Command> make_devices_command();

/// In the order of the help.
std::vector<std::unique_ptr<Command>> make_commands();

}  // namespace shardboost::cli
