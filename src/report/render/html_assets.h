#pragma once

#include <string_view>

namespace kernelgate {

inline constexpr std::string_view kPageStyle = R"(
:root { color-scheme: light dark; --page: #fff; --ink: #1c2128; --faint: #59636e; --line: #d5dbe1;
  --panel: #f4f6f8; --slower: #c9372c; --faster: #1a7f4b; --new: #2563c9; }
@media (prefers-color-scheme: dark) { :root { --page: #11151b; --ink: #e3e8ee; --faint: #9aa5b1;
  --line: #323a45; --panel: #1b212a; --slower: #f2776b; --faster: #52c487; --new: #74a7fa; } }
body { margin: 0; background: var(--page); color: var(--ink); font: 15px/1.5 system-ui, sans-serif; }
main { max-width: 78rem; margin: auto; padding: 1rem 1.25rem 4rem; overflow-wrap: break-word; }
h1 { font-size: 1.5rem; }
h2, h3 { font-size: 1.15rem; margin: 2rem 0 .5rem; padding-top: 1rem; border-top: 1px solid var(--line); }
code, pre { font: .87em ui-monospace, monospace; }
pre { background: var(--panel); padding: .75rem; border-radius: 6px; overflow-x: auto; }
.scroll { overflow-x: auto; margin: .75rem 0; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem .7rem; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
th { color: var(--faint); font-weight: 600; white-space: nowrap; }
.r { text-align: right; white-space: nowrap; }
tbody tr:hover { background: var(--panel); }
th button { all: unset; cursor: pointer; }
th button:focus-visible { outline: 2px solid var(--new); }
th button::after { content: " ↕"; opacity: .5; }
th[aria-sort=descending] button::after { content: " ↓"; opacity: 1; }
th[aria-sort=ascending] button::after { content: " ↑"; opacity: 1; }
details { margin: .75rem 0; }
summary, figcaption { color: var(--faint); font-weight: 600; }
summary { cursor: pointer; }
figure { margin: 1rem 0; }
.chart { display: grid; grid-template-columns: minmax(5rem, 36%) 1fr minmax(6rem, 19%); gap: .2rem 1rem;
  align-items: center; font-size: .9em; }
.label { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.value { text-align: right; font-variant-numeric: tabular-nums; }
.track { position: relative; height: 1.2rem; background: var(--panel); }
.bar { position: absolute; height: 100%; min-width: 1px; }
.dot { position: absolute; top: .25rem; width: .7rem; height: .7rem; margin-left: -.35rem;
  border-radius: 50%; opacity: .65; }
.slower { background: var(--slower); }
.faster { background: var(--faster); }
.total, .old { background: var(--faint); }
.new { background: var(--new); }
)";

inline constexpr std::string_view kSortScript = R"(
for (const button of document.querySelectorAll("th button")) {
  button.onclick = () => {
    const header = button.parentElement;
    const body = header.closest("table").tBodies[0];
    const sign = header.ariaSort === "descending" ? 1 : -1;
    const compare = (a, b) => a.dataset.key || b.dataset.key
      ? Number(a.dataset.key ?? 0) - Number(b.dataset.key ?? 0)
      : a.textContent.localeCompare(b.textContent);
    for (const other of header.parentElement.cells) other.ariaSort = null;
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    const column = header.cellIndex;
    body.append(...[...body.rows].sort((a, b) => sign * compare(a.cells[column], b.cells[column])));
  };
}
)";

}  // namespace kernelgate
