#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "model/kernel_name.h"
#include "report/views/views.h"
#include "util/parsing/numbers.h"
#include "util/text.h"

namespace kernelgate {
namespace {

Table counter_table(const std::vector<ComparedValue>& counters) {
  Table table{{"Counter, per dispatch", "Old", "New", "Change", "Dispatches"}, "lrrrr"};
  for (const ComparedValue& counter : counters) {
    Text change;
    if (counter.base && counter.now)
      change = *counter.base != 0  ? format_change(*counter.now / *counter.base - 1)
               : *counter.now != 0 ? "from zero"
                                   : format_change(0);
    if (counter.base > 0 && counter.now) change.sort_key = *counter.now / *counter.base - 1;
    table.rows.push_back({code_text(counter.name), number_cell(counter.base, format_count),
                          number_cell(counter.now, format_count), change,
                          number_cell(counter.new_calls, format_count)});
  }
  return without_empty_columns(std::move(table));
}

Table api_table(const std::vector<ComparedValue>& calls, size_t most) {
  Table table{{"HIP call", "Old time", "New time", "Change", "Old calls", "New calls"}, "lrrrrr"};
  for (const ComparedValue& call : at_most(most, calls)) {
    const auto change =
        call.base && call.now ? std::optional(*call.now - *call.base) : std::nullopt;
    table.rows.push_back({code_text(call.name), number_cell(call.base, format_ns),
                          number_cell(call.now, format_ns), number_cell(change, format_signed_ns),
                          number_cell(call.base_calls, format_count),
                          number_cell(call.new_calls, format_count)});
  }
  return without_empty_columns(std::move(table));
}

int64_t weight_of(const Instruction& instruction, Probe probe) {
  return probe == Probe::ThreadTrace ? instruction.latency : instruction.samples;
}

std::string stall_phrase(const Instruction& instruction) {
  std::multimap<int64_t, std::string, std::greater<>> reasons;
  for (const auto& [reason, count] : instruction.stall_reasons) reasons.emplace(count, reason);
  std::vector<std::string> parts;
  for (const auto& [count, reason] : reasons) parts.push_back(fmt::format("{} {}", reason, count));
  return join(parts, ", ");
}

/// The heaviest instructions. PC samples with addresses keep their program order.
Fold instruction_fold(const char* side, std::vector<Instruction> instructions, Probe probe,
                      size_t most) {
  const bool traced = probe == Probe::ThreadTrace;
  int64_t total = 0;
  for (const Instruction& instruction : instructions) total += weight_of(instruction, probe);
  const size_t count = instructions.size();
  const bool several_objects = std::ranges::any_of(instructions, [&](const Instruction& other) {
    return other.code_object && other.code_object != instructions.back().code_object;
  });
  std::ranges::stable_sort(instructions, std::greater(), [&](const Instruction& instruction) {
    return weight_of(instruction, probe);
  });
  instructions.resize(std::min(most, count));
  if (!traced)
    std::ranges::stable_sort(instructions, {}, [](const Instruction& instruction) {
      return std::pair(instruction.code_object, instruction.offset);
    });

  Table table{{"Offset", "Instruction", "Share", traced ? "Hits" : "Samples", "Latency", "Stall",
               "Idle", "Stall reasons", "Source"},
              "rlrrrrrll"};
  for (const Instruction& instruction : instructions) {
    std::string place = instruction.offset ? fmt::format("{:#x}", *instruction.offset) : "";
    if (several_objects && instruction.code_object)
      place = fmt::format("{}+{}", *instruction.code_object, place);
    const auto cycles = [&](int64_t value) {
      return traced ? number_cell(value, format_count) : Text();
    };
    const double share = static_cast<double>(weight_of(instruction, probe)) /
                         static_cast<double>(std::max<int64_t>(total, 1));
    table.rows.push_back(
        {place, code_text(instruction.text), number_cell(share, format_percent),
         number_cell(instruction.samples, format_count), cycles(instruction.latency),
         cycles(instruction.stalled), cycles(instruction.idle), stall_phrase(instruction),
         name_text(std::filesystem::path(instruction.source).filename().string())});
  }
  return {fmt::format("{}{} {}; {} of {}", side, format_count(static_cast<double>(total)),
                      traced ? "cycles of latency" : "samples", instructions.size(),
                      count_of(count, "instruction")),
          {without_empty_columns(std::move(table))}};
}

/// Offsets and registers differ between builds, so the two sides are compared by operation.
Table operation_table(const Listing& listing, size_t most) {
  std::map<std::string, std::array<int64_t, 2>> weights;
  const auto operation = [](const Instruction& instruction) {
    return instruction.text.starts_with('(')
               ? instruction.text
               : instruction.text.substr(0, instruction.text.find(' '));
  };
  for (const Instruction& instruction : listing.base)
    weights[operation(instruction)][0] += weight_of(instruction, listing.probe);
  for (const Instruction& instruction : listing.now)
    weights[operation(instruction)][1] += weight_of(instruction, listing.probe);
  std::vector<std::pair<std::string, std::array<int64_t, 2>>> rows(weights.begin(), weights.end());
  std::ranges::stable_sort(rows, std::greater(),
                           [](const auto& row) { return std::abs(row.second[1] - row.second[0]); });
  const std::string what = listing.probe == Probe::ThreadTrace ? " latency" : " samples";
  Table table{{"Operation", "Old" + what, "New" + what, "Change"}, "lrrr"};
  for (const auto& [name, sides] : at_most(most, rows))
    table.rows.push_back({code_text(name), number_cell(sides[0], format_count),
                          number_cell(sides[1], format_count),
                          number_cell(sides[1] - sides[0], format_count)});
  return table;
}

}  // namespace

Document inspection_document(const Inspection& inspection, size_t most) {
  const auto labels =
      short_kernel_names({inspection.kernel, inspection.base_kernel.value_or(inspection.kernel)});
  Text title =
      inspection.kernel.empty()
          ? "Inside the kernels"
          : "Inside " + standing_for(inspection.kernel, code_text(labels.at(inspection.kernel)));
  if (inspection.base_kernel && !inspection.kernel.empty())
    title = title + ", which was " + code_text(labels.at(*inspection.base_kernel));
  Document document{Heading{2, inspection.api_calls.empty() ? title : "Time on the host"}};
  append(document, {counter_table(inspection.counters), api_table(inspection.api_calls, most)});
  for (const Listing& listing : inspection.listings) {
    if (!listing.base.empty())
      append(document, {operation_table(listing, most),
                        instruction_fold("Old: ", listing.base, listing.probe, most)});
    document.emplace_back(
        instruction_fold(listing.base.empty() ? "" : "New: ", listing.now, listing.probe, most));
  }
  for (const auto& note : inspection.notes) document.emplace_back(Paragraph{note});
  return document;
}

}  // namespace kernelgate
