"use strict";
// Chooses the page from the address. Data comes as scripts, since file:// allows no fetch.

/** @type {Record<string, any>} The data scripts fill this. */
const kernelgateData = {};

/** @type {(name: string) => Promise<any>} */
const load = name => new Promise((resolve, reject) => {
  if (name in kernelgateData) resolve(kernelgateData[name]);
  else {
    document.head.append(html("script", {
      src: `kernelgate-data/${name}.js`, load: () => resolve(kernelgateData[name]), error: reject,
    }));
  }
});

/** @type {() => Promise<Child>} */
async function currentPage() {
  Object.assign(site, await load("overview"));
  const asked = settings();
  if (!asked.workload) return asked.view === "health" ? healthPage() : overviewPage();
  const files = new Map(site.targets.flatMap(({ name, workloads }) =>
    workloads.filter(({ id }) => id === asked.workload).map(({ page }) => [name, page])));
  const own = files.get(asked.target);
  if (!own) {
    return [html("h1", {}, asked.workload),
      html("p", {}, `This history has no workload '${asked.workload}' on the target '${asked.target}'.`)];
  }
  files.delete(asked.target);
  const overlaid = (asked.also || "").split("\n");
  return workloadPage(await load(own), await Promise.all([...files].map(async ([target, file]) =>
    ({ target, page: overlaid.includes(target) ? await load(file) : undefined }))));
}

let shownPage = "";
let turn = 0;

async function show() {
  const mine = ++turn;
  const content = await currentPage().catch(error => {
    if (error instanceof Error) throw error;
    return html("h1", {}, "A file in kernelgate-data is missing");
  });
  if (mine !== turn) return;
  const focused = document.activeElement ? document.activeElement.id : "";
  const main = document.getElementsByTagName("main")[0];
  refill(main, content);
  const heading = main.getElementsByTagName("h1")[0];
  const { view, workload, target } = settings();
  const page = workload ? `${target} ${workload}` : view || "overview";
  document.title = `${heading.textContent} · kernelgate`;
  heading.tabIndex = -1;
  (document.getElementById(focused) || heading).focus({ preventScroll: true });
  if (page !== shownPage) scrollTo(0, remembered("scroll") || 0);
  shownPage = page;
}

// The browser would restore the position before the page is there to be scrolled.
history.scrollRestoration = "manual";
for (const event of ["click", "scrollend"]) addEventListener(event, () => remember("scroll", scrollY), true);
addEventListener("hashchange", show);
show();
