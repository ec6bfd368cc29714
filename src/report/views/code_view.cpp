#include "report/views/code_view.h"

#include <fmt/format.h>

#include <filesystem>

#include "model/kernel_name.h"
#include "report/views/phrases.h"
#include "util/parsing/numbers.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

constexpr size_t kKernelsInText = 40;
constexpr size_t kKernelsOnPage = 5000;

size_t count_in(const WorkloadResult& row, const std::string& kind) {
  return row.kernel_counts.contains(kind) ? row.kernel_counts.at(kind) : 0;
}

size_t count_in(const Report& report, const std::string& kind) {
  size_t count = 0;
  for (const WorkloadResult& row : report.workloads) count += count_in(row, kind);
  return count;
}

std::string count_text(size_t count) {
  return format_grouped(static_cast<double>(count), 0);
}

KernelLabels labels_of(std::span<const CodeResult> kernels) {
  std::vector<std::string> all;
  for (const CodeResult& kernel : kernels.first(std::min(kernels.size(), kKernelsOnPage))) {
    all.push_back(kernel.name);
    for (const auto& other : {kernel.renamed_from, kernel.in_place_of}) {
      if (other) all.push_back(*other);
    }
  }
  return {short_kernel_names(all)};
}

/// Empty for a kernel that kept its name, or is new and stands in for none.
Text origin_of(const CodeResult& kernel, const KernelLabels& labels) {
  if (kernel.renamed_from) return "was " + labels.at(*kernel.renamed_from);
  if (kernel.in_place_of == kernel.name) return "a further variant";
  return kernel.in_place_of ? "may replace " + labels.at(*kernel.in_place_of) : Text();
}

/// `kernels` are the variants of one kernel, the worst first.
Text kernel_code_sentence(const std::vector<const CodeResult*>& kernels,
                          const KernelLabels& labels) {
  const CodeResult& worst = *kernels.front();
  std::set<std::string> others;
  for (const CodeResult* kernel : kernels) others.insert(kernel->arch);
  others.erase(worst.arch);
  Text text = status_mark(Status::Regressed) + " " + labels.at(worst.name);
  if (const Text origin = origin_of(worst, labels); !origin.spans.empty())
    text = text + " (" + origin + ")";
  text = text + " on " + name_text(worst.arch) + ": " + code_phrase(worst) + ".";
  if (!worst.rule.empty()) text = text + " The rule at " + name_text(worst.rule) + " forbids that.";
  if (others.empty()) return text;
  return text + " It also regressed on " +
         (others.size() > 2 ? Text(count_of(others.size(), "more architecture"))
                            : name_text(join({others.begin(), others.end()}, " and "))) +
         ".";
}

bool brings_scratch(const CodeResult& kernel) {
  return kernel.broken.empty() && kernel.now && !kernel.base && kernel.now->scratch_need() > 0 &&
         kernel_stem(kernel.in_place_of.value_or("")) != kernel_stem(kernel.name);
}

bool hides_scratch(const CodeResult& kernel) {
  return kernel.broken.empty() && !kernel.is_identical() && kernel.base && kernel.now &&
         kernel.now->dynamic_stack;
}

bool loses_occupancy(const CodeResult& kernel) {
  return kernel.broken.empty() && kernel.base && kernel.now && kernel.now->waves &&
         kernel.now->waves < kernel.base->waves;
}

/// "33 → 128", or one figure if both sides have the same or only one has the kernel.
template <typename Figure>
Text figure_cell(const CodeResult& kernel, Figure figure_of) {
  const auto text_of = [&](const std::optional<CodeResources>& side) {
    const std::optional<uint32_t> figure = side ? figure_of(*side) : std::nullopt;
    return figure ? std::to_string(*figure) : "";
  };
  const auto [base, now] = std::pair(text_of(kernel.base), text_of(kernel.now));
  Text cell = base.empty() || now.empty() || base == now ? std::max(base, now) : base + " → " + now;
  cell.sort_key = parse_number(now.empty() ? base : now);
  return cell;
}

