#include "targets.h"

#include <map>

#include "analysis/summarize.h"
#include "capture/probes/read_probes.h"
#include "capture/read.h"
#include "code/read_code.h"
#include "config/load.h"
#include "gate/code/code_gate.h"
#include "report/views/views.h"
#include "store/baselines.h"
#include "store/documents.h"
#include "store/import/import.h"

namespace kernelgate {
namespace {

template <typename Read>
std::string unless_refused(Read read) {
  try {
    return read();
  } catch (const Error&) {
    return "";
  }
}

void parse_capture(const fs::path& file) {
  const auto summary = [&](const ReadSettings& settings) {
    return unless_refused([&] {
      return summary_json(
          summarize(read_capture(file, settings), {.window = {Window::Kind::Steady}}));
    });
  };
  if (summary({1, 4096}) != summary({1, 67}))
    throw std::logic_error("the size of blocks changed the summary");
  read_details(file);
}

void parse_stored(const fs::path& file) {
  unless_refused([&] { return baseline_yaml(parse_baseline(read_file(file), file)); });
  unless_refused([&] { return run_json(read_run(file)); });
  const Document report = report_document(read_report(file));
  for (const auto render : {render_text, render_markdown, render_html}) render(report);
}

void parse_code(const fs::path& file) {
  const BuiltCode code = read_code({file});
  const Report report = compare_code(code, code, {});
  const auto differs = [](const CodeResult& kernel) {
    return kernel.code != CodeChange::Same && kernel.doubt != Reach::OtherFile;
  };
  if (std::ranges::any_of(report.kernels, differs))
    throw std::logic_error("a build differs from itself");
  render_text(report_document(report));
}

}  // namespace

void parse_as(std::string_view target, const fs::path& file) {
  static const std::map<std::string_view, void (*)(const fs::path&)> kParsers{
      {"text", parse_capture},
      {"json", parse_capture},
      {"history",
       [](const fs::path& path) {
         const ImportedHistory history(path, {.target = "t"});
         for (size_t i = 0; i < history.runs(); ++i) static_cast<void>(history.run(i));
       }},
      {"code", parse_code},
      {"stored", parse_stored},
      {"suite", [](const fs::path& path) { load_suite(path, {}); }}};
  unless_refused([&] {
    kParsers.at(target)(file);
    return "";
  });
}

}  // namespace kernelgate
