#pragma once

#include <cstdint>
#include <string>

#include "github/api.h"

namespace kernelgate {

/// GitHub allows 65,536 characters in a comment, and may count them as bytes.
inline constexpr size_t kLargestComment = 60'000;

struct CommentPlace {
  std::string repository;  ///< "owner/name"
  uint64_t pull_request = 0;
  std::string key;  ///< Tells this gate's comment from other gates' comments on the pull request.
  std::string author;  ///< The token's login. If empty, GitHub is asked.
  std::string commit;  ///< The commit that the report describes; empty if unknown.
  std::string head;    ///< The pull request's latest commit; empty if unknown.
};

struct PostedComment {
  bool created = false;
  bool outdated = false;  ///< The existing comment describes a later commit and was left alone.
  std::string url;
  std::string warning;
};

/// Edits the gate's comment, or creates it. The gate's comment starts with the gate's marker and
/// was written by `place.author`. Throws Error if GitHub refuses.
PostedComment post_comment(GitHubApi& api, CommentPlace place, const std::string& markdown);

}  // namespace kernelgate
