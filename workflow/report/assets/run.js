// The run: its graph with each step's time, its rejects, and what it counted and published.

const ROW = 44, WIDEST_LANE = 15, COLOURS = 5;

/**
 * A line runs down a lane from a step to those that follow it. Steps with the same followers, such
 * as twenty trials that one step judges, stand aside and feed one line.
 */
function layout(steps) {
  const followers = steps.map((_, row) => range(0, steps.length).filter((at) => steps[at].follows.includes(row)));
  const keys = followers.map(String), lines = new Map(), heldUntil = [];

  function take(row, until) {
    const free = heldUntil.findIndex((last) => last <= row);
    const lane = free < 0 ? heldUntil.length : free;
    heldUntil[lane] = until;
    return lane;
  }

  return keys.map((key, row) => {
    const isShared = key && keys.indexOf(key) !== keys.lastIndexOf(key);
    if (!key || !lines.has(key)) lines.set(key, take(row, followers[row].at(-1) ?? row));
    return { line: lines.get(key), dot: isShared ? take(row, row + 1) : lines.get(key) };
  });
}

function graph(steps) {
  const places = layout(steps), last = Math.max(...places.flatMap(({ line, dot }) => [line, dot]));
  const gap = Math.min(WIDEST_LANE, innerWidth / 4 / (last + 1));
  const x = (lane) => gap * lane + 7, y = (row) => ROW * (row + 0.5);
  const colour = (row) => `colour-${places[row].line % COLOURS}`;
  const edges = steps.flatMap((step, to) => step.follows.map((from) => {
    const [start, lane, end] = [places[from].dot, places[from].line, places[to].dot].map(x);
    const out = `M${start} ${y(from)}C${start} ${y(from + 0.3)} ${lane} ${y(from + 0.2)} ${lane} ${y(from + 0.5)}`;
    return h(`path.${colour(from)}`, { d: `${out}V${y(to - 0.4)}Q${lane} ${y(to)} ${end} ${y(to)}` });
  }));
  const dots = steps.map((step, row) => h(`circle.${colour(row)}${step.reused ? ".reused" : ""}`, { cx: x(places[row].dot), cy: y(row), r: 4.5 }));
  return h("svg", { width: x(last) + 7, height: ROW * steps.length, "aria-hidden": true }, edges, dots);
}

function duration(seconds) {
  const [amount, unit] = seconds < 120 ? [seconds, "s"] : seconds < 7200 ? [seconds / 60, "min"] : [seconds / 3600, "h"];
  return `${amount.toFixed(amount < 10 ? 2 : 1)} ${unit}`;
}

function run({ steps }) {
  const longest = Math.max(...steps.map((step) => step.seconds));
  const [ran, reused] = [false, true].map((kind) => steps.filter((step) => step.reused === kind));
  const time = (some) => duration(total(some.map((step) => step.seconds)));
  const rows = steps.map((step) => {
    const settings = Object.entries(step.settings).filter(([, value]) => value).map(([name, value]) => `${name} ${value}`).join(" · ");
    const after = step.follows.length ? `After ${step.follows.map((at) => steps[at].name).join(", ")}` : "Reads the input";
    return h(`li${step.reused ? ".reused" : ""}`, { title: `${step.name}\n${after}\n${settings}` },
      h(".label", h("b", step.name), h("small", settings), h("span.unseen", after)),
      h(".time", meter(step.seconds / longest), h("span", duration(step.seconds), h("small", step.reused ? "reused" : "ran"))));
  });
  return card("run", "Run",
    h("p.detail", `${counted(ran.length, "step")} ran in ${time(ran)}${reused.length ? `. ${exact(reused.length)} reused, which spared ${time(reused)}` : ""}.`),
    h(".dag", { "--row": `${ROW}px` }, graph(steps), h("ol", rows)));
}

function rejects(tab) {
  const rows = Object.entries(tab.rejects).flatMap(([option, reasons]) => Object.entries(reasons).map(([reason, count]) => ({ option, reason, count })));
  rows.sort((one, other) => other.count - one.count);
  return card("rejects", "Rejects", rows.length
    ? table(["Input", "Reason", ">Lines"], rows.map(({ option, reason, count }) => [words(option), reason, exact(count)]))
    : h("p.detail", "No line was rejected."));
}

function inventory({ counters, results }) {
  const size = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${exact(+(bytes / 1e6).toFixed(1))} MB`);
  return card("inventory", "Published",
    table(["File", ">Size"], Object.entries(results).map(([name, bytes]) => [name, size(bytes)])),
    h("details", h("summary", "All counters"), table(["Counter", ">Count"], Object.entries(counters).map(([name, count]) => [words(name), exact(count)]))));
}
