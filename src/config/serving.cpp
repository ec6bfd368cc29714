#include "config/sections.h"
#include "util/text.h"

namespace kernelgate {

namespace {

/// A launcher is put before other arguments, so it cannot be a shell script.
Command launcher_command(const Yaml& node, const Scope& scope) {
  if (node.is_list()) return {scope.texts(node)};
  const std::string line = scope.text(node);
  if (line.find_first_of("\"'\\$`;|&<>") != std::string::npos)
    node.fail("no shell reads a launcher; write the launcher as a list, such as [mpirun, -n, 8]");
  Command command;
  for (const auto word : split(line, ' ')) {
    if (!word.empty()) command.words.emplace_back(word);
  }
  return command;
}

}  // namespace

Server read_server(const Yaml& node, const Scope& scope) {
  node.allow_keys({"command", "ready", "stop_grace", "shared"});
  Server server{scope.command(node.at("command"))};
  const Yaml& ready = node.at("ready");
  ready.allow_keys({"url", "log", "timeout"});
  if (const Yaml* url = ready.find("url")) {
    server.ready_url = scope.text(*url);
    if (!server.ready_url.starts_with("http://") && !server.ready_url.starts_with("https://"))
      url->fail("expected an address such as http://127.0.0.1:{port}/health");
  }
  if (const Yaml* value = ready.find("log")) server.ready_log = pattern_of(*value, 0);
  if (server.ready_url.empty() && server.ready_log.empty())
    ready.fail("give a url, a log pattern or both");
  if (const Yaml* value = ready.find("timeout")) server.ready_timeout_s = positive_seconds(*value);
  if (const Yaml* value = node.find("stop_grace")) server.stop_grace_s = positive_seconds(*value);
  if (const Yaml* value = node.find("shared")) server.shared = value->boolean();
  return server;
}

Launcher read_launcher(const Yaml& node, const Scope& scope, bool has_server) {
  Launcher launcher{.stages = {has_server ? Stage::Server : Stage::Command}};
  if (!node.is_map()) return {launcher_command(node, scope), {}, launcher.stages};
  node.allow_keys({"command", "paths", "runs"});
  launcher.command = launcher_command(node.at("command"), scope);
  for (const Yaml& path : items_of(node.find("paths"))) {
    path.allow_keys({"here", "there"});
    launcher.paths[scope.text(path.at("here"))] = scope.text(path.at("there"));
  }
  if (const Yaml* stages = node.find("runs")) {
    launcher.stages.clear();
    for (const Yaml& stage : stages->items()) launcher.stages.insert(stage.choice<Stage>());
  }
  return launcher;
}

}  // namespace kernelgate
