#include "store/journal.h"

#include "store/json/sample_fields.h"
#include "store/json/versioned_file.h"

namespace kernelgate {
namespace {

struct JournalStart {
  int schema = kSchema;
  std::string job;
  uint32_t seed = 0;
  std::string build;
};

struct JournalLine {
  std::string request;
  Sample sample;
};

template <typename Serializer>
void fields(Serializer& a, JournalStart& start) {
  a.required("schema", start.schema);
  a.required("job", start.job);
  a.required("seed", start.seed);
  a("build", start.build);
}

template <typename Serializer>
void fields(Serializer& a, JournalLine& line) {
  a.required("request", line.request);
  a.required("sample", line.sample);
  a.or_null("borrowed", line.sample.borrowed);
}

std::string key_of(const Request& request) {
  return fmt::format("{} {} {} {}", name_of(request.side), name_of(request.purpose),
                     request.preparation, request.workload->id);
}

}  // namespace

Journal Journal::start(const fs::path& path, const std::string& job, const std::string& build,
                       uint32_t seed) {
  write_file(path, to_json(JournalStart{kSchema, job, seed, build}, JsonStyle::Stored));
  return {path, build, seed};
}

std::optional<Journal> Journal::resume(const fs::path& path, const std::string& job) {
  if (!fs::exists(path)) return std::nullopt;
  std::string text = read_file(path);
  text.resize(text.rfind('\n') + 1);  // A job that was killed may have left half a line.
  const auto lines = split(text, '\n');
  if (lines.size() < 3) return std::nullopt;
  size_t line = 0;
  try {
    const auto start = from_json<JournalStart>(std::string(lines.front()));
    if (start.job != job || start.schema != kSchema)
      throw FieldError("", "the suite, its options or the commit changed since this job began");
    Journal journal(path, start.build, start.seed);
    while (++line + 1 < lines.size()) {
      auto [request, sample] = from_json<JournalLine>(std::string(lines[line]));
      journal.recorded_[request].push_back(std::move(sample));
    }
    write_file(path, text);
    return journal;
  } catch (const FieldError& error) {
    throw Error("{}:{}: {}; run without --resume", path.string(), line + 1, error.what());
  }
}

Sample Journal::replay_or(const Execute& execute, const Request& request) {
  if (auto& waiting = recorded_[key_of(request)]; !waiting.empty()) {
    Sample sample = std::move(waiting.front());
    waiting.pop_front();
    return sample;
  }
  Sample sample = execute(request);
  if (sample.outcome != Outcome::Interrupted && sample.outcome != Outcome::Unavailable)
    append_file(path_, to_json(JournalLine{key_of(request), sample}, JsonStyle::Stored));
  return sample;
}

}  // namespace kernelgate
