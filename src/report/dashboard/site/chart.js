"use strict";
// A chart over runs, for mouse, touch and keyboard.

/** @type {(times: number[], time: number) => number} */
const nearest = (times, time) => times.reduce((best, each, i) =>
  (Math.abs(each - time) < Math.abs(times[best] - time) ? i : best), 0);

/** @type {(entries: [string, string][]) => HTMLElement} Each has a class and a label. */
const legend = entries => html("div", { class: "legend" },
  entries.map(([kind, label]) => html("span", {}, html("i", { class: kind }, "■ "), label)));

/** @type {(chart: Chart) => HTMLElement} */
function plot(chart) {
  const [first, last] = chart.range;
  const readout = html("p", { class: "readout", "aria-live": "polite" });
  const cursor = svg("path", { class: "cursor" });
  const selection = svg("path", { class: "selection" });
  const start = chart.at === undefined || chart.at < first || chart.at > last ? last : chart.at;
  let [width, at, dragged] = [0, start, -1];
  const [from, span] = [chart.times[first], chart.times[last] - chart.times[first]];
  const inner = () => width - PLOT.left - PLOT.right;
  /** @type {(time: number) => number} */
  const place = time => PLOT.left + inner() * (span ? (time - from) / span : 0.5);
  /** @type {(index: number) => number} */
  const x = index => place(chart.times[index]);

  /** @type {(index: number) => void} */
  const point = index => {
    at = Math.min(Math.max(index, first), last);
    const floor = PLOT.height - PLOT.bottom;
    cursor.setAttribute("d", `M${x(at)} ${PLOT.top}V${floor}`);
    selection.setAttribute("d", dragged < 0 ? "" : `M${x(at)} ${PLOT.top}V${floor}H${x(dragged)}V${PLOT.top}`);
    refill(readout, chart.describe(at));
  };
  /** @type {(event: PointerEvent) => void} */
  const follow = event => point(nearest(chart.times,
    from + span * (event.clientX - canvas.getBoundingClientRect().left - PLOT.left) / inner()));
  const release = () => {
    const origin = dragged;
    dragged = -1;
    point(at);
    if (origin < 0) return;
    if (Math.abs(x(at) - x(origin)) < 8) chart.choose && chart.choose(at);
    else if (chart.zoom) chart.zoom(Math.min(origin, at), Math.max(origin, at), at);
  };
  /** @type {(factor: number) => void} */
  const scale = factor => {
    const reach = Math.max(Math.round((last - first) * factor / 2), 2);
    if (chart.zoom) chart.zoom(Math.max(at - reach, 0), Math.min(at + reach, chart.times.length - 1), at);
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
    refill(canvas, drawing(chart, width, place), selection, cursor);
    point(at);
  }).observe(canvas);
  refill(readout, chart.describe(at));
  return html("figure", {}, html("figcaption", {}, chart.title), canvas,
    chart.lines.length > 1 && legend(chart.lines.map((line, i) => [`c${i}`, line.label])), readout);
}
