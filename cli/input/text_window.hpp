#pragma once

#include <arrow/io/interfaces.h>

#include <algorithm>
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

  /// The same, cut after its last line end if more text follows. Empty if it has none.
  std::string_view front_lines(std::size_t size) {
    const std::string_view text = front(size);
    return ends_with(text) ? text : text.substr(0, text.find_last_of("\r\n") + 1);
  }

  std::string_view rest() { return front(fetched_->max_size()); }

  /// Whether nothing follows what `front` gave.
  [[nodiscard]] bool ends_with(std::string_view front) const {
    return front.size() == text_.size();
  }

  void drop(std::size_t size) { text_.remove_prefix(size); }
  /// Ends the text after `size` bytes, which `front` must have given.
  void end_at(std::size_t size) {
    text_ = text_.substr(0, size);
    stream_ = nullptr;
  }

 private:
  void fetch(std::size_t size) {
    constexpr std::size_t step = 1 << 20;
    std::string& text = *fetched_;
    text.erase(0, text.size() - text_.size());
    while (stream_ && text.size() < size) {
      const std::size_t filled = text.size();
      text.resize(std::min(size, filled + step));
      const auto wanted = static_cast<std::int64_t>(text.size() - filled);
      const std::int64_t count = checked(stream_->Read(wanted, &text[filled]), path_);
      text.resize(filled + count);
      if (count == 0) stream_ = nullptr;
    }
    text_ = text;
  }

  std::string_view text_;
  std::shared_ptr<arrow::io::InputStream> stream_;
  std::string path_;
  /// On the heap, so that `text_` survives a move.
  std::unique_ptr<std::string> fetched_ = std::make_unique<std::string>();
};

}  // namespace shardboost::cli
