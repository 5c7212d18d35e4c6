#pragma once

#include <string_view>

namespace shardboost {

/// How many processes mpirun, mpiexec or srun started together with this one, this one included.
/// It is 1 without a launcher, in a Slurm batch script, and if SHARDBOOST_MPI is `off`.
int launched_processes();

/// Throws InputError if a launcher started several processes, each of which would do `work` alone.
void require_one_process(std::string_view work);

}  // namespace shardboost
