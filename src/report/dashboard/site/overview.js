"use strict";
// The first page, and the runners' health.

/** @type {(target: string, workload: string, metric?: string) => HTMLElement} */
const workloadLink = (target, workload, metric = "") =>
  html("a", { href: address({ target, workload, metric }) }, workload);

/** @type {(changes: Change[]) => Change[][]} By where they happened; one for each workload. */
function events(changes) {
  /** @type {Map<string, Change[]>} */
  const groups = new Map();
  for (const change of changes) {
    const key = [change.target, change.kind, change.commit].join("\n");
    const group = groups.get(key) || [];
    if (!group.some(other => other.workload === change.workload)) group.push(change);
    groups.set(key, group);
  }
  return [...groups.values()].map(group => group.sort((a, b) => a.change - b.change));
}

/** @type {(group: Change[]) => HTMLElement} */
function eventRow(group) {
  const worst = group[0];
  const lines = group.map(change => html("p", {}, speedChange(change.change), " ",
    workloadLink(change.target, change.workload, change.metric),
    !["rate", "value"].includes(change.metric) && ` by ${metricLabel(change.metric)}`,
    movedKernels(change)));
  const environment = [...new Set(group.flatMap(change => change.environment || []))];
  return html("div", { class: "event" },
    html("div", {},
      html("p", {}, worst.date.slice(0, 10), " ", rangeLink(worst.range),
        site.targets.length > 1 && ` on ${worst.target}`),
      html("p", { class: "faint" },
        worst.kind === "drift" ? "Drift since the pinned release" : worst.subject,
        tags(environment.slice(0, 2)))),
    html("div", {}, lines.slice(0, 3), lines.length > 3 &&
      html("details", {}, html("summary", {}, `${lines.length - 3} more`), lines.slice(3))));
}

/** @type {(letters: string) => SVGElement} */
function sparkline(letters) {
  const points = [...letters].map((letter, i) => `${i},${123 - letter.charCodeAt(0)}`);
  return svg("svg", {
    class: "spark", viewBox: `0 0 ${Math.max(letters.length - 1, 1)} 27`,
    preserveAspectRatio: "none", "aria-hidden": "true",
  }, svg("polyline", { points: points.join(" "), "vector-effect": "non-scaling-stroke" }));
}

/** @type {(target: string, workloads: Glance[]) => HTMLElement} */
function workloadTable(target, workloads) {
  return table(
    [["Workload", ""], ["Recent runs", ""], ["Latest", "r"], ["Last step", "r"], ["Measured", "r wide"]],
    workloads.map(workload => [
      [workloadLink(target, workload.id), workload.failing && html("span", { class: "worse" }, " failing")],
      sparkline(workload.sparkline),
      workload.value === undefined ? "–" : quantity(workload.value, workload.unit),
      workload.change !== undefined && speedChange(workload.change),
      day(workload.date)]));
}

/** @type {(search: string) => Child} */
function findings(search) {
  const words = search.toLowerCase().split(/\s+/);
  /** @type {(...texts: string[]) => boolean} */
  const matches = (...texts) => words.every(word => texts.join(" ").toLowerCase().includes(word));
  const slowdowns = events(site.slowdowns.filter(change => matches(change.target, change.workload,
    change.commit, ...(change.moved || []).map(kernel => kernel.label))));
  return [
    slowdowns.length ? paged(slowdowns, 5, groups => groups.map(eventRow))
      : html("p", {}, search ? "No slowdown matches." : "Nothing has stepped down and stayed there."),
    site.targets.map(target => {
      // Workloads that are no longer measured come last.
      const latest = target.workloads.reduce((date, workload) => Math.max(date, workload.date), 0);
      /** @type {(workload: Glance) => number} */
      const age = workload => Math.floor((latest - workload.date) / (14 * 86400));
      const found = target.workloads.filter(workload => matches(target.name, workload.id))
        .sort((a, b) => age(a) - age(b));
      return found.length > 0 && [
        html("h2", {}, target.name, " ", html("span", { class: "faint" }, `(${found.length})`)),
        paged(found, 100, workloads => workloadTable(target.name, workloads))];
    })];
}

/** @type {() => Child} */
function overviewPage() {
  const search = settings().search || "";
  const results = html("div", {}, findings(search));
  const box = html("input", {
    type: "search", id: "search", value: search, "aria-label": "Search",
    placeholder: "Search workloads, targets, kernels, commits",
    input: event => {
      history.replaceState(null, "", address({ search: event.target.value }));
      refill(results, findings(event.target.value));
    },
  });
  return [html("h1", {}, "What got slower"), html("div", { class: "controls" }, box), results];
}

/** @type {() => Child} */
function healthPage() {
  /** @type {(share: number) => string} */
  const percent = share => `${fourDigits.format(Number((100 * share).toFixed(2)))}%`;
  const sections = site.targets.filter(target => target.health.length).map(({ name, health, workloads }) => {
    /** @type {(title: string, keys: (keyof RunnerDay)[]) => HTMLElement} */
    const chart = (title, keys) => {
      const lines = keys.map(key => ({
        label: key, values: health.map(entry => (key in entry ? Number(entry[key]) : null)),
      }));
      return plot({
        title: `${title} on ${name}`, lines, format: percent, fromZero: true,
        dates: health.map(entry => entry.date), range: [0, health.length - 1],
        describe: i => [`${day(health[i].date)}, ${health[i].results} results: `, lines.map(({ label, values }) =>
          `${label} ${values[i] === null ? "unknown" : percent(Number(values[i]))}`).join(", ")],
      });
    };
    return [html("h2", {}, name),
      workloads.some(workload => workload.id === "_control") && html("p", {},
        "No change affects ", workloadLink(name, "_control"), ", so a step there is the machine's."),
      chart("Noise between executions", ["noise"]),
      chart("Share of results", ["inconclusive", "flaky", "disturbed"])];
  });
  return [html("h1", {}, "Runner health"), sections.length ? sections
    : html("p", {}, "This needs runs that kernelgate measured. Imported results do not tell.")];
}
