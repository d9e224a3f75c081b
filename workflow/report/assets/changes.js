// What changed since the previous version.

function changes(tab) {
  const title = "Changes";
  if (!tab.changes) {
    return card("changes", title, h("p.detail", tab.replaces ? "The previous version is no longer stored." : "This is the first version."));
  }
  const { since, inputs, settings, counters, lists } = tab.changes;
  const value = (shown) => (typeof shown === "number" ? exact(shown) : `${shown ?? "none"}`);
  const growth = (before, now) => (before && now !== null ? `${now > before ? "+" : "−"}${percent(Math.abs(now - before), before)}` : "");
  const figures = [
    ...settings.map(([name, before, now]) => [h("code", name), value(before), value(now), ""]),
    ...counters.map(([name, before, now]) => [words(name), value(before), value(now), growth(before, now)]),
  ];
  const causes = inputs.length ? `Changed input: ${inputs.map(words).join(", ")}.` : "The input is the same.";
  return card("changes", title,
    h("p.detail", `Since the version of ${moment(since)}. ${causes}`),
    h(".sides",
      lists && changedLists(tab, lists),
      figures.length > 0 && h("", table(["What", ">Before", ">Now", ">Change"], figures))));
}

function changedLists(tab, { all, compared, changed, gained, lost, most }) {
  const among = compared < all ? `the ${exact(compared)} most popular of ${counted(all, "list")}` : counted(all, "list");
  const side = (kind, sign, { count, names }) => count > 0 && h(`p.${kind}`,
    h("b", `${sign}${exact(count)}`),
    h("span", names.map((name, at) => [at > 0 && ", ", h("bdi", name)]), count > names.length && "…"));
  const known = new Set(tab.explorer.ids);
  const title = (id, name) => (known.has(id) ? h("a", { href: address(tab, { item: id }) }, h("bdi", name)) : h("bdi", name));
  return h("",
    h("p", `Of ${among}, ${exact(changed)} gained or lost entries. New lists: ${exact(gained)}. Lists that are gone: ${exact(lost)}.`),
    h("ol.moves", most.map(({ id, name, came, went }) => h("li", title(id, name), h("", side("came", "+", came), side("went", "−", went))))));
}
