"use strict";
// The scales and shapes of a chart.

const PLOT = { height: 250, left: 74, right: 10, top: 10, bottom: 24 };

/** @typedef {{time: number, value: number | null}} Point */

/** @type {(lines: Line[]) => Line[]} Each with those before it added. */
function stack(lines) {
  let sum = lines[0].values.map(() => 0);
  return lines.map(line => {
    sum = sum.map((below, i) => below + (line.values[i] || 0));
    return { ...line, values: sum.map((total, i) => (line.values[i] === null ? null : total)) };
  });
}

/** @type {(chart: Chart, line: Line) => Point[]} */
const shownPoints = (chart, line) => (line.times || chart.times)
  .map((time, i) => ({ time, value: line.values[i] }))
  .filter(({ time }) => time >= chart.times[chart.range[0]] && time <= chart.times[chart.range[1]]);

/** @type {(points: Point[]) => number[]} */
const valuesOf = points => points.flatMap(({ value }) => (value === null ? [] : [value]));

/**
 * Round values that span the lines. A spike far beyond the rest is left out, unless it is the
 * latest value of its line.
 * @type {(chart: Chart, lines: Point[][]) => number[]}
 */
function ticks(chart, lines) {
  const ends = lines.map(valuesOf).filter(values => values.length).flatMap(values => {
    const latest = values[values.length - 1];
    values.sort((a, b) => a - b);
    const cut = chart.fromZero ? 0 : Math.floor(values.length / 50);
    const [least, most] = [values[cut], values[values.length - 1 - cut]];
    return [latest, Math.max(values[0], least - (most - least)),
      Math.min(values[values.length - 1], most + (most - least))];
  });
  if (!ends.length) return [0, 1];
  for (const band of chart.bands || []) {
    if (band.last >= chart.range[0] && band.first <= chart.range[1]) ends.push(band.low, band.high);
  }
  const [low, high] = [chart.fromZero ? 0 : Math.min(...ends), Math.max(...ends)];
  const span = Math.max(high - low, Math.abs(high) / 50) || 0.01;
  const power = 10 ** Math.floor(Math.log10(span / 5));
  const step = power * ([1, 2, 5].find(factor => 5 * factor * power >= span) || 10);
  const start = Math.floor(low / step);
  return Array.from({ length: Math.max(Math.ceil(high / step) - start, 1) + 1 },
    (_, i) => (start + i) * step);
}

/** @type {(points: Point[]) => Point[][]} A missing value or an unusually long pause ends one. */
function stretches(points) {
  const pauses = points.slice(1).map(({ time }, i) => time - points[i].time).sort((a, b) => a - b);
  const longest = Math.max(4 * pauses[pauses.length >> 1], 4 * 86400);
  /** @type {Point[][]} */
  const found = [[]];
  points.forEach((point, i) => {
    if (point.value === null || (i > 0 && point.time - points[i - 1].time > longest)) found.push([]);
    if (point.value !== null) found[found.length - 1].push(point);
  });
  return found.filter(stretch => stretch.length);
}

/** @type {(chart: Chart, width: number, x: (time: number) => number) => Child} Each day once. */
function dateLabels(chart, width, x) {
  const [from, to] = chart.range.map(i => chart.times[i]);
  const gaps = Math.max(Math.floor(width / 190), 1);
  const times = Array.from({ length: gaps + 1 }, (_, i) => from + i * (to - from) / gaps);
  return times.map((time, i) => (i === 0 || day(time) !== day(times[i - 1])) && svg("text", {
    class: "date", x: x(time), y: PLOT.height - 6,
    "text-anchor": i === 0 ? "start" : i === gaps ? "end" : "middle",
  }, day(time)));
}

/** @type {(chart: Chart, width: number, x: (time: number) => number) => Child} */
function drawing(chart, width, x) {
  const [first, last] = chart.range;
  const lines = (chart.stacked ? stack(chart.lines) : chart.lines).map(line => shownPoints(chart, line));
  const levels = ticks(chart, lines);
  const [low, high] = [levels[0], levels[levels.length - 1]];
  const floor = PLOT.height - PLOT.bottom;
  /** @type {(value: number) => number} */
  const y = value => floor - (floor - PLOT.top) * Math.min(Math.max((value - low) / (high - low), 0), 1);
  /** @type {(point: Point) => string} */
  const spot = ({ time, value }) => `${x(time).toFixed(1)} ${y(Number(value)).toFixed(1)}`;
  /** @type {(index: number) => number} */
  const runX = index => x(chart.times[Math.min(Math.max(index, first), last)]);

  const grid = levels.map(level => [
    svg("path", { class: "grid", d: `M${PLOT.left} ${y(level)}H${width - PLOT.right}` }),
    svg("text", { x: PLOT.left - 6, y: y(level) + 4, "text-anchor": "end" }, chart.format(level))]);
  const bands = (chart.bands || []).filter(band => band.last >= first && band.first <= last)
    .map(band => svg("path", {
      class: "band",
      d: `M${runX(band.first)} ${y(band.low)}V${y(band.high)}H${runX(band.last)}V${y(band.low)}Z`,
    }));
  const paths = lines.map((points, index) => {
    const color = `c${index % 8}`;
    const parts = stretches(points);
    if (chart.stacked) {
      // A stretch is a little wider than its runs, so that a single run shows.
      return parts.map(part => svg("path", {
        class: `area ${color}`,
        d: `M${x(part[0].time) - 1} ${floor}V${y(Number(part[0].value))}L${part.map(spot).join("L")}h1V${floor}Z`,
      }));
    }
    const dotted = points.length < width / 6 ? parts : parts.filter(part => part.length === 1);
    const beyond = parts.flat().filter(({ value }) => Number(value) < low || Number(value) > high);
    return [parts.map(part => svg("path", { class: `line ${color}`, d: `M${part.map(spot).join("L")}` })),
      svg("path", { class: `points ${color}`, d: dotted.flat().map(point => `M${spot(point)}h0`).join("") }),
      beyond.map(point => svg("path", {
        class: `beyond ${color}`, d: `M${spot(point)}m-5 0h10l-5 ${Number(point.value) < low ? 9 : -9}z`,
      }, svg("title", {}, `Off the scale: ${chart.format(Number(point.value))}`)))];
  });
  const marks = (chart.marks || []).filter(({ at }) => at >= first && at <= last).map(({ at, kind }) =>
    svg("path", {
      class: `mark ${kind}`,
      d: kind === "failed" ? `M${runX(at) - 4} ${floor}l8 -8m-8 0l8 8` : `M${runX(at)} ${PLOT.top}V${floor}`,
    }));
  return [grid, dateLabels(chart, width, x), bands, chart.stacked ? [paths.reverse(), marks] : [marks, paths]];
}
