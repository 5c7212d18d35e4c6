#pragma once

namespace shardboost {

/// How many processes mpirun, mpiexec or srun started together with this one, this one included.
/// It is 1 without a launcher, in a Slurm batch script, and if SHARDBOOST_MPI is `off`.
int launched_processes();

}  // namespace shardboost
