#pragma once

// Results go to standard output, and everything else goes to standard error.

#include <string>
#include <string_view>

namespace kernelgate {

/// Writes a command's result. Throws Error if that fails.
void print(std::string_view result);

/// Writes a message for the user, which may hold foreign text.
void tell(const std::string& message);

/// Shows a line that the next output replaces. Off a terminal it shows nothing and returns false.
bool show_status(const std::string& line);

/// Writes to standard error without making the text safe for a log.
void write_stderr(std::string_view text);

}  // namespace kernelgate
