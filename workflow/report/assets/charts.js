// Column charts and the evaluation's table, in plain elements, so that they fit any width.

const MOST_TICKS = 7;

/** A column is {value, tick, text}. Its tick stands at its left edge. */
function chart(name, title, caption, axis, columns, highest, format = brief) {
  highest ??= Math.max(...columns.map((column) => column.value));
  const every = Math.ceil(columns.length / MOST_TICKS);
  const readout = h("p.detail", caption);
  const plot = h(".plot", { role: "list", tabindex: 0, "aria-label": `${title}. Arrow keys read the columns.`, "data-top": format(highest) },
    columns.map(({ value, tick, text }, at) =>
      h(".column", { role: "listitem", "aria-label": text, "--share": value / (highest || 1), "data-tick": at % every ? "" : tick },
        value > 0 && h("span"))));
  let active = -1;

  function read(at) {
    active = at;
    [...plot.children].forEach((column, place) => column.classList.toggle("active", place === at));
    readout.textContent = columns[at]?.text ?? caption;
  }

  plot.addEventListener("pointerover", (event) => read([...plot.children].indexOf(event.target.closest(".column"))));
  for (const leaving of ["mouseleave", "blur"]) plot.addEventListener(leaving, () => read(-1));
  plot.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step) read(Math.min(Math.max(active + step, 0), columns.length - 1));
  });
  return card(`chart.${name}`, title, readout, plot, h("p.axis", axis));
}

/** Bands of 1, 2 to 3, 4 to 7 and so on, from the first that holds anything. */
function bands(counts, noun, column) {
  const label = (at) => (at ? `${exact(2 ** at)} to ${counted(2 ** (at + 1) - 1, noun)}` : `1 ${noun}`);
  const columns = counts.map((count, at) => ({ tick: brief(2 ** at), ...column(count, label(at), at) }));
  return columns.slice(Math.max(counts.findIndex(Boolean), 0));
}

function charts({ charts: { items, covered, activity, scores }, explorer: { item, user, measure } }) {
  return h(".charts",
    chart("coverage", "Coverage", `Share of ${item}s that have a list`, `${user}s of the ${item}`,
      bands(items, user, (count, label, at) => ({
        value: (covered[at] ?? 0) / (count || 1),
        text: `${label}: ${exact(covered[at] ?? 0)} of ${counted(count, item)}`,
      })), 1, (share) => percent(share, 1)),
    scores && chart("scores", "Scores", "Listed pairs, by score", measure,
      scores.counts.map((value, at) => ({
        value,
        tick: brief(scores.edges[at]),
        text: `${exact(scores.edges[at])} to ${exact(scores.edges[at + 1])}: ${counted(value, "pair")}`,
      }))),
    chart("activity", "Activity", `${capital(user)}s, by how many ${item}s they have`, `${item}s of the ${user}`,
      bands(activity, item, (value, label) => ({ value, text: `${label}: ${counted(value, user)}` }))),
    chart("popularity", "Popularity", `${capital(item)}s, by how many ${user}s they have`, `${user}s of the ${item}`,
      bands(items, user, (value, label) => ({ value, text: `${label}: ${counted(value, item)}` }))));
}

function evaluation(rows) {
  const distinct = (key) => [...new Set(rows.map((row) => row[key]))];
  const cell = (measure, metric) => {
    const column = rows.filter((row) => row.metric === metric);
    const best = Math.max(...column.map((row) => row.value));
    const value = column.find((row) => row.measure === measure)?.value;
    return value !== undefined && [meter(value / best), h(value === best ? "strong" : "span", value.toFixed(4))];
  };
  const metrics = distinct("metric");
  const lines = distinct("measure").map((measure) => [measure, ...metrics.map((metric) => cell(measure, metric))]);
  return card("evaluation", "Evaluation",
    h("p.detail", "On held-out data. Higher is better, and the best of each column is bold."),
    h(".scrolls", { tabindex: 0, role: "group", "aria-label": "Evaluation" }, table(["Measure", ...metrics.map((metric) => `>${metric}`)], lines)));
}
