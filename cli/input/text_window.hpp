#pragma once

#include <arrow/io/interfaces.h>

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "input/arrow_status.hpp"

namespace shardboost::cli {

/// The text of a file that is still to be read, of which a stream's is fetched as it is asked for.
class TextWindow {
 public:
  TextWindow(std::string_view whole, std::shared_ptr<arrow::io::InputStream> stream,
             std::string path)
      : text_(whole), stream_(std::move(stream)), path_(std::move(path)) {}

  /// The next `size` bytes, or all that are left. Ends the life of earlier views.
  std::string_view front(std::size_t size) {
    // One byte more shows whether the text goes on.
    if (stream_ && text_.size() <= size) fetch(size + 1);
    return text_.substr(0, size);
  }

  /// Whether nothing follows what `front` gave.
  [[nodiscard]] bool ends_with(std::string_view front) const {
    return front.size() == text_.size();
  }

  void drop(std::size_t size) { text_.remove_prefix(size); }

 private:
  void fetch(std::size_t size) {
    std::size_t filled = text_.size();
    fetched_.erase(0, fetched_.size() - filled);
    fetched_.resize(size);
    while (stream_ && filled < size) {
      const auto wanted = static_cast<std::int64_t>(size - filled);
      const std::int64_t count = checked(stream_->Read(wanted, &fetched_[filled]), path_);
      filled += count;
      if (count == 0) stream_ = nullptr;
    }
    fetched_.resize(filled);
    text_ = fetched_;
  }

  std::string_view text_;
  std::shared_ptr<arrow::io::InputStream> stream_;
  std::string path_;
  std::string fetched_;
};

}  // namespace shardboost::cli
