#include "data/label_columns.hpp"

#include <fmt/format.h>

#include <array>
#include <unordered_map>
#include <utility>

#include "data/number_reader.hpp"
#include "data/text.hpp"

namespace shardboost {
namespace {

template <class T>
std::vector<T> all_numbers(const Cells& cells, const Column& column) {
  std::vector<T> values(cells.rows());
  if (!values.empty()) NumberReader(cells, column).read({0, cells.rows()}, values.data());
  return values;
}

}  // namespace

std::vector<std::int32_t> share_dictionary(std::vector<std::string>& entries, const Peers& peers) {
  Message own;
  own.put(entries);
  entries.clear();
  std::unordered_map<std::string, std::int32_t> positions;
  std::vector<std::int32_t> moves;
  for (int rank = 0; std::string& bytes : peers.gather(own.bytes())) {
    for (std::string& entry : Message(std::move(bytes)).next<std::vector<std::string>>()) {
      const auto [place, is_new] = positions.try_emplace(entry, entries.size());
      if (is_new) entries.push_back(std::move(entry));
      if (rank == peers.rank()) moves.push_back(place->second);
    }
    ++rank;
  }
  return moves;
}

ColumnSharer::ColumnSharer(Sharing sharing, Index own_rows, CellError::Source source)
    : whole_(sharing.whole),
      source_(source),
      part_(sharing.peers, own_rows),
      held_(whole_ ? TablePart(Peers(), part_.rows()) : part_) {}

/// A process with no rows has no say.
ColumnType ColumnSharer::common_type(const Column& own, std::string_view role) const {
  const bool text = own.type == ColumnType::category;
  std::array<int, 3> seen = {text, !text, own.type != ColumnType::float32};
  if (part_.own().size() == 0) seen = {};
  part_.peers().all_reduce(seen, ReduceOp::max);
  const auto [any_text, any_numbers, any_wider] = seen;
  if (any_text != 0 && any_numbers != 0) {
    throw InputError(
        fmt::format("the {} {} is text on some ranks and numbers on others; give it one type", role,
                    quote(own.name)));
  }
  if (any_text != 0) return ColumnType::category;
  return any_wider != 0 ? ColumnType::float64 : ColumnType::float32;
}

template <class T>
void ColumnSharer::keep(std::vector<T> values, Column& column) {
  if (whole_) values = part_.peers().concatenate(std::move(values));
  column.data = values.data();
  column.stride = sizeof(T);
  column.listed_rows.reset();
  storage_->emplace_back(std::move(values));
}

const Column& ColumnSharer::share(const Column& own, std::string_view role) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): a dictionary can be large.
  if (part_.peers().alone()) return own;
  const Cells cells(own, part_.own().size(), role, source_);
  Column& column = columns_.emplace_back(own);
  column.type = common_type(own, role);
  if (column.type == ColumnType::category) {
    const std::vector<std::int32_t> moves = share_dictionary(column.categories, part_.peers());
    std::vector<std::int32_t> codes(cells.rows());
    for (Index row = 0; row < cells.rows(); ++row) {
      const std::size_t slot = cells.slot_at(row);
      codes[row] = slot == 0 ? -1 : moves[slot - 1];
    }
    keep(std::move(codes), column);
  } else if (column.type == ColumnType::float32) {
    keep(all_numbers<float>(cells, own), column);
  } else {
    keep(all_numbers<double>(cells, own), column);
  }
  return column;
}

const Column* ColumnSharer::share(const std::optional<Column>& own, std::string_view role) {
  return own ? &share(*own, role) : nullptr;
}

}  // namespace shardboost
