#include "store/history/history.h"
#include "store/json/versioned_file.h"
#include "util/parsing/csv.h"

namespace kernelgate {
namespace {

std::string csv_row(const Query& row, const std::vector<std::string>& columns) {
  std::vector<std::string> cells;
  for (int i = 0; i < std::ssize(columns); ++i) {
    cells.push_back(row.is_text(i)   ? csv_cell(row.text(i))
                    : row.is_null(i) ? ""
                                     : fmt::format("{}", row.number(i)));
  }
  return join(cells, ",");
}

std::string json_row(const Query& row, const std::vector<std::string>& columns) {
  const auto cells = [&](JsonWriter& a) {
    for (int i = 0; i < std::ssize(columns); ++i) {
      const char* const key = columns[static_cast<size_t>(i)].c_str();
      row.is_text(i) ? a.required(key, row.string(i)) : a.required(key, row.optional_number(i));
    }
  };
  return std::string(trim(to_json(cells, JsonStyle::Stored)));
}

}  // namespace

void History::export_view(HistoryView view, bool as_json,
                          const std::function<void(std::string_view)>& write) const {
  constexpr size_t kPieceBytes = size_t{1} << 16U;
  Query rows = database_.query("SELECT * FROM " + name_of(view));
  const auto columns = rows.columns();
  std::string text =
      as_json ? fmt::format(R"({{"schema":{},"kind":"{}","rows":[)", kSchema, name_of(view))
              : join(columns, ",");
  for (const char* separator = "\n"; rows.next(); separator = as_json ? ",\n" : "\n") {
    text += separator + (as_json ? json_row(rows, columns) : csv_row(rows, columns));
    if (text.size() > kPieceBytes) write(std::exchange(text, ""));
  }
  write(text + (as_json ? "]}\n" : "\n"));
}

}  // namespace kernelgate
