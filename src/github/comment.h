#pragma once

#include <cstdint>
#include <string>

#include "github/api.h"

namespace kernelgate {

/// GitHub allows 65,536 characters, and it is not known whether it counts bytes.
inline constexpr size_t kLargestComment = 60'000;

struct CommentPlace {
  std::string repository;  ///< "owner/name"
  uint64_t pull_request = 0;
  std::string key;     ///< Tells this gate's comment from those of others on the pull request.
  std::string author;  ///< The token's login; found out if empty.
  std::string commit;  ///< That the report is of,
  std::string head;    ///< and the pull request's latest. Either may be unknown.
};

struct PostedComment {
  bool created = false;
  bool outdated = false;  ///< The comment is of a later commit, so it was left alone.
  std::string url;
  std::string warning;
};

/// Creates the comment, or edits the one that has our marker as its first line and us as its
/// author. Throws Error if GitHub refuses.
PostedComment post_comment(GitHubApi& api, CommentPlace place, const std::string& markdown);

}  // namespace kernelgate
