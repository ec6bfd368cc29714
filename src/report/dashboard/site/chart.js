"use strict";
// A chart over runs, for mouse, touch and keyboard.

const PLOT = { height: 250, left: 74, right: 10, top: 10, bottom: 24 };

/** @type {(lines: Line[]) => Line[]} Each with those before it added. */
function stack(lines) {
  let sum = lines[0].values.map(() => 0);
  return lines.map(line => {
    sum = sum.map((below, i) => below + (line.values[i] || 0));
    return { ...line, values: sum.map((total, i) => (line.values[i] === null ? null : total)) };
  });
}

/**
 * Round values that span the lines. Outliers far beyond the rest are drawn at the edge.
 * @type {(chart: Chart, lines: Line[]) => number[]}
 */
function ticks(chart, lines) {
  const [first, last] = chart.range;
  const values = lines.flatMap(line => line.values.slice(first, last + 1))
    .flatMap(value => (value === null ? [] : [value])).sort((a, b) => a - b);
  if (!values.length) return [0, 1];
  const cut = chart.fromZero ? 0 : Math.floor(values.length / 50);
  const [least, most] = [values[cut], values[values.length - 1 - cut]];
  let low = Math.max(values[0], least - (most - least));
  let high = Math.min(values[values.length - 1], most + (most - least));
  for (const band of chart.bands || []) {
    if (band.last < first || band.first > last) continue;
    [low, high] = [Math.min(low, band.low), Math.max(high, band.high)];
  }
  if (chart.fromZero) low = 0;
  const span = Math.max(high - low, Math.abs(high) / 50) || 0.01;
  const power = 10 ** Math.floor(Math.log10(span / 5));
  const step = power * ([1, 2, 5].find(factor => 5 * factor * power >= span) || 10);
  const start = Math.floor(low / step);
  return Array.from({ length: Math.max(Math.ceil(high / step) - start, 1) + 1 },
    (_, i) => (start + i) * step);
}

/** @type {(chart: Chart, width: number, x: (index: number) => number) => Child} */
function drawing(chart, width, x) {
  const [first, last] = chart.range;
  const lines = chart.stacked ? stack(chart.lines) : chart.lines;
  const levels = ticks(chart, lines);
  const floor = PLOT.height - PLOT.bottom;
  /** @type {(value: number) => number} */
  const y = value => floor - (floor - PLOT.top) *
    Math.min(Math.max((value - levels[0]) / (levels[levels.length - 1] - levels[0]), 0), 1);

  const grid = levels.map(level => [
    svg("path", { class: "grid", d: `M${PLOT.left} ${y(level)}H${width - PLOT.right}` }),
    svg("text", { x: PLOT.left - 6, y: y(level) + 4, "text-anchor": "end" }, chart.format(level))]);
  const gaps = Math.min(Math.max(Math.floor(width / 190), 1), last - first);
  const dates = Array.from({ length: gaps + 1 }, (_, i) => {
    const at = first + Math.round(i * (last - first) / (gaps || 1));
    const anchor = i === 0 ? "start" : i === gaps ? "end" : "middle";
    return svg("text", { x: x(at), y: PLOT.height - 6, "text-anchor": anchor }, day(chart.dates[at]));
  });
  const bands = (chart.bands || []).filter(band => band.last >= first && band.first <= last)
    .map(band => svg("path", {
      class: "band",
      d: `M${x(Math.max(band.first, first))} ${y(band.low)}V${y(band.high)}` +
        `H${x(Math.min(band.last, last))}V${y(band.low)}Z`,
    }));
  const paths = lines.map((line, color) => {
    const points = line.values.slice(first, last + 1).flatMap((value, i) =>
      (value === null ? [] : [[x(first + i).toFixed(1), y(value).toFixed(1)]]));
    if (!points.length) return false;
    if (chart.stacked) {
      return svg("path", {
        class: `area c${color}`, d: `M${points[0][0]} ${floor}L${points.join("L")}V${floor}Z`,
      });
    }
    return [svg("path", { class: `line c${color}`, d: `M${points.join("L")}` }),
      points.length < width / 6 && svg("path", { class: `points c${color}`, d: `M${points.join("h0M")}h0` })];
  });
  const marks = (chart.marks || []).filter(mark => mark.at >= first && mark.at <= last).map(mark =>
    svg("path", { class: `mark ${mark.kind}`, d: `M${x(mark.at)} ${PLOT.top}V${floor}` }));
  return [grid, dates, bands, chart.stacked ? [paths.reverse(), marks] : [marks, paths]];
}

