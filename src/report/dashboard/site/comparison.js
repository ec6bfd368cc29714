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
  return paged(present, 10, shown => table(
    [["Kernel", ""], ["Calls", "r wide"], ["A", "r"], ["B", "r"], ["Difference", "r"]],
    shown.map(row => [
      html("code", { title: row.name }, row.label), [...new Set(row.calls)].join(" → "),
      ...row.ns.map((ns, side) => (row.calls[side] ? quantity(ns, "ns") : "–")),
      signedTime(delta(row))])));
}

/** @type {(page: Page, keys: string[], pair: number[]) => Child} */
function comparison(page, keys, pair) {
  const choosers = ["a", "b"].map((name, side) => html("label", {}, `${name.toUpperCase()} `,
    html("select", { id: `run ${name}`, change: event => go({ [name]: event.target.value }) },
      page.visits.map((visit, i) => html("option",
        i === pair[side] ? { value: keys[i], selected: "" } : { value: keys[i] },
        `${day(visit.date)} ${shortCommit(visit.commit)}`)).reverse())));
  const metrics = page.series.map(({ name, unit, better, values }) => {
    const [a, b] = pair.map(i => values[i] || 0);
    return [metricLabel(name),
      ...pair.map(i => (values[i] === null ? "–" : quantity(Number(values[i]), unit))),
      a > 0 && b > 0 && speedChange((better === "higher" ? b / a : a / b) - 1)];
  });
  return [html("h2", {}, "Two runs"),
    html("div", { class: "controls" }, choosers, rangeLink(pair.map(i => page.visits[i].commit))),
    table([["Metric", ""], ["A", "r"], ["B", "r"], ["Speed", "r"]], metrics),
    kernelComparison(page, pair)];
}
