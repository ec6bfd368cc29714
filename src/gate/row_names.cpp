#include "gate/row_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "util/text.h"

namespace kernelgate {
namespace {

/// The name without its settings, whatever its letter case and the order of its keys.
std::string stem_of_row(const Metric& row) {
  std::string name = row.name;
  for (const auto& [key, value] : row.settings)
    name = replace_all(name, fmt::format(" {}={}", key, value), "");
  name = lowercase(name);
  auto parts = split(name, ' ');
  const auto is_key = [](std::string_view part) { return contains(part, "="); };
  std::ranges::sort(std::ranges::stable_partition(parts, std::not_fn(is_key)));
  return join({parts.begin(), parts.end()}, " ");
}

/// What only one of the two knows is no difference.
bool settings_agree(const Metric& one, const Metric& other) {
  return std::ranges::all_of(one.settings, [&](const auto& setting) {
    const auto& [key, value] = setting;
    return key == kPrintedUnit || key == kCompleted ||
           value_in(other.settings, key, value) == value;
  });
}

bool has_settings(const Metric& row) {
  return row.settings.size() > row.settings.count(kTableHeading);
}

std::string unit_of_row(const Metric& row) {
  return value_in(row.settings, kPrintedUnit, row.unit);
}

}  // namespace

void RowNames::expect(const std::vector<Metric>& rows) {
  for (const Metric& row : rows) {
    const auto [entry, is_new] = known_.try_emplace(row.name, row);
    if (is_new) by_stem_.emplace(stem_of_row(row), &entry->second);
    if (!is_new && unit_of_row(entry->second).empty()) entry->second = row;
  }
}

std::vector<const Metric*> RowNames::matches_of(const std::vector<Metric>& rows) const {
  std::vector<const Metric*> matches(rows.size());
  std::set<std::string> taken;
  const auto match_by = [&](auto find) {
    for (size_t i = 0; i < matches.size(); ++i) {
      const Metric* match = matches[i] == nullptr ? find(rows[i]) : nullptr;
      if (match != nullptr && taken.insert(match->name).second) matches[i] = match;
    }
  };
  const auto namesake = [&](const Metric& row) {
    return known_.contains(row.name) ? &known_.at(row.name) : nullptr;
  };
  match_by([&](const Metric& row) {
    const Metric* same = namesake(row);
    return same != nullptr && settings_agree(*same, row) ? same : nullptr;
  });
  match_by([&](const Metric& row) -> const Metric* {
    for (auto [at, end] = by_stem_.equal_range(stem_of_row(row)); at != end; ++at) {
      const Metric& known = *at->second;
      if (!taken.contains(known.name) && has_settings(known) == has_settings(row) &&
          settings_agree(known, row))
        return &known;
    }
    return nullptr;
  });
  match_by(namesake);
  return matches;
}

void RowNames::align(Sample& sample) {
  const auto matches = matches_of(sample.rows);
  std::set<std::string> taken;
  for (const Metric* match : matches) {
    if (match != nullptr) taken.insert(match->name);
  }
  Sample aligned;
  for (size_t i = 0; i < matches.size(); ++i) {
    Metric& row = sample.rows[i];
    auto value = sample.metrics.extract(row.name);
    auto loss = sample.losses.extract(row.name);
    const Metric* match = matches[i];
    if (match != nullptr) row.name = match->name;
    while (match == nullptr && !taken.insert(row.name).second) row.name += "'";
    if (loss) aligned.losses[row.name] = loss.mapped();
    if (!value) continue;
    const std::string from = unit_of_row(row);
    const std::string to =
        match == nullptr || unit_of_row(*match).empty() ? from : unit_of_row(*match);
    if (const auto factor = unit_factor(from, to); factor || from.empty()) {
      aligned.metrics[row.name] = value.mapped() * factor.value_or(1);
      (row.settings.contains(kPrintedUnit) ? row.settings[kPrintedUnit] : row.unit) = to;
    } else {
      aligned.losses[row.name] = {
          false,
          fmt::format("is in {} in one execution and in {} in another, which cannot be converted",
                      to, from)};
    }
  }
  sample.metrics.merge(aligned.metrics);
  sample.losses.merge(aligned.losses);
  expect(sample.rows);
}

}  // namespace kernelgate
