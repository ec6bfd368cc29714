#pragma once

#include <array>
#include <string>
#include <vector>

namespace kernelgate {

enum class Health { Ok, Warning, Problem };
constexpr auto names(Health) {
  return std::array{"ok", "warning", "problem"};
}

/// One thing that `doctor` found out about a runner.
struct DoctorFinding {
  std::string id;
  Health health = Health::Ok;
  std::string text;
  std::string remedy;
};

using DoctorReport = std::vector<DoctorFinding>;

}  // namespace kernelgate
