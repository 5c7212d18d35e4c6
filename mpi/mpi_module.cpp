#include "mpi_module.hpp"

#include <mpi.h>

#include <array>
#include <stdexcept>
#include <string>

namespace shardboost {
namespace {

void check(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw std::runtime_error(text.data());
}

std::string describe_library() {
  // Room for the longest text of any MPI, since the host program may have brought another.
  std::string text(std::size_t{1} << 16, '\0');
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  return text.substr(0, text.find_first_of(std::string(",\n\0", 3)));
}

class Module final : public MpiModule {
 public:
  const char* library() override { return library_.c_str(); }

  bool running() override {
#ifdef OPEN_MPI
    constexpr bool built_for_open_mpi = true;
#else
    constexpr bool built_for_open_mpi = false;
#endif
    int started = 0;
    int finished = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&finished);
    const bool is_open_mpi = library_.find("Open MPI") != std::string::npos;
    return started != 0 && finished == 0 && is_open_mpi == built_for_open_mpi;
  }

  void start() override {
    int provided = 0;
    check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided));
  }

  void finish() override { MPI_Finalize(); }
  void abort(Comm comm) override { MPI_Abort(MPI_Comm_f2c(comm), 1); }

  Comm world() override { return MPI_Comm_c2f(MPI_COMM_WORLD); }

  Comm reorder(Comm comm, int key) override {
    MPI_Comm result = MPI_COMM_NULL;
    check(MPI_Comm_split(MPI_Comm_f2c(comm), 0, key, &result));
    check(MPI_Comm_set_errhandler(result, MPI_ERRORS_RETURN));
    return MPI_Comm_c2f(result);
  }

  void release(Comm comm) override {
    MPI_Comm handle = MPI_Comm_f2c(comm);
    MPI_Comm_free(&handle);
  }

  int rank(Comm comm) override {
    int result = 0;
    check(MPI_Comm_rank(MPI_Comm_f2c(comm), &result));
    return result;
  }

  int size(Comm comm) override {
    int result = 0;
    check(MPI_Comm_size(MPI_Comm_f2c(comm), &result));
    return result;
  }

  void all_reduce(Comm comm, void* numbers, int count, Type type, Op op) override {
    // MPICH 4.0 compares unsigned integers as if they had a sign.
    if (op != Op::sum && type == Type::uint32) {
      return compare_as_signed<std::uint32_t>(comm, numbers, count, Type::int32, op);
    }
    if (op != Op::sum && type == Type::uint64) {
      return compare_as_signed<std::uint64_t>(comm, numbers, count, Type::int64, op);
    }
    const MPI_Datatype types[] = {MPI_INT32_T, MPI_UINT32_T, MPI_FLOAT,
                                  MPI_INT64_T, MPI_UINT64_T, MPI_DOUBLE};
    const MPI_Op ops[] = {MPI_SUM, MPI_MAX, MPI_MIN};
    check(MPI_Allreduce(MPI_IN_PLACE, numbers, count, types[static_cast<int>(type)],
                        ops[static_cast<int>(op)], MPI_Comm_f2c(comm)));
  }

  void broadcast(Comm comm, void* bytes, int count, int root) override {
    check(MPI_Bcast(bytes, count, MPI_BYTE, root, MPI_Comm_f2c(comm)));
  }

  void all_gather(Comm comm, void* bytes, const int* counts, const int* starts) override {
    check(MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, bytes, counts, starts, MPI_BYTE,
                         MPI_Comm_f2c(comm)));
  }

  int start_maximum(Comm comm, std::int64_t* words, int count) override {
    MPI_Request request = MPI_REQUEST_NULL;
    check(MPI_Iallreduce(MPI_IN_PLACE, words, count, MPI_INT64_T, MPI_MAX, MPI_Comm_f2c(comm),
                         &request));
    return MPI_Request_c2f(request);
  }

  bool is_done(int request) override {
    MPI_Request handle = MPI_Request_f2c(request);
    int done = 0;
    check(MPI_Test(&handle, &done, MPI_STATUS_IGNORE));
    return done != 0;
  }

  void signal(Comm comm, int to, int tag) override {
    MPI_Request request = MPI_REQUEST_NULL;
    check(MPI_Isend(nullptr, 0, MPI_BYTE, to, tag, MPI_Comm_f2c(comm), &request));
    check(MPI_Request_free(&request));
  }

  int take_signal(Comm comm, int tag) override {
    int found = 0;
    MPI_Status status;
    check(MPI_Iprobe(MPI_ANY_SOURCE, tag, MPI_Comm_f2c(comm), &found, &status));
    if (found == 0) return -1;
    check(MPI_Recv(nullptr, 0, MPI_BYTE, status.MPI_SOURCE, tag, MPI_Comm_f2c(comm), &status));
    return status.MPI_SOURCE;
  }

 private:
  /// With their top bits flipped, unsigned integers have the same order as signed ones.
  template <class Word>
  void compare_as_signed(Comm comm, void* numbers, int count, Type signed_type, Op op) {
    const auto flip = [words = static_cast<Word*>(numbers), count] {
      for (int index = 0; index < count; ++index) words[index] ^= ~(~Word{0} >> 1);
    };
    flip();
    all_reduce(comm, numbers, count, signed_type, op);
    flip();
  }

  std::string library_ = describe_library();
};

}  // namespace
}  // namespace shardboost

extern "C" __attribute__((visibility("default"))) shardboost::MpiModule* shardboost_mpi_module_1() {
  static shardboost::Module module;
  return &module;
}
