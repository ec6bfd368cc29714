"use strict";
// Any two runs of a workload, side by side.

/** @type {(page: Page, pair: number[]) => Child} */
function kernelComparison(page, pair) {
  const rows = page.kernels.map(kernel => ({ ...kernel, calls: [0, 0], ns: [0, 0] }));
  for (const side of [0, 1]) {
    const { kernels } = page.visits[pair[side]];
    if (!kernels) return false;
    for (let i = 0; i < kernels.length; i += 3) {
      [rows[kernels[i]].calls[side], rows[kernels[i]].ns[side]] = kernels.slice(i + 1, i + 3);
    }
  }
  /** @type {(row: {ns: number[]}) => number} */
  const delta = ({ ns }) => ns[1] - ns[0];
  const present = rows.filter(({ calls }) => calls[0] || calls[1])
    .sort((a, b) => Math.abs(delta(b)) - Math.abs(delta(a)));
  return paged("kernels", present, 10, shown => table(
    [["Kernel", ""], ["Calls", "r"], ["Older", "r"], ["Newer", "r"], ["Difference", "r"]],
    shown.map(row => [
      html("code", { title: row.name }, row.label), [...new Set(row.calls)].join(" → "),
      ...row.ns.map((ns, side) => (row.calls[side] ? quantity(ns, "ns") : "–")),
      signedTime(delta(row))])));
}

/** @type {(page: Page, keys: string[], pair: number[]) => Child} The older run comes first. */
function comparison(page, keys, pair) {
  /** @type {[string, string][]} */
  const runs = page.visits.map((visit, i) => [keys[i], `${day(visit.date)} ${shortCommit(visit.commit)}`]);
  runs.reverse();
  const choosers = ["Older", "Newer"].map((label, side) =>
    menu(label, runs, keys[pair[side]], key => go({ a: keys[pair[1 - side]], b: key })));
  const metrics = page.series.map(({ name, unit, better, values }) => {
    const [a, b] = pair.map(i => values[i] || 0);
    return [metricLabel(name),
      ...pair.map(i => (values[i] === null ? "–" : quantity(Number(values[i]), unit))),
      a > 0 && b > 0 && changeFigure((better === "higher" ? b / a : a / b) - 1)];
  });
  return [html("h2", {}, "Two runs"),
    html("div", { class: "controls" }, choosers, rangeLink(pair.map(i => page.visits[i].commit))),
    table([["Metric", ""], ["Older", "r"], ["Newer", "r"], ["Change", "r"]], metrics),
    kernelComparison(page, pair)];
}
