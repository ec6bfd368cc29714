#pragma once

#include <vector>

#include "gate/row_names.h"
#include "model/report.h"

namespace kernelgate {

/// The executions of one request: those that were retried, and the sample that stands.
struct Attempt {
  std::vector<Sample> retried;
  Sample sample;
};

enum class Retry { No, Yes };

/// Executes requests, retrying unsound captures, and every failure that is not certainly the
/// runner's.
class Attempts {
 public:
  Attempts(Execute execute, int retries) : execute_(std::move(execute)), retries_(retries) {}

  /// Executes nothing more once a request has been interrupted.
  Attempt make(const Request& request, Retry retry = Retry::Yes);

  /// Has the workload's samples name their rows as its baseline does.
  void expect_rows(const std::string& id, const std::vector<Metric>& rows) {
    row_names_[id].expect(rows);
  }

  void interrupt() { interrupted_ = true; }
  [[nodiscard]] bool interrupted() const { return interrupted_; }
  [[nodiscard]] double seconds() const { return spending_.seconds; }
  [[nodiscard]] const Spending& spending() const { return spending_; }

 private:
  Execute execute_;
  int retries_;
  bool interrupted_ = false;
  Spending spending_;
  std::map<std::string, RowNames> row_names_;
};

}  // namespace kernelgate
