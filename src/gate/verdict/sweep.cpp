#include "gate/verdict/sweep.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/row_keys.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

bool is_slower_row(const MetricResult* row) {
  return row->status == Status::Regressed || row->accepted;
}

/// The value, or the range of numbers, that all slower rows have for a key.
struct Trait {
  std::string text;
  std::set<const MetricResult*> rows;  ///< All that have it, slower or not.
};

std::optional<Trait> shared_trait(const SweptKey& key, size_t slower) {
  const auto has_slower = [](const KeyValue& value) {
    return std::ranges::any_of(value.rows, is_slower_row);
  };
  const auto first = std::ranges::find_if(key.values, has_slower);
  if (first == key.values.end()) return std::nullopt;
  const auto last = std::find_if(key.values.rbegin(), key.values.rend(), has_slower).base() - 1;
  if (first != last && !key.is_numeric) return std::nullopt;
  Trait trait{first != last ? fmt::format("{} from {} to {}", key.key, first->value, last->value)
              : key.key == kRowKind ? backticked(first->value)
                                    : key.key + "=" + first->value};
  for (auto value = first; value <= last; ++value)
    trait.rows.insert(value->rows.begin(), value->rows.end());
  return std::cmp_equal(std::ranges::count_if(trait.rows, is_slower_row), slower)
             ? std::optional(trait)
             : std::nullopt;
}

/// The few traits that together leave fewest other rows, if most of what they leave is slower.
std::string shared_text(const std::vector<const MetricResult*>& rows, size_t slower) {
  constexpr size_t kMostTraits = 3;
  std::vector<Trait> traits;
  for (const SweptKey& key : swept_keys(rows)) {
    if (auto trait = shared_trait(key, slower)) traits.push_back(std::move(*trait));
  }
  std::ranges::stable_sort(traits, {}, [](const Trait& trait) { return trait.rows.size(); });
  std::vector<const MetricResult*> left = rows;
  std::vector<std::string> texts;
  for (const Trait& trait : traits) {
    if (texts.size() < kMostTraits &&
        std::erase_if(left, [&](const MetricResult* row) { return !trait.rows.contains(row); }) > 0)
      texts.push_back(trait.text);
  }
  if (slower < 2 || texts.empty() || left.size() > 2 * slower) return "";
  return fmt::format("{} {} with {}",
                     left.size() == slower ? "all" : fmt::format("{} of the", slower), left.size(),
                     join(texts, " and "));
}

}  // namespace

std::optional<Sweep> sweep_of(const WorkloadResult& workload) {
  constexpr size_t kFewestAlike = 5;
  constexpr size_t kFewestOfAnyKind = 10;
  const auto rows = compared_rows(workload);
  const auto is_alike = [&](const MetricResult* row) {
    return unit_factor(row->unit, rows[0]->unit).has_value();
  };
  if (rows.size() < kFewestAlike ||
      (rows.size() < kFewestOfAnyKind && !std::ranges::all_of(rows, is_alike)))
    return std::nullopt;
  Sweep sweep{rows.size()};
  double log_sum = 0;
  for (const MetricResult* row : rows) {
    sweep.slower += is_slower_row(row) ? 1 : 0;
    sweep.faster += row->status == Status::Improved ? 1 : 0;
    log_sum += std::log1p(row->change.value_or(0));
  }
  const auto gating = std::ranges::find(workload.metrics, kGeomean, &MetricResult::name);
  sweep.change = gating != workload.metrics.end() && gating->change
                     ? *gating->change
                     : std::expm1(log_sum / static_cast<double>(rows.size()));
  if (sweep.slower > 0) sweep.shared = shared_text(rows, sweep.slower);
  return sweep;
}

std::string sweep_text(const WorkloadResult& workload) {
  constexpr size_t kWorstNamed = 2;
  const Sweep sweep = workload.sweep.value_or(Sweep{});
  auto rows = compared_rows(workload);
  const bool are_alike = std::ranges::all_of(
      rows, [&](const MetricResult* row) { return row->better == rows[0]->better; });
  std::string text =
      fmt::format("{} of {} rows {} {}{} and {} {}; the geometric mean is {}", sweep.slower,
                  sweep.rows, sweep.slower == 1 ? "is" : "are",
                  measure_of(rows[0]->metric()) == Measure::Other ? "worse" : "slower",
                  sweep.shared.empty() ? "" : " (" + sweep.shared + ")", sweep.faster,
                  measure_of(rows[0]->metric()) == Measure::Other ? "better" : "faster",
                  change_phrase(sweep.change, are_alike ? rows[0]->metric() : time_metric()));
  std::erase_if(rows, std::not_fn(is_slower_row));
  std::ranges::stable_sort(rows, {}, &MetricResult::change);
  for (size_t i = 0; i < std::min(rows.size(), kWorstNamed); ++i)
    text +=
        fmt::format("{}{} is {}", i == 0 ? "; " : " and ", backticked(shorten(rows[i]->name, 100)),
                    change_phrase(rows[i]->change.value_or(0), rows[i]->metric()));
  return text;
}

}  // namespace kernelgate
