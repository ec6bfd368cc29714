#include "model/sample.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace kernelgate {

void ShapeCost::add(const ShapeCost& other, double weight) {
  calls += weight * other.calls;
  ns += weight * other.ns;
  scratch_bytes = std::max(scratch_bytes, other.scratch_bytes);
}

double KernelCost::critical_ns() const {
  return slowest_rank_ns() * static_cast<double>(std::max<size_t>(rank_ns.size(), 1));
}

double KernelCost::slowest_rank_ns() const {
  return rank_ns.empty() ? ns : std::ranges::max(rank_ns);
}

double KernelCost::calls_in_shapes() const {
  double sum = 0;
  for (const ShapeCost& shape : shapes) sum += shape.calls;
  return sum;
}

const ShapeCost* KernelCost::shape_like(const ShapeCost& other) const {
  const auto same = std::ranges::find_if(shapes, [&](const ShapeCost& shape) {
    return shape.grid == other.grid && shape.workgroup == other.workgroup;
  });
  return same == shapes.end() ? nullptr : &*same;
}

void KernelCost::add_ranks(const KernelCost& other, double weight) {
  rank_ns.resize(std::max(rank_ns.size(), other.rank_ns.size()));
  for (size_t i = 0; i < other.rank_ns.size(); ++i) rank_ns[i] += weight * other.rank_ns[i];
}

bool Sample::unsound() const {
  return !std::ranges::all_of(flaws, &Flaw::left_out);
}

void KernelCost::add(const KernelCost& other, double weight) {
  const double noise_ns = noise * ns + std::abs(weight) * other.noise * other.ns;
  calls += weight * other.calls;
  ns += weight * other.ns;
  overlap_ns += weight * other.overlap_ns;
  growth_ns += weight * other.growth_ns;
  noise = ns > 0 ? noise_ns / ns : 0;
  resources = peak(resources, other.resources);
  add_ranks(other, weight);
  for (const ShapeCost& shape : other.shapes) {
    const ShapeCost* same = shape_like(shape);
    const auto at = same == nullptr ? shapes.size() : static_cast<size_t>(same - shapes.data());
    if (same == nullptr) shapes.push_back({shape.grid, shape.workgroup});
    shapes[at].add(shape, weight);
  }
}

void KernelCost::scale(double factor) {
  ns *= factor;
  overlap_ns *= factor;
  for (double& time : rank_ns) time *= factor;
  for (ShapeCost& shape : shapes) shape.ns *= factor;
}

KernelCost KernelCost::unshared() const {
  KernelCost full = *this;
  full.scale(ns > 0 ? 1 + overlap_ns / ns : 1);
  full.ns = ns + overlap_ns;
  full.overlap_ns = 0;
  return full;
}

std::vector<Metric> metrics_of(const Identity& workload, std::span<const Sample> samples) {
  std::vector<Metric> metrics = workload.metrics;
  std::map<std::string, size_t> places;
  for (const Metric& metric : metrics) places.emplace(metric.name, places.size());
  for (const Sample& sample : samples) {
    for (const Metric& row : sample.rows) {
      const auto [place, is_new] = places.emplace(row.name, metrics.size());
      if (is_new) metrics.push_back(row);
      if (metrics[place->second].settings.empty()) metrics[place->second].settings = row.settings;
    }
  }
  return metrics;
}

double Profile::kernel_ns() const {
  double total = 0;
  for (const auto& [name, kernel] : kernels) total += kernel.ns;
  return total;
}

double Profile::calls() const {
  double total = 0;
  for (const auto& [name, kernel] : kernels) total += kernel.calls;
  return total;
}

double Profile::calls_of(const std::string& kernel) const {
  const auto found = kernels.find(kernel);
  return found == kernels.end() ? 0 : found->second.calls;
}

std::optional<double> Profile::rounds() const {
  return iterations && cold_ns ? *iterations + 1 : iterations;
}

void Profile::add(const Profile& other, double weight) {
  const double noise_ns = noise * kernel_ns() + weight * other.noise * other.kernel_ns();
  for (const auto field : kProfileTimes)
    this->*field = this->*field && other.*field
                       ? std::optional(*(this->*field) + weight * *(other.*field))
                       : std::nullopt;
  for (const auto& [name, kernel] : other.kernels) kernels[name].add(kernel, weight);
  for (const auto& [key, region] : other.regions) {
    RegionCost& sum = regions.try_emplace(key, RegionCost{region.name}).first->second;
    sum.kernel_ns += weight * region.kernel_ns;
    sum.wall_ns += weight * region.wall_ns;
    sum.noise = std::max(sum.noise, region.noise);
  }
  noise = noise_ns > 0 ? noise_ns / kernel_ns() : 0;
  shares_overlap = shares_overlap && other.shares_overlap;
}

void Profile::divide(double parts) {
  iterations = iterations.value_or(1) * parts;
  for (const auto field : kProfileTimes) {
    if (auto& time = this->*field) *time /= parts;
  }
  for (auto& [name, kernel] : kernels) {
    kernel.calls /= parts;
    kernel.ns /= parts;
    kernel.overlap_ns /= parts;
    kernel.growth_ns /= parts * parts;
    for (double& ns : kernel.rank_ns) ns /= parts;
    for (ShapeCost& shape : kernel.shapes) {
      shape.calls /= parts;
      shape.ns /= parts;
    }
  }
  for (auto& [key, region] : regions) {
    region.kernel_ns /= parts;
    region.wall_ns /= parts;
  }
}

Profile Profile::divided(double parts) const {
  Profile part = *this;
  part.divide(parts);
  return part;
}

std::vector<Purpose> timing_purposes(const Workload& workload) {
  if (workload.profiler == Profiler::None) return {Purpose::Metrics};
  if ((workload.metrics.empty() && workload.results.empty()) ||
      workload.profiling == Profiling::Combined) {
    return {Purpose::Kernels};
  }
  return {Purpose::Metrics, Purpose::Kernels};
}

std::vector<Purpose> screening_purposes(const Workload& workload) {
  auto purposes = timing_purposes(workload);
  if (workload.profiling == Profiling::Suspects) purposes.resize(1);
  return purposes;
}

}  // namespace kernelgate
