#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "util/io/files.h"

namespace kernelgate {

enum class JsonStyle {
  Readable,  ///< Indented, with every key.
  Compact,   ///< On one line, with every key.
  Stored,    ///< On one line, without the keys whose values are null or empty.
};

/// Rounds to `digits` significant digits, but never further than to a whole number.
double rounded(double value, int digits);
/// Drops the rounding error of logarithms, so that 100 is written as 100.
inline double as_stored(double value) {
  return rounded(value, 12);
}

/// Writes one JSON value in pieces, so that a document of any size needs little memory. The text is
/// valid UTF-8, and safe in an Actions log.
class JsonOutput {
 public:
  JsonOutput(JsonStyle style, TextSink sink);
  ~JsonOutput();

  /// Names the next value, and must outlive it. In the stored style, a value that is null or empty
  /// is left out with its key, unless it is `required`.
  void key(std::string_view name, bool required);
  void open_object();
  void open_list();
  void close();

  void null();
  void boolean(bool value);
  void integer(int64_t value);
  void integer(uint64_t value);
  /// Writes null for a number that is not finite.
  void number(double value);
  void text(std::string_view value);

  /// Ends the text with a newline. Returns the number of values, with the lists and objects.
  size_t finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kernelgate
