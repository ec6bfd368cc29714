"use strict";
// The first page: the state after the last run, the incidents, and every workload.

const FAILED_RUN = "!";

/** @type {(letters: string) => SVGElement} A failed run is a red tick. */
function sparkline(letters) {
  const runs = [...letters];
  const line = runs.map((letter, i) => (letter === FAILED_RUN ? ""
    : `${i > 0 && runs[i - 1] !== FAILED_RUN ? "L" : "M"}${i} ${123 - letter.charCodeAt(0)}`));
  const failures = runs.map((letter, i) => (letter === FAILED_RUN ? `M${i} 15V27` : "")).join("");
  const thin = { "vector-effect": "non-scaling-stroke" };
  return svg("svg", {
    class: "spark", viewBox: `-0.5 0 ${Math.max(runs.length, 1)} 27`,
    preserveAspectRatio: "none", "aria-hidden": "true",
  }, svg("path", { d: line.join(""), ...thin }), failures && svg("path", { class: "worse", d: failures, ...thin }));
}

/** @type {(target: string, workloads: OverviewRow[]) => HTMLElement} */
function workloadTable(target, workloads) {
  return table(
    [["Workload", ""], ["Recent runs", ""], ["Latest", "r"], ["Last step", "r"], ["Measured", "r"]],
    workloads.map(workload => [
      [workloadLink(target, workload.id),
        workload.state !== "steady" && html("span", { class: "worse" }, ` ${workload.state}`)],
      sparkline(workload.sparkline),
      workload.value === undefined ? "–" : quantity(workload.value, workload.unit),
      workload.change !== undefined && changeFigure(workload.change),
      day(workload.date)]));
}

/** @type {() => Child} What the search and the menus leave. */
function findings() {
  const { search = "", on, tag, state } = settings();
  const words = search.toLowerCase().split(/\s+/);
  /** @type {(texts: string[]) => boolean} */
  const matches = texts => {
    const whole = texts.join(" ").toLowerCase();
    return words.every(word => whole.includes(word));
  };
  const targets = site.targets.filter(({ name }) => !on || name === on).map(({ name, workloads }) => ({
    name,
    rows: workloads.filter(row => (!state || row.state === state) && (!tag || (row.tags || []).includes(tag))),
  }));
  const left = new Set(targets.flatMap(({ name, rows }) => rows.map(({ id }) => `${name}\n${id}`)));
  const incidents = site.incidents.filter(incident => matches(incidentTexts(incident)) &&
    incident.members.some(({ target, workload }) => left.has(`${target}\n${workload}`)));
  const open = incidents.filter(incident => incident.state === "open");
  /** @type {(incident: Incident) => boolean} */
  const isFailure = ({ kind }) => kind === "crash" || kind === "accuracy";
  /** @type {(title: string, list: Incident[], count: number) => Child} */
  const section = (title, list, count) => list.length > 0 &&
    [countedHeading(title, list.length), paged(title, list, count, shown => shown.map(incidentRow))];
  const tables = targets.map(({ name, rows }) => {
    // Workloads that are no longer measured come last.
    /** @type {(row: OverviewRow) => number} */
    const age = row => Math.floor((site.latest - row.date) / (14 * 86400));
    const found = rows.filter(row => matches([name, row.id, ...row.tags || []])).sort((a, b) => age(a) - age(b));
    return found.length > 0 &&
      [countedHeading(name, found.length), paged(`on ${name}`, found, 100, shown => workloadTable(name, shown))];
  });
  if (!incidents.length && !tables.some(Boolean)) return html("p", {}, "Nothing matches.");
  return [section("Failures", open.filter(isFailure), 5),
    section(open.some(isFailure) ? "Other open incidents" : "Open incidents",
      open.filter(incident => !isFailure(incident)), 5),
    section("Accepted or fixed", incidents.filter(incident => incident.state !== "open"), 2), tables];
}

/** @type {(title: string, count: number) => HTMLElement} */
const countedHeading = (title, count) => html("h2", {}, title, " ", html("span", { class: "faint" }, `(${count})`));

/** @type {(rows: OverviewRow[]) => Child} */
function presentState(rows) {
  if (!rows.length) return html("h1", {}, "No run yet");
  const troubles = [["failing", "failing"], ["worse", "worse than before"], ["silent", "not reporting"]]
    .map(([state, words]) => ({ state, words, count: rows.filter(row => row.state === state).length }))
    .filter(({ count }) => count);
  const days = Math.floor((Date.now() / 1000 - site.latest) / 86400);
  const listed = site.incidents.filter(({ state }) => state === "open").length;
  return [
    html("h1", { class: site.open ? "worse" : "" }, site.open ? countOf(site.open, "open incident") : "No open incident"),
    html("p", { id: "state" },
      `The last run was on ${new Date(site.latest * 1000).toISOString().slice(0, 16).replace("T", " at ")} UTC`,
      days > 1 && `, ${days} days ago`, troubles.length ? ". It was not clean: " : ". It was clean",
      troubles.map(({ state, words, count }, i) =>
        [i > 0 && ", ", html("a", { href: address({ state }) }, `${countOf(count, "workload")} ${words}`)]), ".",
      listed < site.open && ` The latest ${listed} incidents are listed.`)];
}

/** @type {() => Child} */
function overviewPage() {
  const asked = settings();
  const rows = site.targets.flatMap(({ workloads }) => workloads);
  const results = html("div", {}, rows.length > 0 && findings());
  const box = html("input", {
    type: "search", id: "search", value: asked.search || "", "aria-label": "Search",
    placeholder: "Search workloads, kernels, commits",
    input: event => {
      history.replaceState(null, "", address({ ...settings(), search: event.target.value }));
      refill(results, findings());
    },
  });
  /** @type {(label: string, key: string, values: string[], least: number) => Child} */
  const filter = (label, key, values, least) => {
    /** @type {[string, string][]} */
    const options = [...new Set(values)].sort().map(value => [value, value]);
    return (options.length >= least || asked[key]) &&
      menu(label, [["", "any"], ...options], asked[key] || "", value => go({ [key]: value }));
  };
  return [presentState(rows),
    html("div", { class: "controls" }, box, filter("Target", "on", site.targets.map(({ name }) => name), 2),
      filter("Tag", "tag", rows.flatMap(row => row.tags || []), 1),
      filter("State", "state", rows.map(row => row.state), 2)),
    results];
}
