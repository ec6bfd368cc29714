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
  if (!series.changes.length) return html("p", { class: "faint" }, "It has kept its level.");
  /** @type {(change: Change) => string} */
  const closeUp = ({ visit }) => address({
    ...settings(), from: keys[Math.max(visit - 15, 0)], to: keys[visit + 15] || "",
    a: keys[visit - 1], b: keys[visit],
  });
  return paged([...series.changes].reverse(), 8, changes => table(
    [["Date", ""], ["Change", "r"], ["Before", "r wide"], ["After", "r wide"], ["Commits", ""], ["", "wide"]],
    changes.map(change => [
      html("a", { href: closeUp(change) }, day(page.visits[change.visit].date)),
      speedChange(change.change), quantity(change.before, series.unit),
      quantity(change.after, series.unit), rangeLink(change.range),
      [change.kind === "drift" && "drift", movedKernels(change), tags(change.environment),
        change.accepted && html("span", { class: "faint" }, ` accepted: ${change.accepted}`),
        change.undone && html("span", { class: "faint" }, " undone since")]])));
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
  return stretches.length > 0 && [html("h2", {}, "Accuracy"), paged(stretches, 6, shown => table(
    [["Result", ""], ["Runs", "r"], ["From", ""], ["To", ""]],
    shown.map(runs => [
      html("span", { class: runs[0].accuracy === "ok" ? "better" : "worse" },
        words[String(runs[0].accuracy)] || runs[0].accuracy),
      String(runs.length),
      ...[runs[0], runs[runs.length - 1]].map(run => [day(run.date), " ", commitLink(run.commit)])])))];
}

/** @type {(page: Page) => Child} */
function workloadPage(page) {
  const asked = settings();
  const keys = visitKeys(page);
  const end = keys.length - 1;
  /** @type {(key: string, otherwise: number) => number} */
  const place = (key, otherwise) => (keys.includes(key) ? keys.indexOf(key) : otherwise);
  /** @type {[number, number]} */
  const range = [place(asked.from, 0), place(asked.to, end)];
  range.sort((a, b) => a - b);
  const pair = [place(asked.a, Math.max(end - 1, 0)), place(asked.b, end)];
  const heading = [html("h1", {}, asked.workload), html("p", { class: "faint" },
    `${keys.length} runs on ${asked.target}. Drag over a chart to zoom, and click two runs to compare them. `,
    html("span", { class: "wide" }, "By keyboard: arrows, + and −, Enter."))];
  const series = page.series.find(({ name }) => name === asked.metric) || page.series[0];
  if (!series) return [heading[0], html("p", {}, "It has failed in every run."), accuracyHistory(page)];

  const chosen = (asked.a || asked.b ? pair : []).map(at => ({ at, kind: "chosen" }));
  const shared = {
    dates: page.visits.map(({ date }) => date),
    range,
    /** @type {(first: number, last: number) => void} */
    zoom: (first, last) => go({ from: keys[first], to: last === end ? "" : keys[last] }),
    /** @type {(index: number) => void} */
    choose: index => go({ a: keys[pair[1]], b: keys[index] }),
  };
  // Among positive values, a zero is a failed measurement.
  const positive = series.plateaus.every(({ low }) => low > 0);
  const values = series.values.map(value => (positive && value === 0 ? null : value));
  const metric = plot({
    ...shared,
    title: `${metricLabel(series.name)}${series.unit && series.unit !== "ns" ? `, ${series.unit}` : ""} (${series.better} is better)`,
    lines: [{ label: series.name, values }],
    bands: series.plateaus,
    marks: [
      ...page.visits.flatMap(({ environment }, at) => (environment ? [{ at, kind: "environment" }] : [])),
      ...series.changes.filter(({ kind }) => kind === "step")
        .map(({ visit, change }) => ({ at: visit, kind: change < 0 ? "worse" : "better" })),
      ...chosen],
    format: value => quantity(value, series.unit === "ns" ? "ns" : ""),
    describe: i => [html("b", {}, values[i] === null ? "no value" : quantity(Number(values[i]), series.unit)),
      " ", visitLine(page.visits[i])],
  });
  metric.insertBefore(legend([["c0", "usual noise"], ["worse", "slower"], ["better", "faster"],
    ["environment", "environment changed"]]), metric.lastChild);
  const lines = kernelLines(page, range);
  /** @type {(label: string, pressed: boolean, changes: Record<string, string>) => HTMLElement} */
  const button = (label, pressed, changes) => html("button", {
    id: `button ${label}`, "aria-pressed": String(pressed), click: () => go(changes),
  }, label);

  return [heading,
    html("div", { class: "controls" },
      page.series.length > 1 && page.series.map(({ name }) =>
        button(metricLabel(name), name === series.name, { metric: name })),
      [30, 100].filter(count => count <= end).map(count => button(`Last ${count}`,
        range[0] === end + 1 - count && range[1] === end, { from: keys[end + 1 - count], to: "" })),
      button("All runs", range[1] - range[0] === end, { from: "", to: "" })),
    metric,
    lines.length > 0 && plot({
      ...shared, title: "Time by kernel", lines, stacked: true, fromZero: true, marks: chosen,
      format: value => quantity(value, "ns"),
      describe: i => [day(page.visits[i].date), lines.slice(0, 3).map(line =>
        [" · ", html("code", {}, line.label), ` ${quantity(line.values[i] || 0, "ns")}`])],
    }),
    html("h2", {}, "Steps"), stepTable(page, series, keys),
    accuracyHistory(page), comparison(page, keys, pair)];
}
