#include "runner/invocation_builder.h"

#include "runner/process/environment.h"
#include "runner/process/shell.h"
#include "util/text.h"

namespace kernelgate {
namespace {

StringMap environment_with(const std::vector<StringMap>& settings, const StringMap& values) {
  StringMap environment = scrubbed(own_environment());
  for (const StringMap& layer : settings) apply_settings(environment, layer, values);
  return environment;
}

StringMap capturing_settings(const Workload& workload, const CaptureSettings& capturing) {
  if (capturing.probe || workload.profiler == Profiler::Rocprofv3)
    return {{"ROCPROF_TMPDIR", capturing.spool}};
  if (workload.profiler == Profiler::Onednn)
    return {{"ONEDNN_VERBOSE", "1"}, {"ONEDNN_VERBOSE_TIMESTAMP", "1"}};
  return {{"KERNELGATE_CAPTURE_DIR", capturing.folder}};
}

}  // namespace

InvocationBuilder::InvocationBuilder(SuiteContext context, fs::path work)
    : context_(std::move(context)), work_(std::move(work)), gpus_(find_gpus(sysfs_root())) {}

void InvocationBuilder::set_base(const fs::path& root) {
  place(Side::Base, base_root_ = root);
}

void InvocationBuilder::set_built_new(const fs::path& root) {
  place(Side::New, new_root_ = root);
}

void InvocationBuilder::place(Side side, const fs::path& root) {
  CheckoutPair checkouts(context_.checkout, root);
  checkouts.change.foreign.push_back(fs::weakly_canonical(work_));
  const bool is_here = checkouts.other.root == checkouts.change.root;
  redirects_[side] = is_here ? nullptr : std::make_unique<Redirect>(std::move(checkouts));
}

Redirect* InvocationBuilder::redirect(Side side) const {
  return redirects_.contains(side) ? redirects_.at(side).get() : nullptr;
}

std::string InvocationBuilder::redirected(const std::string& text, Side side,
                                          const Workload* workload,
                                          const LauncherShell* remote) const {
  Redirect* own = redirect(side);
  if (own == nullptr) return text;
  return own->text(workload == nullptr ? "" : workload->id, text,
                   remote == nullptr ? "" : remote->path(own->checkouts().other.top));
}

Invocation InvocationBuilder::for_any_base(const Command& command) const {
  return {command.arguments(context_.vars, shell_parses), "",
          environment_with(settings(Side::Base, nullptr), context_.vars)};
}

StringMap InvocationBuilder::values(Side side, const Workload* workload) const {
  StringMap values = workload == nullptr ? StringMap{} : workload->params;
  values["root"] = side == Side::Base ? base_root_ : new_root_;
  values["side"] = name_of(side);
  values["scratch"] =
      work_ / fmt::format("{}-{}", name_of(side),
                          workload == nullptr ? "suite" : fingerprint(workload->id));
  // A variable may itself be a path in the checkout.
  const StringMap built_in = values;
  const bool own = workload != nullptr && workload->suite_values;
  for (const auto& [name, value] : own ? workload->suite_values->vars : context_.vars)
    values.try_emplace(name, expand(value, built_in));
  if (workload != nullptr && workload->server) values.try_emplace("port", std::to_string(port_));
  return values;
}

std::vector<StringMap> InvocationBuilder::settings(Side side, const Workload* workload) const {
  const bool own = workload != nullptr && workload->suite_values;
  std::vector layers{own ? workload->suite_values->target_env : context_.target.env};
  if (workload != nullptr) layers.push_back(workload->env);
  if (side == Side::Base || new_root_ != context_.root) layers.push_back(context_.base_env);
  return layers;
}

std::vector<Gpu> InvocationBuilder::gpus(Side side, const Workload* workload) const {
  if (context_.target.name == "cpu") return {};
  const auto visible =
      visible_gpus(gpus_, environment_with(settings(side, workload), values(side, workload)));
  const auto rest =
      std::span(visible).subspan(std::min(context_.only_gpu.value_or(0), visible.size()));
  const auto wanted = rest.first(
      std::min<size_t>(workload == nullptr ? 1 : workload->gpus.value_or(1), rest.size()));
  return {wanted.begin(), wanted.end()};
}

Invocation InvocationBuilder::local(const Command& command, Side side,
                                    const Workload* workload) const {
  const StringMap known = values(side, workload);
  fs::create_directories(known.at("scratch"));
  Invocation result{command.arguments(known, shell_parses), known.at("root"),
                    environment_with(settings(side, workload), known)};
  for (std::string& word : result.arguments) word = redirected(word, side, workload);
  if (Redirect* own = redirect(side))
    own->environment(workload == nullptr ? "" : workload->id, result.environment);
  if (workload == nullptr) return result;
  result.timeout_s = workload->timeout_s;
  // A launcher may lead to other GPUs than this machine's.
  if ((workload->gpus || context_.only_gpu) && workload->launcher.command.empty())
    show_only(result.environment, gpus(side, workload), gpus_);
  return result;
}

StringMap InvocationBuilder::remote_values(const LauncherShell& remote, Side side,
                                           const Workload& workload) const {
  StringMap known = values(side, &workload);
  for (auto& [name, value] : known) value = remote.path(redirected(value, side, &workload));
  return known;
}

std::optional<LauncherShell> InvocationBuilder::launcher_shell(Stage stage,
                                                               const Workload& workload,
                                                               Side side) const {
  const Launcher& launcher = workload.launcher;
  if (launcher.command.empty() || !launcher.stages.contains(stage)) return std::nullopt;
  // What is mounted where does not depend on the side.
  StringMap mounted = values(side, &workload);
  mounted["root"] = context_.root;
  StringMap paths;
  for (const auto& [here, there] : launcher.paths)
    paths[context_.root / expand(here, mounted)] = expand(there, mounted);
  Invocation start = local({}, side, &workload);
  start.arguments = launcher.command.arguments(values(side, &workload));
  LauncherShell remote(start, paths);
  const StringMap known = remote_values(remote, side, workload);
  for (StringMap& layer : settings(side, &workload)) {
    for (auto& [name, setting] : layer) setting = redirected(setting, side, &workload, &remote);
    remote.set(layer, known);
  }
  return remote;
}

const Rocprofv3& InvocationBuilder::profiler(const Workload& workload) {
  // Both sides get the new side's profiler.
  const auto remote = launcher_shell(workload.profiled_stage(), workload, Side::New);
  const Invocation here = local({}, Side::New, &workload);
  const std::string configured =
      expand(workload.profiler_path,
             remote ? remote_values(*remote, Side::New, workload) : values(Side::New, &workload));
  const std::string key =
      remote ? shell_line(workload.launcher.command.arguments(values(Side::New, &workload))) +
                   "\n" + configured
             : Rocprofv3::locate(configured, context_.root, here.environment).string();
  if (!profilers_.contains(key))
    profilers_.emplace(key, remote ? Rocprofv3::behind(*remote, configured)
                                   : Rocprofv3::at(key, here.environment));
  return profilers_.at(key);
}

Invocation InvocationBuilder::staged(Stage stage, const Workload& workload, Side side,
                                     const CaptureSettings* capturing) {
  auto remote = launcher_shell(stage, workload, side);
  const StringMap known = remote ? remote_values(*remote, side, workload) : values(side, &workload);
  const auto there = [&](const std::string& path) { return remote ? remote->path(path) : path; };
  const bool profiled = capturing != nullptr && stage == workload.profiled_stage();
  std::vector<std::string> arguments;
  if (profiled && (capturing->probe || workload.profiler == Profiler::Rocprofv3)) {
    arguments = profiler(workload).prefix(capturing->folder,
                                          Command{workload.profiler_args}.arguments(known),
                                          remote.has_value(), capturing->probe);
    std::ranges::transform(arguments, arguments.begin(), there);
  }
  for (const std::string& word : workload.command_of(stage).arguments(known, shell_parses))
    arguments.push_back(redirected(word, side, &workload, remote ? &*remote : nullptr));

  // A server's client may write its results into the capture too.
  const bool records = profiled || (capturing != nullptr && workload.profiler == Profiler::Files);
  Invocation result = local({}, side, &workload);
  for (const auto& [name, value] :
       records ? capturing_settings(workload, *capturing) : StringMap{}) {
    result.environment[name] = value;
    if (remote) remote->set({{name, "{value}"}}, {{"value", there(value)}});
  }
  result.arguments = arguments;
  // rocprofv3's own signal handler waits for a process's children without telling them to end.
  const bool waits_for_children =
      profiled && workload.profiler == Profiler::Rocprofv3 &&
      std::ranges::count(workload.profiler_args, "--disable-signal-handlers") == 0;
  result.stops_its_workers = stage == Stage::Server && !waits_for_children;
  return remote ? remote->invocation(arguments, result.stops_its_workers) : result;
}

std::string detected_arch() {
  const auto visible = visible_gpus(find_gpus(sysfs_root()), own_environment());
  return visible.empty() ? "" : visible.front().device.arch;
}

}  // namespace kernelgate
