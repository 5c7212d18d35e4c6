#include "input/table_file.hpp"

#include <arrow/buffer_builder.h>
#include <arrow/io/buffered.h>
#include <arrow/io/compressed.h>
#include <arrow/io/file.h>
#include <arrow/util/compression.h>
#include <fmt/core.h>
#include <sys/mman.h>

#include <array>
#include <cstdio>
#include <filesystem>

#include "input/arrow_status.hpp"
#include "input/text_file.hpp"

namespace shardboost::cli {
namespace {

using namespace std::string_view_literals;
using Buffer = std::shared_ptr<arrow::Buffer>;

constexpr std::array<std::pair<std::string_view, std::string_view>, 5> unread_formats = {{
    {"\xff\xfe", "is UTF-16 text; save it as UTF-8"},
    {"\xfe\xff", "is UTF-16 text; save it as UTF-8"},
    {"PK\x03\x04", "is a spreadsheet or a zip archive; save or unpack the table as CSV"},
    {"\xfd\x37zXZ", "is compressed with xz; unpack it, or use gzip or zstd"},
    {"BZh91AY", "is compressed with bzip2; unpack it, or use gzip or zstd"},
}};

/// Enough for the longest magic word.
constexpr std::int64_t head_bytes = 8;

/// A pipe or a device. Arrow's own files must be able to seek.
class PipeStream final : public arrow::io::InputStream {
 public:
  explicit PipeStream(std::string path)
      : path_(std::move(path)), file_(std::fopen(path_.c_str(), "rb"), &std::fclose) {
    if (!file_) throw system_failure(path_);
  }

  arrow::Status Close() override { return arrow::Status::OK(); }
  [[nodiscard]] bool closed() const override { return false; }
  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override { return position_; }

  arrow::Result<std::int64_t> Read(std::int64_t size, void* out) override {
    const auto count = static_cast<std::int64_t>(std::fread(out, 1, size, file_.get()));
    if (std::ferror(file_.get()) != 0) throw system_failure(path_);
    position_ += count;
    return count;
  }

  arrow::Result<Buffer> Read(std::int64_t size) override {
    ARROW_ASSIGN_OR_RAISE(auto buffer, arrow::AllocateResizableBuffer(size));
    ARROW_ASSIGN_OR_RAISE(const std::int64_t count, Read(size, buffer->mutable_data()));
    ARROW_RETURN_NOT_OK(buffer->Resize(count));
    return Buffer(std::move(buffer));
  }

 private:
  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::int64_t position_ = 0;
};

/// A file's contents before their format is known.
class Source {
 public:
  explicit Source(std::string path) : path_(std::move(path)) {
    const auto pipe = std::make_shared<PipeStream>(path_);
    if (std::filesystem::is_regular_file(path_) && std::filesystem::file_size(path_) > 0) {
      const auto map =
          checked(arrow::io::MemoryMappedFile::Open(path_, arrow::io::FileMode::READ), path_);
      mapped_ = checked(map->Read(checked(map->GetSize(), path_)), path_);
    }
    set_stream(pipe);
  }

  [[nodiscard]] bool starts_with(std::string_view magic) const { return head_.starts_with(magic); }

  void decompress(arrow::Compression::type type) {
    const auto codec = checked(arrow::util::Codec::Create(type), path_);
    mapped_ = nullptr;
    set_stream(checked(arrow::io::CompressedInputStream::Make(codec.get(), stream_), path_));
  }

  /// Leaves a stream as it is, unless the contents are needed `whole`.
  FileBytes take(bool whole) {
    if (mapped_) return {path_, std::string_view(*mapped_), mapped_, true};
    if (!whole) return {.path = path_, .bytes = {}, .owner = nullptr, .stream = stream_};
    constexpr std::int64_t step = 1 << 20;
    arrow::BufferBuilder bytes;
    for (std::int64_t count = step; count > 0; bytes.UnsafeAdvance(count)) {
      check(bytes.Reserve(step), path_);
      count = checked(stream_->Read(step, bytes.mutable_data() + bytes.length()), path_);
    }
    const Buffer buffer = checked(bytes.Finish(/*shrink_to_fit=*/false), path_);
    return {path_, std::string_view(*buffer), buffer};
  }

 private:
  void set_stream(std::shared_ptr<arrow::io::InputStream> raw) {
    stream_ = checked(arrow::io::BufferedInputStream::Create(
                          head_bytes, arrow::default_memory_pool(), std::move(raw)),
                      path_);
    head_ = checked(stream_->Peek(head_bytes), path_);
  }

  std::string path_;
  Buffer mapped_;
  std::shared_ptr<arrow::io::InputStream> stream_;
  std::string head_;
};

std::unique_ptr<TableFile> open_text(FileBytes file, const Opening& opening) {
  TextWindow body(file.bytes, file.stream, file.path);
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (body.front(byte_order_mark.size()) == byte_order_mark) body.drop(byte_order_mark.size());
  const std::string_view start = body.front_lines(batch_bytes);
  if (start.empty() && !body.ends_with(start)) {
    throw InputError(fmt::format("{}: is no table, since its first {} MiB have no line end",
                                 file.path, batch_bytes >> 20U));
  }
  if (is_libsvm(start)) return open_libsvm(std::move(file), std::move(body));
  return open_csv(std::move(file), std::move(body), opening);
}

}  // namespace

void TableFile::release_pages() const {
  if (file_.mapped) madvise(const_cast<char*>(bytes().data()), bytes().size(), MADV_DONTNEED);
}

std::unique_ptr<TableFile> open_table_file(const std::string& path, const Opening& opening) {
  Source source(path);
  if (source.starts_with("\x1f\x8b")) source.decompress(arrow::Compression::GZIP);
  if (source.starts_with("\x28\xb5\x2f\xfd")) source.decompress(arrow::Compression::ZSTD);
  for (const auto& [magic, problem] : unread_formats) {
    if (source.starts_with(magic)) throw InputError(fmt::format("{}: {}", path, problem));
  }

  // These two have their index at the end.
  const bool may_be_parquet = source.starts_with("PAR1");
  const bool arrow_file = source.starts_with("ARROW1\0"sv);
  const bool arrow_stream = source.starts_with("\xff\xff\xff\xff");
  FileBytes file =
      source.take(may_be_parquet || arrow_file || (arrow_stream && opening.pace == Pace::whole));
  // A CSV header may begin with either magic word, but no control character follows it there.
  if (source.starts_with("PAR1\x15") || (may_be_parquet && file.bytes.ends_with("PAR1"))) {
    return open_parquet(std::move(file));
  }
  if (arrow_file || arrow_stream) return open_arrow_ipc(std::move(file));
  return open_text(std::move(file), opening);
}

}  // namespace shardboost::cli
