#pragma once

#include <vector>

#include "github/api.h"

namespace kernelgate {

struct Issue {
  uint64_t number = 0;
  bool is_open = true;
  std::string title;
  std::string body;
  std::string url;
};

/// The issues of one repository that one login opened. Each function throws Error if GitHub
/// refuses.
class OwnIssues {
 public:
  /// If `author` is empty, GitHub is asked whose the token is.
  OwnIssues(GitHubApi& api, const std::string& repository, std::string author);

  /// Open and closed, the oldest first.
  std::vector<Issue> list();
  /// The body's first line must be its own, so that a request with no clear answer is not repeated.
  Issue open(const std::string& title, const std::string& body);
  /// `why_closed` is GitHub's "completed" or "not_planned".
  void edit(const Issue& issue, const std::string& why_closed);

 private:
  GitHubApi& api_;
  std::string path_;
  std::string author_;
};

}  // namespace kernelgate
