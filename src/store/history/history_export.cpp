#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include "store/history/history.h"
#include "store/json/versioned_file.h"
#include "util/parsing/csv.h"

namespace kernelgate {
namespace {

using WritePiece = std::function<void(std::string_view)>;

constexpr size_t kPieceBytes = size_t{1} << 16U;

void export_csv(Query& rows, const std::vector<std::string>& columns, const WritePiece& write) {
  std::string text = join(columns, ",") + "\n";
  while (rows.next()) {
    std::vector<std::string> cells;
    for (int i = 0; i < rows.columns(); ++i) {
      cells.push_back(rows.is_text(i)   ? csv_cell(rows.text(i))
                      : rows.is_null(i) ? ""
                                        : fmt::format("{}", rows.number(i)));
    }
    text += join(cells, ",") + "\n";
    if (text.size() > kPieceBytes) write(std::exchange(text, ""));
  }
  write(text);
}

void export_json(Query& rows, const std::vector<std::string>& columns, const std::string& kind,
                 const WritePiece& write) {
  rapidjson::StringBuffer buffer;
  rapidjson::Writer writer(buffer);
  writer.StartObject();
  writer.Key("schema");
  writer.Int(kSchema);
  writer.Key("kind");
  writer.String(kind.c_str());
  writer.Key("rows");
  writer.StartArray();
  const auto cells = [&](JsonWriter& row) {
    for (int i = 0; i < rows.columns(); ++i) {
      const char* const key = columns[static_cast<size_t>(i)].c_str();
      rows.is_text(i) ? row.required(key, rows.string(i))
                      : row.required(key, rows.optional_number(i));
    }
  };
  while (rows.next()) {
    const std::string line = fmt::format("\n{}", trim(to_json(cells, JsonStyle::Stored)));
    writer.RawValue(line.data(), line.size(), rapidjson::kObjectType);
    if (buffer.GetSize() < kPieceBytes) continue;
    write(buffer.GetString());
    buffer.Clear();
  }
  writer.EndArray();
  writer.EndObject();
  buffer.Put('\n');
  write(buffer.GetString());
}

}  // namespace

void History::export_view(HistoryView view, bool as_json, const WritePiece& write) const {
  Query rows = database_.query("SELECT * FROM " + name_of(view));
  std::vector<std::string> columns;
  for (int i = 0; i < rows.columns(); ++i) columns.push_back(rows.column_name(i));
  as_json ? export_json(rows, columns, name_of(view), write) : export_csv(rows, columns, write);
}

}  // namespace kernelgate
