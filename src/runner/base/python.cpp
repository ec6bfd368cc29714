#include "runner/base/python.h"

#include <algorithm>

#include "runner/base/script_words.h"
#include "util/parsing/regex.h"
#include "util/text.h"

namespace kernelgate {
namespace {

/// Prints a line of name, location and pip's source for each place. The argument is a file of
/// names.
constexpr std::string_view kImportsScript = R"py(
import sys
sys.path = [folder for folder in sys.path if folder]
import glob, importlib.util, json, os, urllib.parse
sources = dict.fromkeys(open(sys.argv[1]).read().split(), "")
for folder in sys.path:
    for path in glob.glob(glob.escape(folder) + "/*.dist-info/direct_url.json"):
        try:
            origin = json.load(open(path))
            for line in open(os.path.dirname(path) + "/RECORD") if "dir_info" in origin else []:
                name = line.split("/")[0].split(".")[0]
                if name.isidentifier() and not name.startswith("__"):
                    sources[name] = os.path.realpath(urllib.parse.unquote(origin["url"][7:]))
        except Exception:
            pass
for name, source in sources.items():
    try:
        spec = importlib.util.find_spec(name)
        for place in spec.submodule_search_locations or [spec.origin]:
            if os.path.isabs(place):
                print(name, os.path.realpath(place), source, sep="\t")
    except Exception:
        pass
)py";

ptrdiff_t depth_of(const fs::path& relative) {
  return std::distance(relative.begin(), relative.end());
}

/// A package or module with this file name, in the root or the top or one folder below them.
std::optional<fs::path> find_source(const Checkout& checkout, const fs::path& name) {
  std::vector folders{checkout.root / "src", checkout.root, checkout.top};
  for (const fs::path& parent : {checkout.root, checkout.top}) {
    walk_folder(parent, [&](const fs::directory_entry& entry) {
      if (checkout.owns(entry)) folders.push_back(entry);
      return false;
    });
  }
  for (const fs::path& folder : folders) {
    if (is_present(name.extension() == ".py" ? folder / name : folder / name / "__init__.py"))
      return (folder / name).lexically_relative(checkout.top);
  }
  return std::nullopt;
}

struct Likeness {
  size_t same = 0;
  size_t different = 0;
};

/// Compares the modules that an installed package and a source both have, except empty ones.
Likeness likeness(const fs::path& installed, const fs::path& source) {
  Likeness counts;
  const auto compare = [&](const fs::path& copy, const fs::path& original) {
    std::error_code absent;
    if (copy.extension() == ".py" && fs::file_size(original, absent) > 0 && !absent)
      ++(same_content(copy, original) ? counts.same : counts.different);
    return true;
  };
  compare(installed, source);
  walk_folder(installed, [&](const fs::directory_entry& entry) {
    return compare(entry, source / entry.path().lexically_relative(installed));
  });
  return counts;
}

/// Notes an installed copy of the change's code. Returns the copy's source if the copy is up to
/// date: otherwise the change does not run its own source, so neither may the base.
std::optional<fs::path> note_copy(const CheckoutPair& checkouts, const PythonImport& import,
                                  PythonSources& sources) {
  const auto source = find_source(checkouts.change, import.location.filename());
  // Projects that lie deeper are dependencies.
  const auto project =
      import.installed_from.empty() ? std::nullopt : checkouts.change.locate(import.installed_from);
  const auto counts =
      source ? likeness(import.location, checkouts.change.top / *source) : Likeness{};
  const bool is_of_project =
      (project && (depth_of(*project) == 1 || import.installed_from == checkouts.change.root)) ||
      counts.same > 0 ||
      (source && likeness(import.location, checkouts.other.top / *source).same > 0);
  if (!is_of_project) return std::nullopt;
  sources.copies[import.location] = source.value_or(import.location.filename());
  return counts.different == 0 ? source : std::nullopt;
}

}  // namespace

bool PythonImport::is_copy() const {
  const fs::path folder = location.parent_path().filename();
  return folder == "site-packages" || folder == "dist-packages";
}