/// The file with its folder, which in a Triton cache is all that tells variants apart.
Text file_label(const std::filesystem::path& file) {
  constexpr size_t kLongestFolder = 12;
  const std::filesystem::path folder =
      shorten(file.parent_path().filename().string(), kLongestFolder);
  return standing_for(file.string(), name_text((folder / file.filename()).string()));
}

Text remark_cell(const CodeResult& kernel, const KernelLabels& labels, bool has_namesakes) {
  Text text = origin_of(kernel, labels);
  if (kernel.doubt == Reach::Data) add_remark(text, "constants may differ");
  if (kernel.doubt == Reach::Pointer) add_remark(text, "may call through a pointer");
  if (kernel.doubt == Reach::Anywhere) add_remark(text, "an address cannot be followed");
  if (kernel.doubt == Reach::OtherFile) add_remark(text, "uses another file's symbol");
  if (kernel.now && kernel.now->dynamic_stack)
    add_remark(text,
               kernel.base && !kernel.base->dynamic_stack ? "new dynamic stack" : "dynamic stack");
  else if (kernel.base && kernel.base->dynamic_stack)
    add_remark(text, "had a dynamic stack");
  if (kernel.base && kernel.now && kernel.base->workgroup != kernel.now->workgroup)
    add_remark(text, "workgroup " + figure_cell(kernel, std::mem_fn(&CodeResources::workgroup)));
  if (has_namesakes) add_remark(text, "in " + file_label(kernel.file));
  return text;
}

Text kernel_cell(const CodeResult& kernel, const KernelLabels& labels) {
  const Text label = labels.at(kernel.name);
  return kernel.broken.empty() ? label : status_mark(Status::Regressed) + " " + label;
}

Table kernel_table(std::span<const CodeResult> kernels) {
  using Figure = std::optional<uint32_t>;
  const KernelLabels labels = labels_of(kernels);
  std::map<std::pair<std::string_view, std::string_view>, std::set<std::string_view>> files;
  for (const CodeResult& kernel : kernels) files[{kernel.name, kernel.arch}].insert(kernel.file);
  Table table{{"Kernel", "GPU", "Code", "VGPRs", "SGPRs", "Spills", "Scratch (B)", "LDS (B)",
               "Occupancy", "Remark"},
              "lllrrrrrrl"};
  for (const CodeResult& kernel : kernels) {
    table.rows.push_back(
        {kernel_cell(kernel, labels), name_text(kernel.arch), name_of(kernel.code),
         figure_cell(kernel, std::mem_fn(&CodeResources::vgprs)),
         figure_cell(kernel, std::mem_fn(&CodeResources::sgprs)),
         figure_cell(kernel,
                     [](const CodeResources& own) {
                       return own.vgpr_spills ? *own.vgpr_spills + own.sgpr_spills.value_or(0)
                                              : Figure();
                     }),
         figure_cell(kernel, [](const CodeResources& own) { return Figure(own.scratch); }),
         figure_cell(kernel, [](const CodeResources& own) { return Figure(own.lds); }),
         figure_cell(kernel, std::mem_fn(&CodeResources::waves)),
         remark_cell(kernel, labels, files[{kernel.name, kernel.arch}].size() > 1)});
  }
  return without_empty_columns(std::move(table));
}

/// Fits the width of a comment, by giving only the figures that changed.
Table narrow_kernel_table(std::span<const CodeResult> kernels) {
  const KernelLabels labels = labels_of(kernels);
  Table table{{"Kernel", "GPU", "Code", "What changed"}, "llll"};
  for (const CodeResult& kernel : kernels) {
    Text what = origin_of(kernel, labels);
    if (kernel.now && !kernel.is_identical()) add_remark(what, code_phrase(kernel));
    table.rows.push_back(
        {kernel_cell(kernel, labels), name_text(kernel.arch), name_of(kernel.code), what});
  }
  return without_empty_columns(std::move(table));
}

}  // namespace

