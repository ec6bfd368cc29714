"use strict";
// Elements, addresses and figures. Text only ever becomes a text node.

/** @type {Overview} */
const site = { repository: "", latest: 0, open: 0, incidents: [], targets: [] };

/**
 * @template {Element} T
 * @param {T} node
 * @param {Record<string, string | number | ((event: any) => void)>} attributes
 * @param {Child[]} children
 */
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, String(value));
  }
  for (const child of children) {
    if (Array.isArray(child)) filled(node, {}, child);
    else if (child) node.append(child);
  }
  return node;
}

/** @typedef {Parameters<typeof filled>[1]} Attributes */

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => HTMLElement} */
const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => SVGElement} */
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(node: Element, ...children: Child[]) => void} */
const refill = (node, ...children) => {
  node.replaceChildren();
  filled(node, {}, children);
};

/**
 * @param {[string, string][]} columns Each has a heading and its cells' classes.
 * @param {Child[][]} rows
 */
function table(columns, rows) {
  const header = columns.map(([name, kind]) => html("th", { class: kind, scope: "col" }, name));
  const body = rows.map(row => html("tr", {}, row.map((cell, i) =>
    html("td", { class: columns[i][1], "data-title": columns[i][0] }, cell))));
  return html("div", { class: "scroll" },
    html("table", {}, html("thead", {}, html("tr", {}, header)), html("tbody", {}, body)));
}

/** @type {(name: string, value: number) => void} Keeps a part of the reader's place for Back. */
const remember = (name, value) => history.replaceState({ ...history.state, [name]: value }, "");

/** @type {(name: string) => number | undefined} */
const remembered = name => (history.state || {})[name];

/**
 * Shows the first few items, and more on request.
 * @template T
 * @param {string} name Tells this list from the others on the page.
 * @param {T[]} items
 * @param {number} count
 * @param {(items: T[]) => Child} render
 */
function paged(name, items, count, render) {
  count = remembered(`list ${name}`) || count;
  const box = html("div");
  const show = () => refill(box, render(items.slice(0, count)), items.length > count &&
    html("button", { class: "more", click: more }, `Show more (${items.length - count} left)`));
  const more = () => {
    count *= 4;
    remember(`list ${name}`, count);
    show();
    const rest = box.lastChild;
    if (rest instanceof HTMLButtonElement) rest.focus({ preventScroll: true });
  };
  show();
  return box;
}

const settings = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** @type {(values: Record<string, string>) => string} */
const address = values => "#" + new URLSearchParams(Object.entries(values).filter(([, v]) => v));

/** @type {(changes: Record<string, string>) => void} */
const go = changes => { location.hash = address({ ...settings(), ...changes }); };

/**
 * A menu that sets a part of the address.
 * @param {string} label
 * @param {[string, string][]} options Each has a value and its text.
 * @param {string} chosen
 * @param {(value: string) => void} choose
 */
const menu = (label, options, chosen, choose) => html("label", {}, `${label} `,
  html("select", { id: `menu ${label}`, change: event => choose(event.target.value) },
    options.map(([value, text]) =>
      html("option", value === chosen ? { value, selected: "" } : { value }, text))));

/** @type {(count: number, noun: string) => string} */
const countOf = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @type {(date: number) => string} */
const day = date => new Date(date * 1000).toISOString().slice(0, 10);

/** @type {(commit: string) => string} */
const shortCommit = commit => (/^[0-9a-f]{8,}$/.test(commit) ? commit.slice(0, 7) : commit);

/** @type {(path: string, label: string) => HTMLElement} */
const repositoryLink = (path, label) => (/^https?:\/\//.test(site.repository)
  ? html("a", { href: `${site.repository}/${path}` }, html("code", {}, label))
  : html("code", {}, label));

/** @type {(commit: string) => HTMLElement} */
const commitLink = commit =>
  repositoryLink(`commit/${encodeURIComponent(commit)}`, shortCommit(commit));

/** @type {(range: string[]) => string} */
const rangeLabel = range => range.map(shortCommit).join("..");

/** @type {(range: string[]) => HTMLElement} */
const rangeLink = range => (range[0] === range[1]
  ? html("span", {}, commitLink(range[0]), " (the same commit)")
  : repositoryLink(`compare/${range.map(encodeURIComponent).join("...")}`, rangeLabel(range)));

const fourDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });

/** @type {(value: number, unit: string) => string} */
function quantity(value, unit) {
  for (const larger of unit === "ns" ? ["µs", "ms", "s"] : []) {
    if (Math.abs(value) >= 1000) [value, unit] = [value / 1000, larger];
  }
  return `${fourDigits.format(value)}\u00a0${unit}`.trim();
}

/** @type {(ns: number) => string} */
const signedTime = ns => (ns > 0 ? "+" : "") + quantity(ns, "ns");

/** @type {(name: string) => string} */
const metricLabel = name => (name === "kernel_time" ? "kernel time" : name);

/** @type {(change: number) => HTMLElement} Negative is worse, whatever the metric. */
const changeFigure = change => html("b", { class: change < 0 ? "worse" : "better" },
  `${change < 0 ? "−" : "+"}${Math.abs(100 * change).toFixed(1)}%`);

/** @type {(change: Change) => Child} */
const movedKernels = change => (change.moved || []).slice(0, 2).map((kernel, i) =>
  [i ? ", " : " in ", html("code", {}, kernel.label), ` (${signedTime(kernel.ns)})`]);

/** @type {(texts?: string[]) => Child} */
const tags = texts => (texts || []).map(text => [" ", html("span", { class: "tag" }, text)]);

/** @type {(runs: number) => Child} The mark of a step that later runs must still confirm. */
const unconfirmedTag = runs => runs > 0 && tags([runs === 1 ? "seen once" : `seen in ${runs} runs`]);

/** @type {(target: string, workload: string, more?: Record<string, string>) => HTMLElement} */
const workloadLink = (target, workload, more = {}) =>
  html("a", { href: address({ target, workload, ...more }) }, workload);
