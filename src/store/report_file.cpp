#include "store/report_file.h"

#include "store/json/report_fields.h"
#include "store/json/versioned_file.h"

namespace kernelgate {
namespace {

constexpr std::string_view kCutNote =
    "To stay within its size limit, report.json leaves out details of the kernels, regions and "
    "metrics that changed least.";

/// The size that counts against the limit. A file of many short values costs more than its bytes.
size_t write_report(const Report& report, JsonStyle style, const TextSink& sink) {
  size_t bytes = 0;
  const size_t values = write_json(document("report", report), style, [&](std::string_view piece) {
    bytes += piece.size();
    sink(piece);
  });
  return std::max(bytes, values * kLeastBytesPerValue);
}

std::optional<std::string> json_within(const Report& report, JsonStyle style, size_t most_bytes) {
  std::string text;
  try {
    const size_t size = write_report(report, style, [&](std::string_view piece) {
      if (text.size() + piece.size() > most_bytes)
        throw std::length_error("the report is too large");
      text += piece;
    });
    if (size <= most_bytes) return text;
  } catch (const std::length_error&) {
    return std::nullopt;
  }
  return std::nullopt;
}

template <typename Row>
void keep_largest_changes(std::vector<Row>& rows, size_t most) {
  if (rows.size() <= most) return;
  std::vector<Row> kept;
  for (const Row* row : largest_changes(rows, most)) kept.push_back(*row);
  rows = std::move(kept);
}

/// The first two metrics speak for the workload. Of the others, `most` stay, the green ones last.
void keep_metrics(std::vector<MetricResult>& metrics, size_t most) {
  constexpr size_t kLeading = 2;
  if (metrics.size() <= kLeading + most) return;
  std::stable_partition(metrics.begin() + kLeading, metrics.end(),
                        [](const MetricResult& metric) { return !is_green(metric.status); });
  metrics.resize(kLeading + most);
}

/// Keeps at most `most` items of each list. Returns the length of the longest list that is left.
size_t cut_lists(WorkloadResult& workload, size_t most) {
  keep_largest_changes(workload.kernels, most);
  keep_largest_changes(workload.regions, most);
  keep_metrics(workload.metrics, most);
  size_t longest =
      std::max({workload.kernels.size(), workload.regions.size(), workload.metrics.size()});
  for (KernelResult& kernel : workload.kernels) {
    if (kernel.status != Status::Regressed) kernel.shapes = {};
    kernel.related.resize(std::min(kernel.related.size(), most));
    longest = std::max(longest, kernel.related.size());
  }
  if (most == 0) {
    workload.log_tail = workload.accuracy_log_tail = "";
    workload.inspection.reset();
  }
  return std::min(longest, most);
}

/// Shortens a list to the `room` that is left, and takes that room. Returns the number of items
/// cut.
template <typename Item>
size_t take_room(std::vector<Item>& items, size_t& room) {
  const size_t cut = items.size() - std::min(items.size(), room);
  items.resize(items.size() - cut);
  room -= items.size();
  return cut;
}

void limit_lines(std::string& text, size_t most) {
  if (static_cast<size_t>(std::ranges::count(text, '\n')) > most) text = last_lines(text, most);
}

/// No job writes as much as this leaves, and rendering costs far more than reading.
void limit_texts(WorkloadResult& workload) {
  constexpr size_t kMost = 100;
  workload.notes.resize(std::min(workload.notes.size(), kMost));
  workload.advice.resize(std::min(workload.advice.size(), kMost));
  limit_lines(workload.log_tail, kMost);
  limit_lines(workload.accuracy_log_tail, kMost);
  for (Advice& advice : workload.advice) limit_lines(advice.text, kMost);
}

}  // namespace

void limit_remarks(std::span<Report> reports) {
  constexpr size_t kLongest = 2000;
  size_t note_room = 2000;
  size_t change_room = 4000;
  size_t notes_cut = 0;
  size_t changes_cut = 0;
  for (Report& report : reports) {
    notes_cut += take_room(report.notes, note_room);
    changes_cut += take_room(report.gate_changes, change_room);
    for (std::string& note : report.notes) note = shorten(note, kLongest);
  }
  if (notes_cut + changes_cut == 0) return;
  auto& notes = reports.front().notes;
  notes.insert(notes.begin(),
               fmt::format("⚠️ Too many to list, and left out: {} and {} to the gate.",
                           count_of(notes_cut, "note"), count_of(changes_cut, "change")));
}

size_t cut_report(Report& report, size_t most_bytes) {
  const auto measure = [&] {
    return write_report(report, JsonStyle::Compact, [](auto /*piece*/) {});
  };
  size_t size = measure();
  if (size > most_bytes && std::ranges::count(report.notes, kCutNote) == 0)
    report.notes.emplace_back(kCutNote);
  for (size_t most = std::numeric_limits<int>::max(); size > most_bytes;) {
    report.kernels.resize(std::min(report.kernels.size(), most));
    size_t longest = report.kernels.size();
    for (WorkloadResult& workload : report.workloads)
      longest = std::max(longest, cut_lists(workload, most));
    size = measure();
    if (most == 0) break;
    constexpr double kMargin = 0.95;
    most = static_cast<size_t>(kMargin * static_cast<double>(longest * most_bytes) /
                               static_cast<double>(size));
  }
  return size;
}

std::string report_json(const Report& report, size_t most_bytes) {
  constexpr size_t kMostIndented = 50'000;  // More kernels would not fit, and trying takes long.
  for (const JsonStyle style : {JsonStyle::Readable, JsonStyle::Compact}) {
    if (style == JsonStyle::Readable && report.kernels.size() > kMostIndented) continue;
    if (auto text = json_within(report, style, most_bytes)) return std::move(*text);
  }
  Report cut = report;
  if (cut_report(cut, most_bytes) > most_bytes)
    throw Error("a report of {} is larger than {} MB even without details; split the suite",
                count_of(report.workloads.size(), "workload"), most_bytes >> 20U);
  return document_json("report", cut, JsonStyle::Compact);
}

Report read_report(const fs::path& path) {
  // A workload takes far more memory than its shortest spelling, and the writer spells out every
  // key.
  constexpr size_t kFewWorkloads = 10'000;
  constexpr size_t kLeastWorkloadBytes = 256;
  const StoredDocument stored(path, kLargestReport);
  if (stored.length_of("workloads") > std::max(kFewWorkloads, stored.bytes() / kLeastWorkloadBytes))
    throw Error("{}: refused: the report has more than {} workloads, and they lack their fields",
                path.string(), kFewWorkloads);
  auto report = stored.as<Report>("report");
  std::ranges::for_each(report.workloads, limit_texts);
  limit_lines(report.accept_command, kMostShards);
  limit_lines(report.accept_trailer, kMostShards);
  limit_lines(report.accept_rule, kMostAcceptRules);
  return report;
}

}  // namespace kernelgate
