#pragma once

// No handler runs after SIGKILL, so a second process cleans up when this one dies.

#include <string>

namespace kernelgate {

struct Invocation;

/// Starts the guardian unless there is one. Forks of this process share it.
void start_guardian();

/// A command that the guardian runs if this process dies while the object exists. The latest
/// object's command runs first. Without a guardian, nothing happens.
class LastWill {
 public:
  LastWill();
  LastWill(const LastWill&) = delete;
  LastWill& operator=(const LastWill&) = delete;
  ~LastWill();

  /// Unique on this host.
  [[nodiscard]] const std::string& id() const { return id_; }
  /// Takes the invocation's arguments, folder and environment, in place of any earlier command.
  void set(const Invocation& command) const;
  void revoke() const;

 private:
  std::string id_;
};

}  // namespace kernelgate