bool is_python(const fs::path& program) {
  static const Regex kInterpreter(R"(\A(python|pypy)[\d.]*\z)");
  return kInterpreter.found_in(program.filename().string());
}

std::set<std::string> python_names(const Checkout& checkout) {
  static const Regex kName(R"(\A[A-Za-z_]\w*\z)");
  const ptrdiff_t deepest = depth_of(checkout.root) + 4;
  std::set<std::string> names;
  checkout.walk([&](const fs::directory_entry& entry) {
    if (entry.path().extension() == ".py") {
      for (const fs::path& part : entry.path().lexically_relative(checkout.top))
        names.insert(part.stem());
    }
    return depth_of(entry) < deepest;
  });
  std::erase_if(names, [](const std::string& name) { return !kName.found_in(name); });
  return names;
}

std::set<fs::path> interpreters_of(const Invocation& command) {
  std::vector<std::string> programs{"python3", "python"};
  const auto find = [&](const std::string& name) {
    return is_present(command.directory / name) || !contains(name, "/")
               ? find_program(name, command.directory, command.environment)
               : std::nullopt;
  };
  for (const std::string& word : reachable_words(command)) {
    programs.push_back(word.ends_with("/bin/activate") ? fs::path(word).replace_filename("python")
                                                       : fs::path(word));
    if (const std::string line = shebang_of(find(word).value_or("")); !line.empty())
      programs.emplace_back(split(trim(std::string_view(line).substr(2)), ' ').front());
  }
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(command.directory, unreadable)) {
    if (is_python_environment(entry)) programs.push_back(entry.path() / "bin/python");
  }
  std::set<fs::path> found;
  for (const std::string& program : programs) {
    if (const auto path = is_python(program) ? find(program) : std::nullopt) found.insert(*path);
  }
  // In one environment, `python` and `python3` are the same interpreter.
  for (const fs::path& path : std::set(found)) {
    if (path.filename() == "python3") found.erase(path.parent_path() / "python");
  }
  return found;
}

std::vector<PythonImport> python_imports(const fs::path& interpreter, Invocation command,
                                         const std::set<std::string>& names) {
  const TempDir folder;
  write_derived_file(folder.path() / "names", join({names.begin(), names.end()}, "\n"));
  command.arguments = {interpreter, "-B", "-c", std::string(kImportsScript),
                       folder.path() / "names"};
  command.timeout_s = Invocation().timeout_s;
  const std::string answer = run_for_output(command).text;
  std::vector<PythonImport> imports;
  for (const auto line : split(answer, '\n')) {
    if (const auto parts = split(line, '\t'); parts.size() == 3)
      imports.push_back({std::string(parts[0]), parts[1], parts[2]});
  }
  return imports;
}

bool is_beside_script(const Invocation& command, const std::string& name) {
  const auto all = command_words(command);
  const auto script = std::ranges::find_if(all, [](const std::string& word) {
    return word == "-m" || (word.ends_with(".py") && !contains(word, " "));
  });
  if (script == all.end()) return false;
  const fs::path folder = (command.directory / *script).parent_path();
  return is_present(folder / name / "__init__.py") || is_present(folder / (name + ".py"));
}

PythonSources python_sources(const CheckoutPair& checkouts,
                             const std::vector<PythonImport>& imports) {
  PythonSources sources;
  for (const PythonImport& import : imports) {
    if (checkouts.other.owns(import.location)) continue;
    auto source = import.is_copy() ? note_copy(checkouts, import, sources)
                                   : checkouts.change.locate(import.location);
    // The change may have moved the package.
    if (source && !checkouts.counterpart(*source))
      source = find_source(checkouts.other, source->filename());
    if (!source) continue;
    const fs::path folder = (checkouts.other.top / *source).parent_path();
    if (std::ranges::count(sources.folders, folder) == 0) sources.folders.push_back(folder);
  }
  return sources;
}

}  // namespace kernelgate
