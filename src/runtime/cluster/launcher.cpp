#include "shardboost/runtime/launcher.hpp"

#include <fmt/format.h>

#include "runtime/environment.hpp"
#include "shardboost/runtime/error.hpp"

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

void require_one_process(std::string_view work) {
  const int processes = launched_processes();
  if (processes == 1) return;
  throw InputError(fmt::format(
      "{} runs as one process, but {} were started together, and each would do all the work; start "
      "it without mpirun or srun, or set SHARDBOOST_MPI=off if they are meant as separate jobs",
      work, processes));
}

}  // namespace shardboost