std::string code_counts_text(const Report& report) {
  std::vector<std::string> parts;
  for (const std::string& kind : names_of<CodeChange>()) {
    if (const size_t count = count_in(report, kind); count > 0)
      parts.push_back(count_text(count) + " " + kind);
  }
  const size_t red = count_in(report, name_of(Status::Regressed));
  if (parts.empty()) return "";
  return fmt::format("machine code: {}{}", red > 0 ? count_text(red) + " regressed; " : "",
                     join(parts, ", "));
}

std::vector<Text> code_sentences(const Report& report, size_t most) {
  std::map<std::string_view, size_t> places;
  std::vector<std::vector<const CodeResult*>> red;
  for (const CodeResult& kernel : report.kernels) {
    if (kernel.broken.empty()) continue;
    const auto [place, is_new] = places.try_emplace(kernel.name, red.size());
    (is_new ? red.emplace_back() : red[place->second]).push_back(&kernel);
  }
  const KernelLabels labels = labels_of(at_most(kMostLabelled, report.kernels));
  std::vector<Text> sentences(red.size());
  for (size_t i = 0; i < std::min(most, red.size()); ++i)
    sentences[i] = kernel_code_sentence(red[i], labels);
  for (const auto& [holds, what] :
       {std::pair(&brings_scratch, "is new and needs scratch, which no rule forbids"),
        {&loses_occupancy, "loses occupancy, which no rule forbids"},
        {&hides_scratch, "has a dynamic stack, whose size could not be compared"}}) {
    const auto first = std::ranges::find_if(report.kernels, holds);
    if (first == report.kernels.end()) continue;
    const auto others = std::count_if(std::next(first), report.kernels.end(), holds);
    sentences.push_back(
        "➖ " + labels.at(first->name) + " on " + name_text(first->arch) +
        fmt::format(" {}: {}.{}", what, code_phrase(*first),
                    others > 0 ? fmt::format(" That also holds for {} more.", others) : ""));
  }
  return sentences;
}

Table code_summary(const Report& report) {
  Table table{{"GPU", "Changed", "Unknown", "Added", "Removed", "Renamed", "Same", "Status"},
              "lrrrrrrl"};
  for (const WorkloadResult& row : report.workloads) {
    if (row.kernel_counts.empty()) continue;
    auto& cells = table.rows.emplace_back(1, name_text(row.id));
    for (const std::string& kind : names_of<CodeChange>())
      cells.emplace_back(count_in(row, kind) > 0 ? count_text(count_in(row, kind)) : "");
    const size_t red = count_in(row, name_of(Status::Regressed));
    cells.emplace_back(red > 0 ? fmt::format("{} {} regressed", workload_mark(row), count_text(red))
                               : status_phrase(row));
  }
  return without_empty_columns(std::move(table));
}

Document code_details(const Report& report, const ReportScope& scope) {
  size_t all = 0;
  for (const std::string& kind : names_of<CodeChange>()) all += count_in(report, kind);
  auto shown =
      at_most(scope.medium == Medium::Page ? kKernelsOnPage : std::min(kKernelsInText, scope.rows),
              report.kernels);
  // Among many kernels, those that stayed the same are only counted.
  if (all > shown.size() && scope.medium != Medium::Page)
    shown = {shown.begin(), std::ranges::find(shown, CodeChange::Same, &CodeResult::code)};
  Document document;
  append(document,
         {scope.medium == Medium::Comment ? narrow_kernel_table(shown) : kernel_table(shown)});
  if (all == report.kernels.size() && all > shown.size() && !shown.empty())
    document.emplace_back(
        Paragraph{fmt::format("`--format json` lists all {} kernels.", count_text(all))});
  return document;
}

}  // namespace kernelgate
