"use strict";
// The page of one workload.

/** @type {(page: Page) => string[]} Names for runs that hold as the history grows. */
function visitKeys(page) {
  /** @type {Map<number, number>} */
  const seen = new Map();
  return page.visits.map(({ date }) => {
    const repeat = seen.get(date) || 0;
    seen.set(date, repeat + 1);
    return repeat ? `${date}.${repeat}` : String(date);
  });
}

/**
 * Runs are in the order of their commits. One that measured an old commit late is drawn just before
 * its successor.
 * @type {(page: Page) => number[]}
 */
function visitTimes(page) {
  const times = page.visits.map(({ date }) => date);
  for (let i = times.length - 2; i >= 0; --i) times[i] = Math.min(times[i], times[i + 1] - 1);
  return times;
}

/** @type {(series: Series) => (number | null)[]} Among positive values, a zero is a failure. */
const measured = series => (series.plateaus.every(({ low }) => low > 0)
  ? series.values.map(value => value || null) : series.values);

/** @type {(change: Change, keys: string[]) => Record<string, string>} */
const closeUp = ({ visit, visits }, keys) => ({
  ...settings(), step: "", from: keys[Math.max(visits[0] - 15, 0)], to: keys[visits[1] + 15] || "",
  a: keys[visits[0]], b: keys[visits[1]], at: keys[visit],
});

/** @type {(visit: Visit) => Child} */
const visitLine = visit => [day(visit.date), " ", commitLink(visit.commit), " ",
  html("span", { class: "faint" }, visit.subject), visit.disturbed && tags(["disturbed"]),
  visit.outcome !== "ok" && tags([visit.outcome]), tags(visit.environment)];

/** @type {(page: Page, range: [number, number]) => Line[]} The largest kernels, and the rest. */
function kernelLines(page, range) {
  const totals = page.kernels.map(() => 0);
  for (const { kernels = [] } of page.visits.slice(range[0], range[1] + 1)) {
    for (let i = 0; i < kernels.length; i += 3) totals[kernels[i]] += kernels[i + 2];
  }
  const largest = [...totals.keys()].sort((a, b) => totals[b] - totals[a]).slice(0, 7);
  const labels = largest.map(kernel => page.kernels[kernel].label);
  if (totals.length > largest.length) labels.push("all others");
  const rows = page.visits.map(({ kernels }) => {
    if (!kernels) return labels.map(() => null);
    const row = labels.map(() => 0);
    for (let i = 0; i < kernels.length; i += 3) {
      row[(largest.indexOf(kernels[i]) + labels.length) % labels.length] += kernels[i + 2];
    }
    return row;
  });
  return labels.map((label, i) => ({ label, values: rows.map(row => row[i]) }));
}

/** @type {(page: Page, series: Series, keys: string[]) => Child} */
function stepTable(page, series, keys) {
  if (!series.changes.length) return html("p", { class: "faint" }, "No step was found in its values.");
  return paged("steps", [...series.changes].reverse(), 8, changes => table(
    [["Date", ""], ["Change", "r"], ["Before", "r"], ["After", "r"], ["Commits", ""], ["Details", ""]],
    changes.map(change => [
      html("a", { href: address(closeUp(change, keys)) }, day(page.visits[change.visit].date)),
      changeFigure(change.change), quantity(change.before, series.unit),
      quantity(change.after, series.unit), rangeLink(change.range),
      [change.kind === "drift" && "drift", movedKernels(change), tags(change.environment),
        unconfirmedTag(change.unconfirmed_runs),
        change.accepted && html("span", { class: "faint" }, ` accepted: ${change.accepted}`),
        change.recovered && html("span", { class: "faint" }, " later undone")]])));
}

/** @type {(page: Page) => Child} Stretches of runs with the same result, newest first. */
function accuracyHistory(page) {
  /** @type {Visit[][]} */
  const stretches = [];
  for (const visit of page.visits.filter(({ accuracy }) => accuracy)) {
    if (stretches.length && stretches[0][0].accuracy === visit.accuracy) stretches[0].push(visit);
    else stretches.unshift([visit]);
  }
  /** @type {Record<string, string>} */
  const words = { ok: "passed", inaccurate: "failed" };
  return stretches.length > 0 && [html("h2", {}, "Accuracy"), paged("accuracy", stretches, 6, shown => table(
    [["Result", ""], ["Runs", "r"], ["From", ""], ["To", ""]],
    shown.map(runs => [
      html("span", { class: runs[0].accuracy === "ok" ? "better" : "worse" },
        words[String(runs[0].accuracy)] || runs[0].accuracy),
      String(runs.length),
      ...[runs[0], runs[runs.length - 1]].map(run => [day(run.date), " ", commitLink(run.commit)])])))];
}

/** @type {(label: string, pressed: boolean, changes: Record<string, string>) => HTMLElement} */
const toggle = (label, pressed, changes) => html("button", {
  id: `button ${label}`, "aria-pressed": String(pressed), click: () => go(changes),
}, label);

/** @type {(times: number[], keys: string[], range: [number, number]) => Child} */
function rangeControls(times, keys, range) {
  const end = keys.length - 1;
  const months = times.map(time => day(time).slice(0, 7));
  const month = months[range[0]];
  const isMonth = months.indexOf(month) === range[0] && months.lastIndexOf(month) === range[1];
  /** @type {[string, string][]} */
  const options = [...new Set(months)].reverse().map(each => [each, each]);
  return [
    [30, 100].filter(count => count <= end).map(count => toggle(`Last ${count}`,
      range[0] === end + 1 - count && range[1] === end, { from: keys[end + 1 - count], to: "" })),
    toggle("All runs", range[1] - range[0] === end, { from: "", to: "" }),
    options.length > 1 && menu("Month", [["", "any"], ...options], isMonth ? month : "",
      chosen => go({ from: keys[months.indexOf(chosen)] || "", to: keys[months.lastIndexOf(chosen)] || "" }))];
}