/** @type {(entries: [string, string][]) => HTMLElement} Each has a class and a label. */
const legend = entries => html("div", { class: "legend" },
  entries.map(([kind, label]) => html("span", {}, html("i", { class: kind }, "■ "), label)));

/** @type {(chart: Chart) => HTMLElement} */
function plot(chart) {
  const [first, last] = chart.range;
  const readout = html("p", { class: "readout", "aria-live": "polite" });
  const cursor = svg("path", { class: "cursor" });
  const selection = svg("path", { class: "selection" });
  let [width, at, dragged] = [0, last, -1];
  const inner = () => width - PLOT.left - PLOT.right;
  /** @type {(index: number) => number} */
  const x = index => PLOT.left + inner() * (last > first ? (index - first) / (last - first) : 0.5);

  /** @type {(index: number) => void} */
  const point = index => {
    at = Math.min(Math.max(Math.round(index), first), last);
    const floor = PLOT.height - PLOT.bottom;
    cursor.setAttribute("d", `M${x(at)} ${PLOT.top}V${floor}`);
    selection.setAttribute("d", dragged < 0 ? "" : `M${x(at)} ${PLOT.top}V${floor}H${x(dragged)}V${PLOT.top}`);
    refill(readout, chart.describe(at));
  };
  /** @type {(event: PointerEvent) => void} */
  const follow = event => point(first + (last - first) *
    (event.clientX - canvas.getBoundingClientRect().left - PLOT.left) / inner());
  const release = () => {
    const start = dragged;
    dragged = -1;
    point(at);
    if (start < 0) return;
    if (Math.abs(x(at) - x(start)) < 8) chart.choose && chart.choose(at);
    else if (chart.zoom) chart.zoom(Math.min(start, at), Math.max(start, at));
  };
  /** @type {(factor: number) => void} */
  const scale = factor => {
    const reach = Math.max(Math.round((last - first) * factor / 2), 2);
    if (chart.zoom) chart.zoom(Math.max(at - reach, 0), Math.min(at + reach, chart.dates.length - 1));
  };
  /** @type {Record<string, () => void>} */
  const keys = {
    ArrowLeft: () => point(at - 1),
    ArrowRight: () => point(at + 1),
    Home: () => point(first),
    End: () => point(last),
    Enter: () => chart.choose && chart.choose(at),
    "+": () => scale(0.5),
    "-": () => scale(3),
  };
  const canvas = svg("svg", {
    class: "plot", height: PLOT.height, tabindex: 0, role: "application", id: `plot ${chart.title}`,
    "aria-label": `${chart.title}. Arrow keys move between runs.`,
    pointermove: follow,
    pointerdown: event => {
      follow(event);
      dragged = at;
      canvas.setPointerCapture(event.pointerId);
    },
    pointerup: release,
    pointercancel: () => { dragged = -1; },
    keydown: event => {
      if (!(event.key in keys) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      keys[event.key]();
    },
  });
  new ResizeObserver(() => {
    width = canvas.getBoundingClientRect().width;
    if (!width) return;
    refill(canvas, drawing(chart, width, x), selection, cursor);
    point(at);
  }).observe(canvas);
  refill(readout, chart.describe(at));
  return html("figure", {}, html("figcaption", {}, chart.title), canvas,
    chart.lines.length > 1 && legend(chart.lines.map((line, i) => [`c${i}`, line.label])), readout);
}
