// Ownership and offsets, on streams made by hand. Python's tests try every type against pyarrow.

#include "shardboost/arrow.hpp"

#include <gmock/gmock.h>

#include <array>
#include <cerrno>
#include <vector>

#include "data/arrow_abi.hpp"
#include "data/long_integers.hpp"
#include "data/number_reader.hpp"
#include "support/refusal.hpp"

namespace shardboost {
namespace {

/// Batches of one column "x", which counts what has been handed out and not released.
class ArrowImport : public ::testing::Test {
 protected:
  /// Each batch has two rows, from its offset in a column that itself starts at the second value.
  ArrowArrayStream stream(std::vector<Index> batch_offsets) {
    offsets_ = std::move(batch_offsets);
    ++held;
    return {.get_schema = get_schema,
            .get_next = get_next,
            .get_last_error = [](ArrowArrayStream*) { return "the disk is gone"; },
            .release = release<ArrowArrayStream>,
            .private_data = this};
  }

  static std::vector<double> values_of(const Table& table) {
    const Column& column = table.columns.at(0);
    std::vector<double> values(table.rows);
    NumberReader({column, table.rows, "column", CellError::Source::data}, column)
        .read({0, table.rows}, values.data());
    return values;
  }

  std::array<std::int32_t, 10> cells{0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
  std::array<const void*, 2> buffers{nullptr, cells.data()};
  ArrowSchema field = described("i", "x");
  int held = 0;

 private:
  static ArrowSchema described(const char* format, const char* name) {
    ArrowSchema schema{};
    schema.format = format;
    schema.name = name;
    return schema;
  }

  template <class T>
  static void release(T* structure) {
    --static_cast<ArrowImport*>(structure->private_data)->held;
    structure->release = nullptr;
  }

  template <class T>
  int hand_out(T* structure, T** children) {
    structure->n_children = 1;
    structure->children = children;
    structure->release = release<T>;
    structure->private_data = this;
    ++held;
    return 0;
  }

  static int get_schema(ArrowArrayStream* stream, ArrowSchema* schema) {
    auto& self = *static_cast<ArrowImport*>(stream->private_data);
    *schema = described("+s", nullptr);
    return self.hand_out(schema, &self.field_address_);
  }

  /// Fails at a negative offset.
  static int get_next(ArrowArrayStream* stream, ArrowArray* batch) {
    auto& self = *static_cast<ArrowImport*>(stream->private_data);
    *batch = {};
    if (self.next_ == self.offsets_.size()) return 0;
    batch->offset = self.offsets_[self.next_++];
    batch->length = 2;
    return batch->offset < 0 ? EIO : self.hand_out(batch, &self.column_address_);
  }

  ArrowArray column_{9, -1, 1, 2, 0, buffers.data(), nullptr, nullptr, nullptr, nullptr};
  ArrowSchema* field_address_ = &field;
  ArrowArray* column_address_ = &column_;
  std::vector<Index> offsets_;
  std::size_t next_ = 0;
};

TEST_F(ArrowImport, ViewsChunksThatLieEndToEndAndHoldsThem) {
  ArrowArrayStream source = stream({1, 3});
  Table table = import_arrow(source);
  EXPECT_EQ(table.columns.at(0).data, &cells[2]);
  EXPECT_THAT(values_of(table), ::testing::ElementsAre(2, 3, 4, 5));
  EXPECT_EQ(held, 2);
  table = {};
  EXPECT_EQ(held, 0);
  EXPECT_THAT(refusal([&] { return import_arrow(source); }), ::testing::HasSubstr("already"));
}

TEST_F(ArrowImport, LetsGoOfWhatItHasCopied) {
  const std::array<std::uint8_t, 2> valid{0b1111'1001, 0b10};
  buffers[0] = valid.data();
  ArrowArrayStream source = stream({7, 1});
  const Table table = import_arrow(source);
  EXPECT_THAT(values_of(table),
              ::testing::ElementsAre(::testing::IsNan(), 9, ::testing::IsNan(), 3));
  EXPECT_EQ(held, 0);
}

TEST_F(ArrowImport, ReleasesEverythingIfTheStreamFails) {
  ArrowArrayStream source = stream({0, -1});
  EXPECT_THAT(refusal([&] { return import_arrow(source); }), ::testing::HasSubstr("disk is gone"));
  EXPECT_EQ(held, 0);
}

TEST_F(ArrowImport, ReleasesEverythingIfATypeIsRefused) {
  field.format = "+l";
  ArrowArrayStream source = stream({0});
  EXPECT_THAT(refusal([&] { return import_arrow(source); }), ::testing::HasSubstr("\"x\""));
  EXPECT_EQ(held, 0);
}

static_assert(!is_rounded(std::int64_t{1} << 53) && is_rounded((std::int64_t{1} << 53) + 1));
static_assert(!is_rounded(INT64_MIN) && is_rounded(INT64_MIN + 1) && is_rounded(UINT64_MAX));

}  // namespace
}  // namespace shardboost
