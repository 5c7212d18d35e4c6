#include "input/data_paths.hpp"

#include <arrow/util/uri.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "input/arrow_column.hpp"
#include "input/arrow_status.hpp"

namespace shardboost::cli {
namespace {

/// A file with its folders' columns after its own.
class PartitionedFile final : public TableFile {
 public:
  PartitionedFile(std::unique_ptr<TableFile> file, const std::vector<PartitionColumn>& partition)
      : TableFile({.path = file->path(), .bytes = {}, .owner = nullptr}),
        file_(std::move(file)),
        names_(file_->names()) {
    for (const auto& [name, value] : partition) {
      if (std::ranges::count(names_, name) > 0) continue;
      names_.push_back(name);
      values_.push_back(value);
    }
  }

  [[nodiscard]] const std::vector<std::string>& names() const override { return names_; }
  [[nodiscard]] bool has_header_line() const override { return file_->has_header_line(); }
  [[nodiscard]] Index rows_estimate() const override { return file_->rows_estimate(); }
  [[nodiscard]] std::string remarks() const override { return file_->remarks(); }
  void keep_only(const FilePart& part, Pace pace) override { file_->keep_only(part, pace); }

  FileContents read(const std::vector<FileColumn>& columns, ThreadPool& pool) override {
    return completed(file_->read(own(columns), pool), columns, {});
  }

  FileContents read_batch(const std::vector<FileColumn>& columns,
                          const std::vector<std::size_t>& kept, ThreadPool& pool) override {
    std::vector<std::size_t> own_kept = kept;
    std::erase_if(own_kept, [&](std::size_t position) { return !is_own(position); });
    return completed(file_->read_batch(own(columns), own_kept, pool), columns, kept);
  }

 private:
  [[nodiscard]] bool is_own(std::size_t position) const { return position < file_->names().size(); }

  [[nodiscard]] std::vector<FileColumn> own(std::vector<FileColumn> columns) const {
    std::erase_if(columns, [&](FileColumn column) { return !is_own(column.position); });
    return columns;
  }

  [[nodiscard]] FileContents completed(FileContents contents,
                                       const std::vector<FileColumn>& columns,
                                       const std::vector<std::size_t>& kept) const {
    const auto cells = [&](std::size_t position) {
      return std::vector<std::string_view>(contents.rows.lines.rows(),
                                           values_[position - file_->names().size()]);
    };
    for (Index k = 0; k < std::ssize(columns); ++k) {
      if (is_own(columns[k].position)) continue;
      contents.columns.insert(contents.columns.begin() + k, std::vector<Piece>())
          ->push_back(parse_cells(cells(columns[k].position), columns[k].reading));
    }
    for (Index k = 0; k < std::ssize(kept); ++k) {
      if (is_own(kept[k])) continue;
      contents.kept.insert(contents.kept.begin() + k,
                           text_column({text_array(cells(kept[k]), path())}));
    }
    return contents;
  }

  std::unique_ptr<TableFile> file_;
  std::vector<std::string> names_;
  std::vector<std::string> values_;
};

std::vector<PartitionColumn> with_folder(std::vector<PartitionColumn> partition,
                                         const std::string& folder) {
  const std::size_t sign = folder.find('=');
  if (sign == std::string::npos) return partition;
  std::string value = arrow::util::UriUnescape(folder.substr(sign + 1));
  if (value == "__HIVE_DEFAULT_PARTITION__") value.clear();
  partition.push_back({arrow::util::UriUnescape(folder.substr(0, sign)), std::move(value)});
  return partition;
}

void add_folder(const DataPath& folder, std::vector<DataPath>& files) {
  if (std::filesystem::exists(std::filesystem::path(folder.path) / "_delta_log")) {
    throw InputError(folder.path +
                     ": is a Delta table, whose files also hold replaced and deleted rows; save "
                     "it as plain Parquet");
  }
  std::vector<std::filesystem::path> entries;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path))
    entries.push_back(entry);
  std::ranges::sort(
      entries, [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  for (const std::filesystem::path& entry : entries) {
    const std::string name = entry.filename();
    // Spark makes folders such as `_c0=1`.
    if (name.starts_with('.') || (name.starts_with('_') && name.find('=') > name.size())) continue;
    if (is_directory(entry)) {
      add_folder({entry, with_folder(folder.partition, name)}, files);
    } else if (file_size(entry) > 0) {
      files.push_back({entry, folder.partition});
    }
  }
}

}  // namespace

std::unique_ptr<TableFile> DataPath::open(const Opening& opening) const {
  std::unique_ptr<TableFile> file = open_table_file(path, opening);
  if (!part.portion.is_whole()) file->keep_only(part, opening.pace);
  if (partition.empty() || file->is_sparse()) return file;
  return std::make_unique<PartitionedFile>(std::move(file), partition);
}

std::vector<DataPath> find_data(const std::vector<std::string>& paths) try {
  std::vector<DataPath> files;
  for (const std::string& path : paths) {
    if (access(path.c_str(), R_OK) != 0) throw system_failure(path);
    const std::size_t before = files.size();
    if (std::filesystem::is_directory(path)) {
      add_folder({path}, files);
    } else {
      files.push_back({path});
    }
    if (files.size() == before) throw InputError(path + ": the folder has no files of data");
  }
  return files;
} catch (const std::filesystem::filesystem_error& error) {
  throw InputError(error.path1().string() + ": " + error.code().message());
}

}  // namespace shardboost::cli
