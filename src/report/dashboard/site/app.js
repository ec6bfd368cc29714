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
  const found = site.targets.filter(({ name }) => name === asked.target)
    .flatMap(({ workloads }) => workloads).find(({ id }) => id === asked.workload);
  return found ? workloadPage(await load(found.page))
    : [html("h1", {}, asked.workload),
      html("p", {}, `This history has no workload '${asked.workload}' on the target '${asked.target}'.`)];
}

let shownPage = "";

async function show() {
  const wanted = location.hash;
  const content = await currentPage().catch(error => {
    if (error instanceof Error) throw error;
    return html("h1", {}, "A file in kernelgate-data is missing");
  });
  if (wanted !== location.hash) return;
  const focused = document.activeElement ? document.activeElement.id : "";
  const main = document.getElementsByTagName("main")[0];
  refill(main, content);
  const heading = main.getElementsByTagName("h1")[0];
  const page = `${settings().target} ${heading.textContent}`;
  document.title = `${heading.textContent} · kernelgate`;
  heading.tabIndex = -1;
  (document.getElementById(focused) || heading).focus({ preventScroll: true });
  if (page !== shownPage) scrollTo(0, 0);
  shownPage = page;
}

addEventListener("hashchange", show);
show();