/** @type {(siblings: Sibling[]) => Child} */
const targetControls = siblings => siblings.map(sibling => toggle(`With ${sibling.target}`, !!sibling.page, {
  also: siblings.filter(each => !each.page === (each === sibling)).map(each => each.target).join("\n"),
}));

/** @type {(page: Page, series: Series, siblings: Sibling[], shared: Shared) => HTMLElement} */
function metricChart(page, series, siblings, shared) {
  const values = measured(series);
  const others = siblings.flatMap(({ target, page: other }) => (other ? other.series
    .filter(({ name, unit }) => name === series.name && unit === series.unit)
    .map(same => ({ label: target, values: measured(same), times: visitTimes(other) })) : []));
  /** @type {(value: number | null) => string} */
  const reading = value => (value === null ? "no value" : quantity(value, series.unit));
  const chart = plot({
    ...shared,
    title: `${metricLabel(series.name)}${series.unit && series.unit !== "ns" ? `, ${series.unit}` : ""} (${series.better} is better)`,
    lines: [{ label: settings().target, values }, ...others],
    bands: series.plateaus,
    marks: [
      ...page.visits.flatMap(({ environment }, at) => (environment ? [{ at, kind: "environment" }] : [])),
      ...page.visits.flatMap(({ outcome }, at) => (outcome === "error" ? [{ at, kind: "failed" }] : [])),
      ...series.changes.filter(({ kind }) => kind === "step")
        .map(({ visit, change }) => ({ at: visit, kind: change < 0 ? "worse" : "better" })),
      ...shared.marks || []],
    format: value => quantity(value, series.unit === "ns" ? "ns" : ""),
    describe: i => [html("b", {}, reading(values[i])), " ", visitLine(page.visits[i]),
      others.map(other => {
        const at = nearest(other.times, shared.times[i]);
        return ` · ${other.label} ${reading(other.values[at])} on ${day(other.times[at])}`;
      })],
  });
  chart.insertBefore(legend([["c0", "usual noise"], ["worse", "worse, or × failed"], ["better", "better"],
    ["environment", "environment changed"]]), chart.lastChild);
  return chart;
}

/** @type {(page: Page, shared: Shared) => Child} */
function kernelChart(page, shared) {
  const lines = kernelLines(page, shared.range);
  return lines.length > 0 && plot({
    ...shared, title: "Time by kernel", lines, stacked: true, fromZero: true,
    format: value => quantity(value, "ns"),
    describe: i => [day(page.visits[i].date), page.visits[i].kernels
      ? lines.slice(0, 3).map(line =>
        [" · ", html("code", {}, line.label), ` ${quantity(Number(line.values[i]), "ns")}`])
      : " · no kernel was recorded"],
  });
}

/** A link from the overview names a run by its index. The address gets names that will hold. */
function selectStep(/** @type {Series} */ series, /** @type {string[]} */ keys) {
  const { step } = settings();
  if (!step) return;
  const change = series.changes.find(({ visit }) => visit === Number(step));
  history.replaceState(history.state, "", address(change ? closeUp(change, keys)
    : { ...settings(), step: "", at: keys[Number(step)] || "" }));
}

/** @type {(page: Page, siblings: Sibling[]) => Child} */
function workloadPage(page, siblings) {
  const keys = visitKeys(page);
  const heading = html("h1", {}, settings().workload);
  const series = page.series.find(({ name }) => name === settings().metric) || page.series[0];
  if (!series) return [heading, html("p", {}, "It has failed in every run."), accuracyHistory(page)];
  selectStep(series, keys);
  const asked = settings();
  const end = keys.length - 1;
  /** @type {(key: string, otherwise: number) => number} */
  const place = (key, otherwise) => (keys.includes(key) ? keys.indexOf(key) : otherwise);
  /** @type {[number, number]} */
  const range = [place(asked.from, 0), place(asked.to, end)];
  const second = place(asked.b, end);
  const pair = [place(asked.a, Math.max(second - 1, 0)), second];
  for (const ends of [range, pair]) ends.sort((a, b) => a - b);
  /** @type {Shared} */
  const shared = {
    times: visitTimes(page),
    range,
    at: place(asked.at, end),
    marks: (asked.a || asked.b ? pair : []).map(at => ({ at, kind: "chosen" })),
    zoom: (first, last, at) => go({ from: keys[first], to: last === end ? "" : keys[last], at: keys[at] }),
    choose: index => go({ a: asked.b === keys[index] ? "" : asked.b || "", b: keys[index], at: keys[index] }),
  };
  const incidents = site.incidents.filter(({ state, members }) => state === "open" &&
    members.some(({ target, workload, recovered }) =>
      target === asked.target && workload === asked.workload && !recovered));
  return [heading,
    html("p", { class: "faint" }, `${countOf(keys.length, "run")} on ${asked.target}. Drag over a chart to ` +
      "zoom, and click two runs to compare them. By keyboard: arrows, + and −, Enter."),
    incidents.map(incident => html("p", {}, html("span", { class: "worse" }, KINDS[incident.kind]),
      " in the open incident ", html("a", { href: address({ search: incident.id }) }, incident.id))),
    html("div", { class: "controls" },
      page.series.length > 1 && page.series.map(({ name }) =>
        toggle(metricLabel(name), name === series.name, { metric: name })),
      rangeControls(shared.times, keys, range), targetControls(siblings)),
    metricChart(page, series, siblings, shared), kernelChart(page, shared),
    html("h2", {}, "Steps"), stepTable(page, series, keys),
    accuracyHistory(page), comparison(page, keys, pair)];
}
