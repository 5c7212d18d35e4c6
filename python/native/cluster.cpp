#include "shardboost/runtime/cluster.hpp"

#include <nanobind/stl/string.h>

#include <memory>

#include "bindings.hpp"
#include "gil.hpp"
#include "shardboost/resources.hpp"
#include "shardboost/runtime/error.hpp"

namespace shardboost::python {
namespace {

namespace nb = nanobind;

/// The processes of a communicator, for one call. Making, failing and closing wait for the others.
class BorrowedCluster {
 public:
  explicit BorrowedCluster(int fortran_handle)
      : cluster_(Gil().without([&] { return Cluster::borrow(fortran_handle); })) {}

  [[nodiscard]] int rank() const { return cluster_.rank(); }

  [[nodiscard]] Resources serve(Resources resources) const {
    resources.cluster = &cluster_;
    return resources;
  }

  /// Ends the others' calls with this cause, unless they know of one already.
  void fail(const std::string& cause, bool is_input_error) const {
    Gil().without([&] {
      try {
        cluster_.run([&] { is_input_error ? throw InputError(cause) : throw ClusterError(cause); });
      } catch (const std::exception&) {
        return;  // It is ours, and Python raises the original.
      }
    });
  }

  void close() {
    Gil().without([&] { cluster_ = Cluster(); });
  }

 private:
  Cluster cluster_;
};

}  // namespace

void bind_cluster(nb::module_& module) {
  nb::class_<BorrowedCluster>(module, "Cluster")
      .def(nb::init<int>())
      .def_prop_ro("rank", &BorrowedCluster::rank)
      .def("serve", &BorrowedCluster::serve)
      .def("fail", &BorrowedCluster::fail)
      .def("close", &BorrowedCluster::close);
}

}  // namespace shardboost::python
