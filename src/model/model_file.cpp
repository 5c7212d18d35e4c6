#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "data/text.hpp"
#include "model/model_check.hpp"
#include "shardboost/atomic_file.hpp"
#include "shardboost/model.hpp"
#include "shardboost/xgboost.hpp"

namespace shardboost {
namespace {

struct CloseFile {
  void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};

[[noreturn]] void refuse_unreadable() {
  throw InputError("cannot read the model: " + std::generic_category().message(errno));
}

/// Ten thousand full trees of depth 12 take about this much.
constexpr std::uintmax_t max_model_bytes = std::uintmax_t{4} << 30U;

void check_size(std::uintmax_t bytes) {
  if (bytes <= max_model_bytes) return;
  throw InputError(fmt::format("a model file may have at most {} GiB; use fewer or smaller trees",
                               max_model_bytes >> 30U));
}

/// Appends up to `size` bytes. False at the end of the file.
bool read_more(std::FILE* file, std::size_t size, std::string& text) {
  const std::size_t before = text.size();
  text.resize(before + size);
  text.resize(before + std::fread(&text[before], 1, size, file));
  if (std::ferror(file) != 0) refuse_unreadable();
  return std::feof(file) == 0;
}

/// Stops early in what cannot be a model, such as a large table given by mistake.
std::string read_model_text(const std::filesystem::path& path) {
  constexpr std::size_t step = 1 << 20;
  const std::unique_ptr<std::FILE, CloseFile> file(std::fopen(path.c_str(), "rbe"));
  if (!file) refuse_unreadable();
  std::error_code is_pipe;
  const std::uintmax_t size = std::filesystem::file_size(path, is_pipe);
  std::string text;
  if (!read_more(file.get(), is_pipe ? step : std::min(size + 1, step), text)) return text;

  if (!is_xgboost_model(text) && text.find(quote(model_format_name)) == std::string::npos) {
    throw InputError("not a shardboost model: its first MiB does not name the format");
  }
  if (!is_pipe) {
    check_size(size);
    text.reserve(size + step);
  }
  while (read_more(file.get(), step, text)) check_size(text.size());
  return text;
}

}  // namespace

void Model::save(const std::filesystem::path& path) const {
  const std::string text = to_json();
  check_size(text.size());
  AtomicFile file(path);
  file.write(text);
  file.commit();
}

Model Model::load(const std::filesystem::path& path) {
  try {
    return from_json(read_model_text(path));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace shardboost
