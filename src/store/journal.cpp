#include "store/journal.h"

#include "store/archive.h"
#include "store/sample_fields.h"

namespace kernelgate {
namespace {

constexpr int kJournalSchema = 1;

std::string key_of(const Request& request) {
  return fmt::format("{} {} {} {}", name_of(request.side), name_of(request.purpose),
                     request.preparation, request.workload->id);
}

}  // namespace

Journal Journal::start(const fs::path& path, const std::string& job, uint32_t seed) {
  write_file(
      path,
      json_text({{"schema", kJournalSchema}, {"kind", "journal"}, {"job", job}, {"seed", seed}},
                -1));
  return {path, seed};
}

std::optional<Journal> Journal::resume(const fs::path& path, const std::string& job) {
  if (!fs::exists(path)) return std::nullopt;
  std::string text = read_file(path);
  text.resize(text.rfind('\n') + 1);  // A job that was killed may have left half a line.
  Journal journal(path, 0);
  const auto lines = split(text, '\n');
  for (size_t i = 0; i == 0 || i + 1 < lines.size(); ++i) {
    const Json line = Json::parse(lines.at(i), nullptr, false);
    const JsonReader reader(line);
    try {
      std::string name;
      reader.required(i == 0 ? "job" : "request", name);
      if (i > 0) {
        reader.required("sample", journal.recorded_[name].emplace_back());
        continue;
      }
      reader.check(name == job && line.value("schema", Json()) == kJournalSchema,
                   "the suite, its options or the commit changed since this job began");
      reader.required("seed", journal.seed_);
    } catch (const FieldError& error) {
      throw Error("{}:{}: {}; run without --resume", path.string(), i + 1, error.what());
    }
  }
  write_file(path, text);
  return journal;
}

Sample Journal::replay_or(const Execute& execute, const Request& request) {
  if (auto& waiting = recorded_[key_of(request)]; !waiting.empty()) {
    Sample sample = std::move(waiting.front());
    waiting.pop_front();
    return sample;
  }
  Sample sample = execute(request);
  if (sample.outcome == Outcome::Interrupted || sample.outcome == Outcome::Unavailable)
    return sample;
  Json line{{"request", key_of(request)}, {"sample", JsonWriter::write(sample)}};
  prune(line);
  append_file(path_, json_text(line, -1));
  return sample;
}

}  // namespace kernelgate
