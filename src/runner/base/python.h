#pragma once

// Where Python finds a checkout's packages. An interpreter is asked, because every kind of install
// hooks into the import system in its own way.

#include <map>
#include <set>

#include "runner/base/checkout.h"
#include "runner/process/process.h"

namespace kernelgate {

/// One place from which Python would load a top-level package or module.
struct PythonImport {
  std::string name;
  fs::path location;        ///< The package's folder, or the module's file.
  fs::path installed_from;  ///< The folder that pip was given, or empty.

  /// Whether the location is a copy among the installed packages, rather than source.
  [[nodiscard]] bool is_copy() const;
};

/// Whether the file is a Python interpreter, going by its name.
bool is_python(const fs::path& program);

/// The names that the checkout's top-level packages and modules could have. Empty if the checkout
/// has no Python.
std::set<std::string> python_names(const Checkout& checkout);

/// The interpreters that a command may start: those that it or its scripts name or activate, those
/// on its PATH, and those of the environments in its folder.
std::set<fs::path> interpreters_of(const Invocation& command);

/// Asks an interpreter, in the command's folder and environment, about the names and about all that
/// pip installed from a folder. The script's own folder is not searched. Imports nothing.
std::vector<PythonImport> python_imports(const fs::path& interpreter, Invocation command,
                                         const std::set<std::string>& names);

/// Whether the command finds the name beside its script, before any installed package.
bool is_beside_script(const Invocation& command, const std::string& name);

/// What the other checkout needs so as not to import the change's packages.
struct PythonSources {
  std::vector<fs::path> folders;  ///< The other checkout's folders to search first.
  /// From each installed copy of the change's code to its source's path from the top.
  std::map<fs::path, fs::path> copies;
};

PythonSources python_sources(const CheckoutPair& checkouts,
                             const std::vector<PythonImport>& imports);

}  // namespace kernelgate
