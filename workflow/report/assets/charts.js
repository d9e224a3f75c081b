// Column charts and the evaluation's table, in plain elements, so that they fit any width.

const MOST_TICKS = 6;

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

function bands({ edges, counts }, noun, column) {
  const from = (at) => (edges[at] + 1 < edges[at + 1] ? `${exact(edges[at])} to ` : "");
  const label = (at) => from(at) + counted(edges[at + 1] - 1, noun);
  return counts.map((count, at) => ({ tick: brief(edges[at]), ...column(count, label(at), at) }));
}

function scoreChart(title, measure, scores) {
  return scores && chart("scores", title, "Listed pairs, by score", measure, scores.counts.map((value, at) => ({
    value,
    tick: brief(scores.edges[at]),
    text: `${exact(scores.edges[at])} to ${exact(scores.edges[at + 1])}: ${counted(value, "pair")}`,
  })));
}

function activityChart(user, unit, activity) {
  return chart("activity", "Activity", `${capital(user)}s, by their ${unit}s`, `${unit}s of the ${user}`,
    bands(activity, unit, (value, label) => ({ value, text: `${label}: ${counted(value, user)}` })));
}

function tagCharts({ activity, scores }) {
  return h(".charts.across",
    activityChart("user", "assignment", activity),
    Object.entries(scores).map(([measure, histogram]) => scoreChart(`Scores of ${measure}`, measure, histogram)));
}

function charts({ charts: { items, activity, scores }, explorer: { item, user, measure } }) {
  return h(".charts",
    chart("coverage", "Coverage", `Share of ${item}s that have a list`, `${user}s of the ${item}`,
      bands(items, user, (count, label, at) => ({
        value: items.covered[at] / (count || 1),
        text: `${label}: ${exact(items.covered[at])} of ${counted(count, item)}`,
      })), 1, (share) => percent(share, 1)),
    scoreChart("Scores", measure, scores),
    activityChart(user, item, activity),
    chart("popularity", "Popularity", `${capital(item)}s, by their ${user}s`, `${user}s of the ${item}`,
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
    h(".scrolls", { tabindex: 0, role: "group", "aria-label": "Evaluation" }, table(["Measure", ...metrics.map((metric) => `>${words(metric)}`)], lines)));
}
