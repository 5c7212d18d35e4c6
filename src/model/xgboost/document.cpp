#include "model/xgboost/document.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "data/text.hpp"
#include "shardboost/xgboost.hpp"

namespace shardboost {
namespace xgboost {
namespace {

/// The type and the big-endian length of the first key, as XGBoost writes them.
constexpr std::string_view ubjson_start{"{L\0\0\0\0\0\0\0\7learner", 17};

/// Reads a document and keeps nothing. It refuses what the parser would spend far more memory on
/// than the document has bytes: deep nesting, and UBJSON's long lists of values that take no bytes.
class Audit {
 public:
  explicit Audit(std::size_t bytes) : bytes_(bytes) {}

  static bool null() { return true; }
  static bool boolean(bool /*value*/) { return true; }
  static bool number_integer(std::int64_t /*value*/) { return true; }
  static bool number_unsigned(std::uint64_t /*value*/) { return true; }
  static bool number_float(float /*value*/, const std::string& /*text*/) { return true; }
  static bool string(const std::string& /*value*/) { return true; }
  static bool binary(const Json::binary_t& /*value*/) { return true; }
  static bool key(const std::string& /*value*/) { return true; }
  bool start_object(std::size_t size) { return start_array(size); }
  bool end_object() { return end_array(); }

  bool start_array(std::size_t size) {
    constexpr int max_nesting = 16;
    constexpr auto unknown_size = static_cast<std::size_t>(-1);
    if (++depth_ > max_nesting) throw InputError("it is nested too deeply");
    if (size == unknown_size) return true;
    if (size > bytes_ - promised_) throw InputError("its lists are longer than it is");
    promised_ += size;
    return true;
  }

  bool end_array() {
    --depth_;
    return true;
  }

  [[nodiscard]] bool parse_error(std::size_t byte, const std::string& /*token*/,
                                 const Json::exception& /*error*/) const {
    throw InputError(byte > bytes_ ? "it ends early; copy or save it again"
                                   : fmt::format("it cannot be read near byte {}", byte));
  }

 private:
  std::size_t bytes_;
  std::size_t promised_ = 0;
  int depth_ = 0;
};

/// XGBoost writes `NaN`, `Infinity` and `-Infinity`, which are not JSON.
std::string with_words_quoted(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (true) {
    const std::size_t next = std::min(text.find_first_of("\"NI"), text.size());
    result += text.substr(0, next);
    text.remove_prefix(next);
    if (text.empty()) return result;
    std::size_t length = 1;
    if (text.starts_with("NaN") || text.starts_with("Infinity")) {
      length = text[0] == 'N' ? 3 : 8;
      result.insert(result.size() - (result.ends_with('-') ? 1 : 0), 1, '"');
      result.append(text.substr(0, length)) += '"';
    } else {
      if (text[0] == '"') {
        while (length < text.size() && text[length] != '"') length += text[length] == '\\' ? 2 : 1;
        length = std::min(length + 1, text.size());
      }
      result += text.substr(0, length);
    }
    text.remove_prefix(length);
  }
}

}  // namespace

Json parse_document(std::string_view bytes) {
  const bool binary = bytes.starts_with(ubjson_start);
  const std::string text = binary ? std::string() : with_words_quoted(bytes);
  if (!binary) bytes = text;
  Audit audit(bytes.size());
  Json::sax_parse(bytes, &audit,
                  binary ? Json::input_format_t::ubjson : Json::input_format_t::json);
  return binary ? Json::from_ubjson(bytes) : Json::parse(bytes);
}

Field Field::operator[](std::string_view name) const {
  const auto found = value_->find(name);
  if (found == value_->end()) refuse(quote(name));
  return {*found, found.key()};
}

Index Field::size() const {
  if (!value_->is_array()) refuse("a list");
  return std::ssize(*value_);
}

Field Field::at(Index index) const {
  if (index < 0 || index >= size()) refuse(fmt::format("an entry number {}", index));
  return {(*value_)[index], name_};
}

const std::string& Field::text() const {
  if (!value_->is_string()) refuse("text");
  return value_->get_ref<const std::string&>();
}

float Field::number() const {
  if (value_->is_number()) return value_->get<float>();
  const std::vector<float> values = numbers();
  if (values.size() != 1) refuse("a number");
  return values[0];
}

std::vector<float> Field::numbers() const {
  if (!value_->is_string()) refuse("numbers");
  std::string_view list = text();
  if (list.starts_with('[') || list.starts_with('(')) list = list.substr(1, list.size() - 2);
  std::vector<float> values;
  do {
    const std::size_t length = std::min(list.find(','), list.size());
    const auto value = parse_number<float>(list.substr(0, length));
    if (!value) refuse("numbers");
    values.push_back(*value);
    list.remove_prefix(std::min(length + 1, list.size()));
  } while (!list.empty());
  return values;
}

Index Field::integer(Index lowest, Index highest) const {
  std::optional<Index> value;
  if (value_->is_string()) {
    value = parse_number<Index>(text());
  } else if (value_->is_boolean()) {
    value = value_->get<bool>() ? 1 : 0;
  } else if (value_->is_number_integer()) {
    value = value_->get<Index>();
    if (value_->is_number_unsigned() && *value < 0) value.reset();
  }
  if (!value || *value < lowest || *value > highest) {
    refuse(fmt::format("whole numbers from {} to {}", lowest, highest));
  }
  return *value;
}

void Field::refuse(std::string_view expected) const {
  throw InputError(fmt::format("{} must hold {}", quote(name_), expected));
}

}  // namespace xgboost

bool is_xgboost_model(std::string_view bytes) {
  const std::size_t first_key = bytes.find_first_not_of("{ \t\r\n\xef\xbb\xbf");
  return bytes.starts_with(xgboost::ubjson_start) ||
         (first_key != std::string_view::npos &&
          bytes.substr(first_key).starts_with("\"learner\""));
}

}  // namespace shardboost
