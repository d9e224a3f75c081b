// One user's recommendations, with the measures side by side.

function userLists(tab) {
  const data = tab.userLists;
  if (!data.users) return { element: card("users", "Recommendations", notes(data.notes)) };
  const detailOf = (at) => counted(data.activity[at], data.unit);
  const body = h(".shown");

  function column(lists, at) {
    const entries = range(lists.offsets[at], lists.offsets[at + 1]).map((entry) => {
      const item = lists.items[entry];
      return h("li", { "data-item": item, title: data.names[item] }, h("bdi", data.names[item]), h("small", score(lists.scores[entry])));
    });
    return h(".measure", h("h4", lists.measure), entries.length ? h("ol", entries) : h("p.detail", "Nothing"));
  }

  function open(id) {
    const at = id === null ? 0 : data.users.indexOf(id);
    if (!(at in data.users)) return show(body, h("p.empty", "This report has no such user."));
    const columns = data.measures.map((lists) => column(lists, at));
    show(body,
      h("h3", { tabindex: -1 }, "User ", h("bdi", data.users[at])),
      h("p.detail", detailOf(at)),
      h(".measures.scrolls", { tabindex: 0, role: "group", "aria-label": "Lists by measure" }, columns));
  }

  body.addEventListener("pointerover", (event) => {
    const item = event.target.closest("li")?.dataset.item;
    for (const entry of body.querySelectorAll("li")) entry.classList.toggle("same", entry.dataset.item === item);
  });
  const search = searchBox(tab, "user", "Search users by id", data.users, (at) => data.users[at], detailOf);
  return { element: card("users", "Recommendations", search, notes(data.notes), body), key: "user", open };
}
