#include <fmt/format.h>

#include "report/views/views.h"

namespace kernelgate {

Document doctor_document(const DoctorReport& report) {
  Table table{{"", "Check", "Finding"}, "lll"};
  List remedies;
  for (const auto& [id, health, text, remedy] : report) {
    const char* mark = health == Health::Ok ? "✅" : health == Health::Warning ? "⚠️" : "❌";
    table.rows.push_back({mark, id, text});
    if (!remedy.empty()) remedies.items.emplace_back(fmt::format("{}: {}.", id, remedy));
  }
  return remedies.items.empty() ? Document{table} : Document{table, remedies};
}

}  // namespace kernelgate
