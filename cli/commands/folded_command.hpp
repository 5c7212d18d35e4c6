#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "command.hpp"
#include "commands/common_flags.hpp"
#include "input/roles.hpp"
#include "shardboost/report.hpp"

namespace shardboost::cli {

/// What `cv` and `tune` share: the flags for folds, and the files that they write.
class FoldedCommand : public Command {
 public:
  FoldedCommand(std::string_view name, std::string_view help);

  void declare(Flags& flags) final;
  void run(const Peers& peers) final;

 protected:
  struct Found {
    Report report;
    CvResult result;
  };

  virtual void declare_own(Flags& /*flags*/) {}
  virtual Found find(const LabelledTable& data, const Parameters& parameters,
                     const CvOptions& options, Console& console) = 0;

  [[nodiscard]] std::filesystem::path folder() const { return out_; }

 private:
  void declare_folds(Flags& flags);

  std::vector<std::string> data_;
  std::string out_;
  bool json_ = false;
  bool no_refit_ = false;
  CvOptions options_;
  Running running_;
  ColumnRoles roles_;
  Parameters parameters_;
};

}  // namespace shardboost::cli
