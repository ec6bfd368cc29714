#pragma once

// The secrets that this process has met, and their masking. Text leaves the program through
// `printable`, the JSON serializer or `RawLog::publish`, and each of these masks it.
//
// Any thread may mask, but secrets may be added only while no other thread runs.

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace kernelgate {

/// Whether the name says that a variable holds a token, a key or a password.
bool is_secret(std::string_view name);

/// Remembers a variable's value if the name suggests a secret, and any password within the value.
void hide_variable(std::string_view name, std::string_view value);

/// A script's words without their quotes. Good enough for finding secrets, but not for running.
std::vector<std::string> rough_words(std::string_view script);

/// Remembers the secrets in a command line and in any script within it, such as the values of
/// `--token` and `API_KEY=`.
void hide_arguments(const std::vector<std::string>& arguments);

/// Says that results are known by this text, which anyone can read. `masked` spares a supposed
/// secret that is part of such a text: it is an ordinary word.
void declare_public(std::string_view text);

/// The text with "***" for each remembered secret, and for whatever has the shape of a secret.
std::string masked(std::string text);

/// Like `masked`, but spares nothing. For text that is not read again.
std::string masked_fully(std::string text);

/// The masked form of each name that masking changes. Names that would become equal get a short
/// tag after their first mask, which depends on the name alone.
std::map<std::string, std::string> masked_apart(const std::vector<std::string>& names);

/// Whether two texts can have been equal before either was masked.
bool equal_but_for_masks(const std::string& a, const std::string& b);

}  // namespace kernelgate
