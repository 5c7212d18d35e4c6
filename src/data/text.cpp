#include "data/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>

namespace shardboost {
namespace {

/// The length of the UTF-8 character that starts the text; 0 if none does.
std::size_t character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return 1;
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7fU >> length);
  for (const char next : text.substr(1, length - 1)) {
    const auto byte = static_cast<unsigned char>(next);
    if ((byte & 0xc0U) != 0x80) return 0;
    code = (code << 6U) | (byte & 0x3fU);
  }
  constexpr std::array<char32_t, 3> least_for_length{0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= least_for_length[length - 2] && code <= 0x10ffff && !surrogate ? length : 0;
}

}  // namespace

bool is_utf8(std::string_view text) {
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::string printable(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    const std::string_view character = text.substr(0, std::max<std::size_t>(length, 1));
    const auto last = static_cast<unsigned char>(character.back());
    const bool c1_control = character.front() == '\xc2' && last < 0xa0;
    if (length == 0 || last < 0x20 || last == 0x7f || c1_control) {
      out += fmt::format("\\x{:02x}", last);
    } else {
      out += character;
    }
    text.remove_prefix(character.size());
  }
  return out;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::size_t size = 0;
  while (size < std::min(text.size(), longest)) {
    size += std::max<std::size_t>(character_length(text.substr(size)), 1);
  }
  return fmt::format("\"{}{}\"", printable(text.substr(0, size)), size < text.size() ? "..." : "");
}

std::string quote_some(const std::vector<std::string>& texts) {
  constexpr std::size_t most = 6;
  std::string out;
  for (std::size_t i = 0; i < std::min(texts.size(), most); ++i) {
    if (i > 0) out += ", ";
    out += quote(texts[i]);
  }
  return texts.size() > most ? fmt::format("{} and {} more", out, texts.size() - most) : out;
}

template <class T>
std::string number_text(T value) {
  if (value == 0) return "0";
  std::array<char, 32> buffer{};
  char* const first = buffer.data();
  char* const last = first + buffer.size();
  const bool in_full = std::abs(value) < 1e21 && value == std::trunc(value);
  return {first, in_full ? std::to_chars(first, last, value, std::chars_format::fixed).ptr
                         : std::to_chars(first, last, value).ptr};
}

template std::string number_text(float);
template std::string number_text(double);

}  // namespace shardboost
