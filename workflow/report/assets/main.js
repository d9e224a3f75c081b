// A tab for each workflow. The address says which tab and which list are open.

function figures({ counters, rejects, explorer, charts, userLists }) {
  const rejected = total(Object.values(rejects.source ?? {}));
  const { item, user } = explorer ?? { item: "item", user: "user" };
  const covered = charts && total(charts.items.covered);
  const shown = [
    ["Rows read", counters.source_rows, `${exact(rejected)} rejected`],
    [`${capital(user)}s`, counters.users, userLists && `${percent(counters.covered, counters.users)} have a list`],
    [`${capital(item)}s`, counters.items],
    ["With a list", covered, `${percent(covered, counters.items)} of ${item}s`],
    ["Tags", counters.tags],
    ["Rows published", counters.result_rows, explorer?.measure],
  ];
  return h("dl.figures", shown.map(([label, count, detail]) =>
    count !== undefined && h("", h("dt", label), h("dd", exact(count), detail && h("small", detail)))));
}

function view(tab) {
  const lists = tab.explorer && explorer(tab), users = tab.userLists && userLists(tab);
  const elements = [
    h(".title", h("h1", tab.workflow), h("p.detail", `Published ${moment(tab.created)} · version ${tab.version}`)),
    figures(tab),
    tab.evaluation && evaluation(tab.evaluation),
    users?.element,
    tab.tagCharts && tagCharts(tab.tagCharts),
    lists && h(".split", lists.element, charts(tab)),
    changes(tab),
    h(".split", run(tab), h(".stack", rejects(tab), inventory(tab))),
  ];
  return { tab, elements, panels: [lists, users].filter((panel) => panel?.open) };
}

const main = document.querySelector("main");
let current;

function follow() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const tab = report.tabs.find((each) => each.workflow === wanted.get("workflow")) ?? report.tabs[0];
  const switching = current?.tab !== tab;
  if (switching) {
    current = view(tab);
    show(main, current.elements);
    document.title = `${tab.workflow} · alsoliked report`;
    report.tabs.forEach((each, at) => links[at].setAttribute("aria-current", each === tab && "page"));
  }
  for (const { element, key, open } of current.panels) {
    open(wanted.get(key));
    if (switching || !wanted.has(key)) continue;
    element.querySelector("h3")?.focus({ preventScroll: true });
    element.querySelector(".search").scrollIntoView({ block: "nearest" });
  }
}

const links = report.tabs.map((tab) => h("a", { href: address(tab) }, tab.workflow));
if (links.length > 1) show(document.querySelector("nav"), links);
addEventListener("hashchange", follow);
addEventListener("keydown", (event) => {
  const input = main.querySelector("input");
  if (event.key !== "/" || !input || event.target.matches("input") || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  input.focus();
});
follow();
