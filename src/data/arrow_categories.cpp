#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <unordered_map>
#include <utility>

#include "data/arrow_column.hpp"
#include "data/number_reader.hpp"
#include "data/text.hpp"

namespace shardboost {
namespace {

/// Numbers texts in the order in which they first come.
class ArrowWords {
 public:
  /// Empty text is missing.
  std::int32_t code(std::string_view text) {
    if (text.empty()) return -1;
    if (const auto found = codes_.find(text); found != codes_.end()) return found->second;
    const auto code = static_cast<std::int32_t>(words_.size());
    codes_.emplace(words_.emplace_back(text), code);
    return code;
  }

  std::vector<std::string> take() && {
    return {std::make_move_iterator(words_.begin()), std::make_move_iterator(words_.end())};
  }

 private:
  /// A deque never moves its strings, which the keys view.
  std::deque<std::string> words_;
  std::unordered_map<std::string_view, std::int32_t> codes_;
};

template <class Offset>
std::string_view text_between_offsets(const ArrowChunk& chunk, Index row) {
  const auto begin = chunk.at<Offset>(row);
  return {chunk.buffer(2) + begin, static_cast<std::size_t>(chunk.at<Offset>(row + 1) - begin)};
}

/// A view has short text in itself, and says which buffer has longer text.
std::string_view text_of_view(const ArrowChunk& chunk, Index row) {
  struct View {
    std::int32_t length, prefix, buffer, offset;
  };
  constexpr int longest_inside = sizeof(View) - sizeof(View::length);
  const auto view = chunk.at<View>(row);
  return {view.length <= longest_inside ? chunk.address(row, sizeof(View)) + sizeof(View::length)
                                        : chunk.buffer(2 + view.buffer) + view.offset,
          static_cast<std::size_t>(view.length)};
}

template <class T>
std::string text_of_number(const ArrowChunk& chunk, Index row) {
  return stored_text(chunk.at<T>(row));
}

std::string_view text_of_boolean(const ArrowChunk& chunk, Index row) {
  return chunk.bit(row) ? "true" : "false";
}

using ChunkEncoder = void (*)(const ArrowChunk&, ArrowWords&, std::int32_t* codes);

template <auto text_at>
void encode_chunk(const ArrowChunk& chunk, ArrowWords& words, std::int32_t* codes) {
  for (Index row = 0; row < chunk.rows(); ++row) {
    codes[row] = chunk.is_null(row) ? -1 : words.code(text_at(chunk, row));
  }
}

/// Null for other types than text and bytes.
ChunkEncoder text_encoder(std::string_view format) {
  if (format == "u" || format == "z") return encode_chunk<text_between_offsets<std::int32_t>>;
  if (format == "U" || format == "Z") return encode_chunk<text_between_offsets<std::int64_t>>;
  if (format == "vu" || format == "vz") return encode_chunk<text_of_view>;
  return nullptr;
}

/// Null for a type whose values have no one spelling.
ChunkEncoder dictionary_encoder(const ArrowSchema& values) {
  const std::string_view format = values.format;
  if (values.dictionary != nullptr) return nullptr;
  if (format == "b") return encode_chunk<text_of_boolean>;
  if (format == "n") {
    return [](const ArrowChunk& chunk, ArrowWords&, std::int32_t* codes) {
      std::fill_n(codes, chunk.rows(), -1);
    };
  }
  const auto type = plain_arrow_type(format);
  if (!type) return text_encoder(format);
  return with_stored_type(
      *type, []<class T>(T) -> ChunkEncoder { return encode_chunk<text_of_number<T>>; });
}

/// Chunks often share a dictionary, though each has its own description of it.
bool is_same_array(const ArrowArray& a, const ArrowArray& b) {
  return a.length == b.length && a.offset == b.offset && a.n_buffers == b.n_buffers &&
         std::equal(a.buffers, a.buffers + a.n_buffers, b.buffers);
}

template <class Position>
ImportedColumn decode_dictionaries(const ArrowColumn& source, ChunkEncoder encode,
                                   ArrowWords& words) {
  const ArrowArray* dictionary = nullptr;
  std::vector<std::int32_t> entries;
  const auto decode = [&](const ArrowChunk chunk, std::int32_t* codes) {
    if (dictionary == nullptr || !is_same_array(*dictionary, *chunk.array().dictionary)) {
      dictionary = chunk.array().dictionary;
      entries.resize(dictionary->length);
      encode(ArrowChunk(*dictionary), words, entries.data());
    }
    for (Index row = 0; row < chunk.rows(); ++row) {
      const auto position = chunk.at<Position>(row);
      if (chunk.is_null(row)) {
        codes[row] = -1;
      } else if (std::cmp_greater_equal(position, 0) && std::cmp_less(position, entries.size())) {
        codes[row] = entries[static_cast<std::make_unsigned_t<Position>>(position)];
      } else {
        throw InputError(
            fmt::format("the column {} is damaged: it has the code {}, but only {} categories",
                        quote(source.name), position, entries.size()));
      }
    }
  };
  return convert_chunks<std::int32_t>(source, ColumnType::category, decode);
}

std::optional<ImportedColumn> encode_column(const ArrowColumn& source, ArrowWords& words) {
  const ArrowSchema* const dictionary = source.schema->dictionary;
  const ChunkEncoder encode =
      dictionary == nullptr ? text_encoder(source.format()) : dictionary_encoder(*dictionary);
  if (encode == nullptr) return std::nullopt;
  if (dictionary == nullptr) {
    return convert_chunks<std::int32_t>(
        source, ColumnType::category,
        [&](const ArrowChunk& chunk, std::int32_t* codes) { encode(chunk, words, codes); });
  }
  const auto positions = plain_arrow_type(source.format());
  if (!positions) return std::nullopt;
  return with_stored_type(*positions, [&]<class T>(T) -> std::optional<ImportedColumn> {
    if constexpr (std::is_integral_v<T>) return decode_dictionaries<T>(source, encode, words);
    return std::nullopt;
  });
}

}  // namespace

std::optional<ImportedColumn> import_arrow_categories(const ArrowColumn& source) {
  ArrowWords words;
  std::optional<ImportedColumn> imported = encode_column(source, words);
  if (imported) imported->column.categories = std::move(words).take();
  return imported;
}

}  // namespace shardboost
