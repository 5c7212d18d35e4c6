#pragma once

#include <cstdint>

namespace shardboost {

/// The few calls that shardboost makes of MPI. They sit in a module of their own, built against the
/// user's MPI, because implementations differ in ABI. A failed call throws std::runtime_error.
class MpiModule {
 public:
  /// A communicator's Fortran handle, which is an integer in every MPI.
  using Comm = int;
  enum class Type : std::uint8_t { int32, uint32, float32, int64, uint64, float64 };
  enum class Op : std::uint8_t { sum, max, min };

  /// The function that returns the module. Its number changes whenever this class does.
  static constexpr const char* entry_point = "shardboost_mpi_module_1";

  /// The first line of the MPI's description of itself.
  virtual const char* library() = 0;
  /// Whether that MPI has been started and is of the kind that the module was built against.
  virtual bool running() = 0;
  virtual void start() = 0;
  virtual void finish() = 0;
  virtual void abort(Comm comm) = 0;

  virtual Comm world() = 0;
  /// A new communicator of the same processes, ranked by their keys.
  virtual Comm reorder(Comm comm, int key) = 0;
  virtual void release(Comm comm) = 0;
  virtual int rank(Comm comm) = 0;
  virtual int size(Comm comm) = 0;

  /// These three work in place.
  virtual void all_reduce(Comm comm, void* numbers, int count, Type type, Op op) = 0;
  virtual void broadcast(Comm comm, void* bytes, int count, int root) = 0;
  virtual void all_gather(Comm comm, void* bytes, const int* counts, const int* starts) = 0;

  /// Starts to find the largest of each word, and returns a request to ask `is_done` about.
  virtual int start_maximum(Comm comm, std::int64_t* words, int count) = 0;
  virtual bool is_done(int request) = 0;

  /// Sends an empty message without waiting.
  virtual void signal(Comm comm, int to, int tag) = 0;
  /// Takes one such message and returns its sender; -1 if none has come.
  virtual int take_signal(Comm comm, int tag) = 0;

 protected:
  ~MpiModule() = default;
};

}  // namespace shardboost
