// One item's list at a time. Its id is in the address, so Back and bookmarks work.

function explorer(tab) {
  const data = tab.explorer;
  const nameOf = (at) => data.names[at] || data.ids[at];
  const detailOf = (at) => `${data.names[at] ? `id ${data.ids[at]} · ` : ""}${counted(data.users[at], data.user)}`;
  const body = h(".shown");

  function list(at) {
    if (!data.sizes[at]) {
      const needed = `${counted(data.minCommon, data.user)} in common`;
      return h("p.empty", data.users[at] < data.minCommon
        ? `No list: a pair needs ${needed} (--min-common).`
        : `No list: no ${data.item} that may be listed has ${needed} with it (--min-common) and a positive score.`);
    }
    if (at >= data.offsets.length - 1) return h("p.empty", "Its list is not in this report. The command alsoliked related prints it.");
    const entries = range(data.offsets[at], data.offsets[at + 1]);
    const originOf = (entry) => data.originNames?.[data.origins[entry]] ?? data.measure;
    const best = (entry) => data.scores[entries.find((first) => originOf(first) === originOf(entry))];
    return table(
      [">#", capital(data.item), `>${data.measure}`, data.lifts && ">Lift", ">In common"],
      entries.map((entry, place) => [
        exact(place + 1),
        [
          h("a", { href: address(tab, { item: data.ids[data.others[entry]] }) }, h("bdi", nameOf(data.others[entry]))),
          originOf(entry) !== data.measure && h("span.badge", `by ${originOf(entry)}`),
        ],
        [meter(data.scores[entry] / best(entry)), score(data.scores[entry])],
        data.lifts?.[entry].toFixed(2),
        exact(data.common[entry]),
      ]),
    );
  }

  function open(id) {
    const at = id === null ? 0 : data.ids.indexOf(id);
    if (!(at in data.ids)) return show(body, h("p.empty", `This report has no such ${data.item}.`));
    show(body, h("h3", { tabindex: -1 }, h("bdi", nameOf(at))), h("p.detail", detailOf(at)), list(at));
  }

  const search = searchBox(tab, "item", `Search ${data.item}s by name or id`, data.ids, nameOf, detailOf);
  return { element: card("explorer", "Lists", search, notes(data.notes), body), key: "item", open };
}
