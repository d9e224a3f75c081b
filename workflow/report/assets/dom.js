// Elements are only ever built from text nodes and attributes, so data cannot become markup.

const report = JSON.parse(document.getElementById("data").textContent);

/** h("a.name", {href}, "text", child). The attributes may be left out. */
function h(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  const element = ["svg", "path", "circle"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag || "div");
  if (classes.length) element.classList.add(...classes);
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...present(content));
  return element;
}

const present = (nodes) => nodes.flat(Infinity).filter((node) => node || node === "0");
const show = (parent, ...nodes) => parent.replaceChildren(...present(nodes));
const card = (name, title, ...content) => h(`section.card.${name}`, h("h2", title), ...content);
const notes = (texts) => texts.map((text) => h("p.note", text));
const meter = (share) => h("span.meter", { "--share": share || 0, "aria-hidden": true });

/** A title that starts with ">" heads a column of numbers. */
function table(titles, rows) {
  const shown = present(titles);
  const kind = (at) => (shown[at].startsWith(">") ? ".number" : "");
  const head = shown.map((title, at) => h(`th${kind(at)}`, { scope: "col" }, title.replace(/^>/, "")));
  const line = (cells) => h("tr", cells.filter((_, at) => titles[at]).map((cell, at) => h(`td${kind(at)}`, cell)));
  return h("table", h("thead", h("tr", head)), h("tbody", rows.map(line)));
}

const total = (numbers) => numbers.reduce((sum, number) => sum + number, 0);
const range = (start, stop) => Array.from({ length: stop - start }, (_, at) => start + at);
const exact = new Intl.NumberFormat("en", { maximumFractionDigits: 12 }).format;
const brief = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
const percent = (part, whole) => `${+Math.min((100 * part) / (whole || 1), part < whole ? 99.9 : Infinity).toFixed(1)}%`;
const counted = (count, noun) => `${exact(count)} ${noun}${count === 1 ? "" : "s"}`;
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const words = (name) => name.replaceAll("_", " ");
const score = (tenThousandths) => (tenThousandths / 1e4).toFixed(4);
const moment = (stamp) => `${stamp.slice(0, 10)} ${stamp.slice(11, 16)} UTC`;

const address = (tab, choice) => `#${new URLSearchParams({ workflow: tab.workflow, ...choice })}`;
