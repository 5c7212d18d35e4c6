#include "shardboost/runtime/launcher.hpp"

#include "runtime/environment.hpp"

namespace shardboost {

int launched_processes() {
  if (environment_text("SHARDBOOST_MPI") == "off") return 1;
  // mpirun comes first, since under Slurm it starts its daemons with srun. SLURM_NTASKS would not
  // do: a batch script has that too, and is one process.
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const std::optional<int> count = environment_count(name)) return *count;
  }
  return 1;
}

}  // namespace shardboost
