#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "shardboost/runtime/error.hpp"

namespace shardboost::xgboost {

/// XGBoost's numbers are floats, and must not be rounded twice.
using Json = nlohmann::basic_json<std::map, std::vector, std::string, bool, std::int64_t,
                                  std::uint64_t, float>;

/// A sound file of a kind of model that ours cannot represent.
class Unsupported : public InputError {
 public:
  using InputError::InputError;
};

/// Reads JSON or UBJSON, in memory that is in proportion to its size.
Json parse_document(std::string_view bytes);

/// A value of a document, whose accessors throw InputError, with its name, if it is of another
/// kind. XGBoost writes many numbers as text, and so either form is taken.
class Field {
 public:
  /// Borrows both.
  Field(const Json& value, std::string_view name) : value_(&value), name_(name) {}

  [[nodiscard]] bool has(std::string_view name) const { return value_->contains(name); }
  [[nodiscard]] Field operator[](std::string_view name) const;

  /// Of a list.
  [[nodiscard]] Index size() const;
  [[nodiscard]] Field at(Index index) const;

  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] float number() const;
  /// From text such as `5E-1` or `[1E0,2E0]`.
  [[nodiscard]] std::vector<float> numbers() const;
  [[nodiscard]] Index integer(Index lowest, Index highest) const;

  [[noreturn]] void refuse(std::string_view expected) const;

 private:
  const Json* value_;
  std::string_view name_;
};

}  // namespace shardboost::xgboost
