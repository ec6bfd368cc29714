// Lets the reader of a report search and sort its tables, and read and copy full names.
"use strict";

const search = /** @type {HTMLInputElement} */ (document.querySelector("#search"));
const fullNames = /** @type {HTMLInputElement} */ (document.querySelector("#full-names"));
const matches = /** @type {HTMLOutputElement} */ (document.querySelector("#matches"));

/**
 * @param {ParentNode} parent
 * @returns {HTMLElement[]}
 */
function namesIn(parent) {
  return [...parent.querySelectorAll("[data-full]")].map(name => /** @type {HTMLElement} */ (name));
}

/**
 * Each row with the "↳" rows that belong to it.
 * @param {HTMLTableElement} table
 */
function families(table) {
  /** @type {HTMLTableRowElement[][]} */
  const found = [];
  for (const row of table.tBodies[0].rows) {
    if (found.length > 0 && row.cells[0].textContent?.startsWith("↳")) found[found.length - 1].push(row);
    else found.push([row]);
  }
  return found;
}

/**
 * Sorts by the cells' values where they have any, the largest first. Empty cells always come last.
 * @param {HTMLTableCellElement} header
 */
function sortBy(header) {
  const table = /** @type {HTMLTableElement} */ (header.closest("table"));
  const entries = families(table).map(rows => {
    const cell = rows[0].cells[header.cellIndex];
    return { rows, key: Number(cell.dataset.key ?? 0), text: cell.textContent ?? "",
      isEmpty: cell.dataset.key === undefined && !cell.textContent };
  });
  const before = header.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : entries.some(entry => entry.key !== 0);
  const collator = new Intl.Collator("en", { numeric: true });
  entries.sort((a, b) => Number(a.isEmpty) - Number(b.isEmpty) ||
    (descending ? -1 : 1) * (a.key - b.key || collator.compare(a.text, b.text)));
  for (const other of table.rows[0].cells) other.removeAttribute("aria-sort");
  header.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const sorted = document.createElement("tbody");
  const old = table.tBodies[0];
  old.replaceWith(sorted);
  old.textContent = "";
  for (const { rows } of entries) sorted.append(...rows);
}

/**
 * Shows or removes the full name under a label.
 * @param {HTMLElement} name
 * @param {boolean} shown
 */
function showWhole(name, shown) {
  if (shown === (name.getAttribute("aria-expanded") === "true")) return;
  name.setAttribute("aria-expanded", String(shown));
  if (!shown) return name.nextElementSibling?.remove();
  const text = Object.assign(document.createElement("code"), { textContent: name.dataset.full });
  const copy = Object.assign(document.createElement("button"), { className: "copy", textContent: "Copy" });
  // The clipboard's own interface is closed to pages that are served without TLS.
  copy.onclick = () => {
    getSelection()?.selectAllChildren(text);
    copy.textContent = document.execCommand("copy") ? "Copied" : "Selected";
  };
  const whole = Object.assign(document.createElement("span"), { className: "whole" });
  whole.append(text, copy);
  name.after(whole);
}

/** Leaves the rows that hold every word of the search, and opens the folds around them. */
function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(word => word);
  let count = 0;
  for (const table of document.querySelectorAll("table")) {
    const before = count;
    for (const rows of families(table)) {
      const text = rows.flatMap(row => [...[...row.cells].map(cell => cell.textContent),
        ...namesIn(row).map(name => name.dataset.full)]).join(" ").toLowerCase();
      const isMatch = words.every(word => text.includes(word));
      for (const row of rows) row.hidden = !isMatch;
      count += Number(isMatch);
    }
    table.hidden = count === before && words.length > 0;
    if (table.tFoot) table.tFoot.hidden = words.length > 0;
    if (table.hidden || words.length === 0) continue;
    for (let fold = table.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null)
      fold.open = true;
  }
  for (const figure of document.querySelectorAll("figure")) figure.hidden = words.length > 0;
  matches.value = words.length === 0 ? "" : count === 1 ? "1 row matches" : `${count} rows match`;
}

/** @param {Event} event */
function act(event) {
  const target = /** @type {HTMLElement} */ (event.target);
  const header = target.closest("th");
  if (header) sortBy(header);
  else if (target.dataset.full) showWhole(target, target.getAttribute("aria-expanded") !== "true");
}

search.oninput = filter;
fullNames.onchange = () => {
  for (const name of namesIn(document)) {
    if (name.dataset.full !== name.textContent) showWhole(name, fullNames.checked);
  }
};
document.addEventListener("click", act);
document.addEventListener("keydown", event => {
  if (event.key === "Enter" && /** @type {HTMLElement} */ (event.target).dataset.full) act(event);
});
for (const name of namesIn(document)) {
  name.tabIndex = 0;
  name.setAttribute("role", "button");
}
for (const table of document.querySelectorAll("table")) {
  const [titles, ...rows] = [...table.rows].map(row => [...row.cells]);
  for (const cells of rows) {
    for (let i = 1; i < cells.length; ++i) cells[i].dataset.title = titles[i].textContent ?? "";
  }
}
