// A search box with suggestions, after the ARIA combobox pattern.

const SUGGESTIONS = 8;
const SPECIAL_LETTERS = new RegExp(`[${Object.keys(report.plainLetters).join("")}]`, "g");

function fold(text) {
  const plain = text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "");
  return plain.replace(SPECIAL_LETTERS, (letter) => report.plainLetters[letter]).trim();
}

/** Whole names and ids come first, then names with a word that starts so, then any that hold it. */
function matches(query, ids, folded) {
  const wanted = fold(query);
  const parts = wanted.split(/\s+/);
  const tiers = [[], [], []];
  folded.forEach((name, at) => {
    if (name === wanted || ids[at] === query.trim()) tiers[0].push(at);
    else if (name.startsWith(wanted) || name.includes(` ${wanted}`)) tiers[1].push(at);
    else if (parts.every((part) => name.includes(part))) tiers[2].push(at);
  });
  return tiers.flat();
}

function searchBox(tab, key, label, ids, nameOf, detailOf) {
  const input = h("input", {
    type: "search", role: "combobox", placeholder: label, "aria-label": label,
    "aria-controls": `${key}-suggestions`, "aria-autocomplete": "list", "aria-expanded": false,
    autocomplete: "off", autocapitalize: "off", spellcheck: false,
  });
  const list = h("ul", { id: `${key}-suggestions`, role: "listbox", "aria-label": "Suggestions" });
  const status = h("p", { role: "status" });
  const popup = h(".popup", list, status);
  let folded, found = [], active = 0;

  function suggest(query) {
    const all = query.trim() ? matches(query, ids, (folded ??= ids.map((_, at) => fold(nameOf(at))))) : [];
    found = all.slice(0, SUGGESTIONS);
    show(list, found.map((at, place) => {
      const option = h("li", { role: "option", id: `${key}-suggestion-${place}` }, h("bdi", nameOf(at)), h("small", detailOf(at)));
      option.addEventListener("click", () => choose(at));
      return option;
    }));
    const more = all.length - found.length;
    status.textContent = more ? `and ${exact(more)} more` : query.trim() && !all.length ? "Nothing in this report matches." : "";
    input.setAttribute("aria-expanded", found.length > 0);
    activate(0);
  }

  function activate(place) {
    active = (place + found.length) % (found.length || 1);
    [...list.children].forEach((option, at) => option.setAttribute("aria-selected", at === active));
    input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
  }

  function choose(at) {
    suggest((input.value = ""));
    location.hash = address(tab, { [key]: ids[at] });
  }

  input.addEventListener("input", () => suggest(input.value));
  input.addEventListener("focus", () => suggest(input.value));
  input.addEventListener("blur", () => suggest(""));
  popup.addEventListener("mousedown", (event) => event.preventDefault()); // or the blur would come first
  input.addEventListener("keydown", (event) => {
    if (event.isComposing || !found.length) return;
    if (event.key === "ArrowDown") activate(active + 1);
    else if (event.key === "ArrowUp") activate(active - 1);
    else if (event.key === "Enter") choose(found[active]);
    else return;
    event.preventDefault();
  });
  return h(".search", { role: "search" }, input, h("kbd", { "aria-hidden": true }, "/"), popup);
}
