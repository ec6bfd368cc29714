"use strict";
// The page on the runners' health.

/** @type {[keyof RunnerDay, string][]} */
const SYMPTOMS = [["noise", "Noise"], ["crashed", "Crashed"],
  ["inconclusive", "Inconclusive"], ["flaky", "Flaky"], ["disturbed", "Disturbed"]];

/** @type {(share: number) => string} */
const percent = share => `${fourDigits.format(Number((100 * share).toFixed(2)))}%`;

/** @type {(days: RunnerDay[], key: keyof RunnerDay) => string} */
function meanOver(days, key) {
  const known = days.filter(entry => key in entry);
  const results = known.reduce((sum, entry) => sum + entry.results, 0);
  return results ? percent(known.reduce((sum, entry) => sum + entry.results * Number(entry[key]), 0) / results) : "–";
}

/** @type {(health: RunnerDay[]) => HTMLElement} */
function healthSummary(health) {
  const weekStart = health[health.length - 1].date - 7 * 86400;
  /** @type {[string, RunnerDay[]][]} */
  const periods = [[`The week to ${day(health[health.length - 1].date)}`, health.filter(({ date }) => date > weekStart)],
    ["Before that", health.filter(({ date }) => date <= weekStart)]];
  /** @type {[string, string][]} */
  const columns = SYMPTOMS.map(([, title]) => [title, "r"]);
  return table([["Period", ""], ["Results", "r"], ...columns],
    periods.filter(([, days]) => days.length).map(([title, days]) => [
      title, String(days.reduce((sum, entry) => sum + entry.results, 0)),
      ...SYMPTOMS.map(([key]) => meanOver(days, key))]));
}

/** @type {() => Child} A symptom that never showed gets no chart. */
function healthPage() {
  const sections = site.targets.filter(({ health }) => health.length).map(({ name, health, workloads }) => [
    html("h2", {}, name), healthSummary(health),
    workloads.some(({ id }) => id === "_control") && html("p", {},
      "No change affects ", workloadLink(name, "_control"), ", so a step there is the machine's."),
    SYMPTOMS.filter(([key]) => health.some(entry => entry[key])).map(([key, title]) => plot({
      title: `${title} on ${name}`, format: percent, fromZero: true,
      lines: [{ label: title, values: health.map(entry => (key in entry ? Number(entry[key]) : null)) }],
      times: health.map(({ date }) => date), range: [0, health.length - 1],
      describe: i => `${day(health[i].date)}: ${meanOver([health[i]], key)} in ${countOf(health[i].results, "result")}`,
    }))]);
  return [html("h1", {}, "Runner health"), html("p", { class: "faint" },
    "Noise is the scatter between the executions of one run. The other figures are shares of the results."),
  sections.length ? sections
    : html("p", {}, "This needs runs that kernelgate measured. Imported results do not tell.")];
}
