#include "capture/format.h"

#include "util/error.h"
#include "util/io/input.h"
#include "util/text.h"

namespace kernelgate {

FileHead::FileHead(const fs::path& file) : path(file), text(read_head(file, 1U << 16U)) {
  constexpr size_t kSearchedLines = 20;
  for (const auto line : split(text, '\n')) {
    if (lines.size() == kSearchedLines) break;
    lines.emplace_back(line);
  }
}

bool FileHead::has_columns(const std::vector<std::string_view>& names) const {
  return std::ranges::any_of(lines, [&](const CsvHeader& line) { return line.has(names); });
}

bool FileHead::has_json_key(std::string_view key) const {
  return (trim(text).starts_with('{') || trim(text).starts_with('[')) &&
         contains(text, "\"" + std::string(key) + "\"");
}

const Format* format_of(const fs::path& file, bool required) {
  static const std::vector kFormats{
      rocpd_formats(),     rpd_formats(),       rocprofv3_json_formats(), chrome_formats(),
      csv_trace_formats(), stats_csv_formats(), migraphx_formats(),       onednn_formats(),
      result_formats(),    unread_formats()};
  const FileHead head(file);
  std::vector<std::string> expected;
  for (const auto& formats : kFormats) {
    for (const Format& format : formats) {
      if (format.recognizes(head)) return &format;
      if (format.role <= Role::Results) expected.emplace_back(format.description);
    }
  }
  if (!required) return nullptr;
  if (fs::is_empty(file)) throw Error("{}: the file is empty", file.string());
  if (const Format* format = format_of_any_rows(file)) return format;
  throw Error(
      "{}:1: unknown format; expected one of: {}. For a table whose titles show no time or rate, "
      "give compare --key, --value and --better",
      file.string(), join(expected, ", "));
}

}  // namespace kernelgate
