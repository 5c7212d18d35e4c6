#include "training/row_roles.hpp"

#include <algorithm>
#include <memory>
#include <numeric>

namespace shardboost {
namespace {

constexpr Index role_block_rows = Index{1} << 16;

Buffer<std::uint32_t> list_run(Stream& stream, Index first, Index count) {
  Buffer<std::uint32_t> list(stream, count);
  stream.upload_planes(list.data(), {.count = count, .element_bytes = sizeof(std::uint32_t)},
                       [&](Range block, std::byte* out, std::size_t /*pitch*/) {
                         auto* positions = reinterpret_cast<std::uint32_t*>(out);
                         std::iota(positions, positions + block.size(), first + block.begin);
                       });
  return list;
}

Buffer<std::uint32_t> list_tested(Stream& stream, const Role* roles, Index rows) {
  std::vector<Index> starts(divide_up(rows, role_block_rows) + 1);
  stream.pool().run_ranges(rows, role_block_rows, [&](Range block, int /*worker*/) {
    starts[block.begin / role_block_rows + 1] =
        std::count(roles + block.begin, roles + block.end, tested);
  });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  const auto list = std::make_unique_for_overwrite<std::uint32_t[]>(starts.back());
  stream.pool().run_ranges(rows, role_block_rows, [&](Range block, int /*worker*/) {
    // No branch on the role, which cannot be predicted.
    Index next = starts[block.begin / role_block_rows];
    const Index end = starts[block.begin / role_block_rows + 1];
    for (Index row = block.begin; next < end; ++row) {
      list[next] = static_cast<std::uint32_t>(row);
      next += roles[row] == tested ? 1 : 0;
    }
  });
  return {stream, Span<const std::uint32_t>(list.get(), starts.back())};
}

}  // namespace

RowRoles::RowRoles(Stream& stream, const Problem& problem, const ShardRows& rows,
                   const std::vector<int>& folds)
    : roles(stream, std::ssize(folds) * rows.pitch()), held_out(folds.size()) {
  const Range part = rows.part();
  const auto host = std::make_unique_for_overwrite<Role[]>(rows.count());
  std::fill(host.get() + part.size(), host.get() + rows.count(), tested);
  for (std::size_t k = 0; k < folds.size(); ++k) {
    if (folds[k] == Problem::all_rows) {
      std::fill_n(host.get(), part.size(), Role{1});
      for (std::size_t table = 1; table < problem.tables.size(); ++table) {
        held_out[k].push_back(list_run(stream, rows.start(table), rows.part(table).size()));
      }
    } else {
      stream.pool().run_ranges(part.size(), role_block_rows, [&](Range block, int /*worker*/) {
        problem.folds->read_roles(folds[k], {part.begin + block.begin, part.begin + block.end},
                                  host.get() + block.begin);
      });
      held_out[k].push_back(list_tested(stream, host.get(), part.size()));
    }
    if (rows.count() > 0) stream.upload(roles.data() + k * rows.pitch(), host.get(), rows.count());
  }
}

}  // namespace shardboost
