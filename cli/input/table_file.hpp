#pragma once

#include <arrow/io/type_fwd.h>
#include <arrow/type_fwd.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "input/libsvm_text.hpp"
#include "input/piece.hpp"
#include "input/portion.hpp"
#include "input/row_places.hpp"
#include "shardboost/runtime/thread_pool.hpp"

namespace shardboost::cli {

/// A file's contents: mapped, decompressed or still to come.
struct FileBytes {
  std::string path;
  std::string_view bytes;
  std::shared_ptr<const void> owner;
  bool mapped = false;
  /// If set, the contents come from this instead.
  std::shared_ptr<arrow::io::InputStream> stream = nullptr;
};

/// Which of `TableFile::read` and `TableFile::read_batch` is to be used.
enum class Pace : std::uint8_t { whole, batches };

/// About how much of a file makes a batch.
inline constexpr std::size_t batch_bytes = 16 << 20;

/// What becomes of a CSV line that has separators and no values. Empty lines are always skipped.
enum class BareRows : std::uint8_t { skip, keep };

struct Opening {
  Pace pace = Pace::whole;
  BareRows bare_rows = BareRows::skip;
  /// What the user gave of it.
  Notation notation = {};
};

/// The rows of a file that one process reads.
struct FilePart {
  Portion portion = {};
  /// The sum of `TableFile::count_lines` over the earlier portions, if it was sure of all.
  std::optional<Index> lines_before = std::nullopt;
};

struct FileColumn {
  std::size_t position = 0;
  Reading reading = Reading::automatic;
};

struct FileContents {
  /// The pieces of each column that was asked for.
  std::vector<std::vector<Piece>> columns;
  FileRows rows;
  std::vector<std::string> warnings = {};
  /// The columns that were to be kept as they are: text from CSV, else of their own types.
  std::vector<std::shared_ptr<arrow::ChunkedArray>> kept = {};
  /// The features of a sparse file.
  SparseRows entries = {};
  /// Whether the file has no more rows.
  bool last = true;
};

/// One file in any format. Throws InputError, naming the file, for whatever is wrong with it.
class TableFile {
 public:
  explicit TableFile(FileBytes file) : file_(std::move(file)) {}
  virtual ~TableFile() = default;
  TableFile(const TableFile&) = delete;
  TableFile& operator=(const TableFile&) = delete;

  [[nodiscard]] const std::string& path() const { return file_.path; }
  /// Empty for a column that has no name.
  [[nodiscard]] virtual const std::vector<std::string>& names() const = 0;
  /// Whether the names are the file's first line, which users may not expect.
  [[nodiscard]] virtual bool has_header_line() const = 0;
  /// Whether the features come as entries. The columns are then `libsvm_label` and perhaps
  /// `libsvm_query`.
  [[nodiscard]] virtual bool is_sparse() const { return false; }
  /// 0 if it would take reading the file.
  [[nodiscard]] virtual Index rows_estimate() const { return 0; }
  /// How the file was taken, if that is not the plain way.
  [[nodiscard]] virtual std::string remarks() const { return {}; }

  /// The lines in a portion of text, found without reading the rest. Nothing if that cannot be
  /// done, as when the portion ends in a quoted cell.
  virtual std::optional<Index> count_lines(Portion /*portion*/) { return 0; }
  /// Call it before reading. A stream that is read in batches cannot be divided, and goes whole to
  /// the portion that has its start.
  virtual void keep_only(const FilePart& part, Pace pace) = 0;

  /// No column may be asked for twice in one call.
  virtual FileContents read(const std::vector<FileColumn>& columns, ThreadPool& pool) = 0;
  /// The next rows, which may be none. Each call must ask for the same columns.
  virtual FileContents read_batch(const std::vector<FileColumn>& columns,
                                  const std::vector<std::size_t>& kept, ThreadPool& pool) = 0;

 protected:
  [[nodiscard]] std::string_view bytes() const { return file_.bytes; }
  [[nodiscard]] const std::shared_ptr<arrow::io::InputStream>& stream() const {
    return file_.stream;
  }
  /// Takes what has been read of a mapped file out of the process's memory. It stays readable.
  void release_pages() const;

 private:
  FileBytes file_;
};

/// The contents decide the format and the compression, so pipes and any extension work.
std::unique_ptr<TableFile> open_table_file(const std::string& path, const Opening& opening);

std::unique_ptr<TableFile> open_parquet(FileBytes file);
std::unique_ptr<TableFile> open_arrow_ipc(FileBytes file);

inline constexpr std::string_view libsvm_label = "label";
inline constexpr std::string_view libsvm_query = "qid";

/// How an Arrow IPC file starts; a stream does not.
inline constexpr std::string_view arrow_file_magic = "ARROW1";

}  // namespace shardboost::cli
