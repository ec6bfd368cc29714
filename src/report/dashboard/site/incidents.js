"use strict";
// An incident, as the first page lists it.

/** @type {Record<Kind, string>} */
const KINDS = {
  step: "Got worse", drift: "Drifted", crash: "Fails to run", accuracy: "Fails its accuracy check",
  silence: "Stopped reporting",
};

/** @type {(incident: Incident) => Change[]} One for each workload, by its worst metric. */
function affected(incident) {
  const seen = new Set();
  return incident.members.filter(({ target, workload }) =>
    seen.size < seen.add(`${target}\n${workload}`).size);
}

/** @type {(incident: Incident) => string[]} All that a reader may search it by. */
const incidentTexts = incident => [incident.id, incident.date.slice(0, 10), KINDS[incident.kind],
  incident.state, incident.reason || "", rangeLabel(incident.range), ...incident.range,
  ...(incident.commits || []).flatMap(({ commit, subject }) => [commit, subject || ""]),
  ...incident.members.flatMap(member => [member.target, member.workload, metricLabel(member.metric),
    member.date.slice(0, 10), rangeLabel(member.range), ...member.range, member.subject || "",
    ...member.environment || [], ...(member.moved || []).map(({ label }) => label)])];

/** @type {(member: Change, incident: Incident) => HTMLElement} */
function memberLine(member, incident) {
  const isOfSeries = ["step", "drift"].includes(member.kind);
  const date = member.date.slice(0, 10);
  const isApart = String(member.range) !== String(incident.range) || date !== incident.date.slice(0, 10);
  return html("p", { class: "member" }, isOfSeries && [changeFigure(member.change), " "],
    workloadLink(member.target, member.workload, { metric: member.metric, step: String(member.visit) }),
    site.targets.length > 1 && ` on ${member.target}`,
    isOfSeries && !["rate", "value"].includes(member.metric) && ` by ${metricLabel(member.metric)}`,
    movedKernels(member), member.recovered && incident.state !== "fixed" && tags(["recovered"]),
    isApart && html("span", { class: "faint own" }, ` · its own runs: ${date} `, rangeLink(member.range)));
}

/** @type {(incident: Incident) => Child} */
function suspects(incident) {
  const { commits = [], commit_count: count, bisect_command: command } = incident;
  const list = html("ul", {}, commits.map(({ commit, subject }) => html("li", {}, commitLink(commit), " ", subject)),
    count > commits.length && html("li", {}, `and ${count - commits.length} more`));
  const bisect = incident.state === "open" && count !== 1 && command && html("pre", {}, command);
  if (count === 1) return list;
  return (count > 0 || bisect) && html("details", {}, html("summary", {},
    count ? `The cause may be any of ${count} commits` : "Find the commit"), count > 0 && list, bisect);
}

/** @type {(incident: Incident) => HTMLElement} */
function incidentRow(incident) {
  const members = affected(incident);
  const { id, state, reason, link } = incident;
  return html("div", { class: `incident ${state}` },
    html("div", {},
      html("p", {}, html("strong", {}, KINDS[incident.kind]), unconfirmedTag(incident.unconfirmed_runs),
        state !== "open" && tags([state]), " ", html("code", { class: "faint" }, id),
        link && (/^https?:\/\//.test(link) ? [" ", html("a", { href: link }, "discussion")] : ` ${link}`)),
      html("p", { class: "when" }, incident.date.slice(0, 10), " ", rangeLink(incident.range)),
      html("p", { class: "faint" }, state === "accepted" && (reason || ""),
        tags([...new Set(members.flatMap(member => member.environment || []))].slice(0, 2)))),
    html("div", {}, paged(id, members, 3, shown => shown.map(member => memberLine(member, incident))),
      suspects(incident)));
}
