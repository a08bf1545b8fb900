// Time over two dimensions of a search: by default the local size, and whatever else varied most.

const MOST_VALUES = 32;
const SLOWEST_SHADE = 4;  // Times the fastest. One scale for all cases shows a flat search as flat.

/** From dark blue at 0, the fastest, to pale at 1. */
const shade = slowness => `hsl(${214 - 24 * slowness}, 70%, ${32 + 58 * slowness}%)`;

/** The local size's extents and the settings that varied, each {title, of(candidate), count}. */
function dimensionsOf(item, candidates) {
  const varied = all => all.map(it => ({...it, count: new Set(candidates.map(it.of)).size})).filter(it => it.count > 1);
  const extents = varied([..."xyz"].map((title, i) => ({title, of: it => String(it.local?.[i] ?? "")})));
  const settings = varied(item.axes.map((title, i) => ({title, of: it => it.values[i] ?? ""})));
  for (const extent of extents) extent.title = extents.length > 1 || extent.title !== "x" ? `local size ${extent.title}` : "local size";
  const repeatsExtent = setting =>
      extents.some(extent => candidates.every(it => !it.local || extent.of(it) === setting.of(it)));
  return {extents, others: settings.filter(setting => !repeatsExtent(setting)).sort((a, b) => b.count - a.count)};
}

const fastestOf = candidates => least(candidates, candidate => candidate.time || Infinity);

/** A dimension's values in rising order. Of too many, the winner's and the fastest are kept. */
function valuesOf(dimension, candidates) {
  const rank = members => members.some(it => it.isWinner) ? 0 : fastestOf(members).time || Number.MAX_VALUE;
  return [...groupBy(candidates, dimension.of)].map(([value, members]) => [value, rank(members)])
      .sort((a, b) => a[1] - b[1]).slice(0, MOST_VALUES).map(([value]) => value)
      .sort((a, b) => a - b || naturalOrder(a, b));
}

function heatCell(members, fastest) {
  if (!members) return element("td", {className: "untried", title: "not tried"}, "·");
  const best = fastestOf(members);
  const title = `${resultText(best)}\n${best.settings.join(" ")}\nthe best of ${counted(members.length, "candidate")}`;
  if (!best.time) return element("td", {className: "bad", title}, "✕");
  const slowness = Math.min(Math.log(best.time / fastest) / Math.log(SLOWEST_SHADE), 1);
  return element("td", {title, className: members.some(it => it.isWinner) ? "won" : "",
                        style: `background: ${shade(slowness)}; color: ${slowness < 0.25 ? "#fff" : "#0b1520"}`},
                 rounded(best.time));
}

function heatTable(candidates, across, down) {
  const [columns, rows] = [valuesOf(across, candidates), valuesOf(down, candidates)];
  const cells = groupBy(candidates, it => JSON.stringify([across.of(it), down.of(it)]));
  const fastest = fastestOf(candidates).time;
  const heading = (text, scope) => element("th", {scope}, text);
  const isCut = Math.max(across.count, down.count) > MOST_VALUES;
  return [
    element("table", {},
        element("tr", {}, heading(down.title ? `${down.title} ↓ \u2003${across.title} →` : across.title, "col"),
                columns.map(value => heading(value || MISSING, "col"))),
        rows.map(row => element("tr", {}, heading(row, "row"),
                                columns.map(column => heatCell(cells.get(JSON.stringify([column, row])), fastest))))),
    isCut && note(`Only the ${MOST_VALUES} fastest values of a dimension are shown.`),
  ];
}

function heatMap(item, candidates) {
  const {extents, others} = dimensionsOf(item, candidates);
  const dimensions = [...extents, ...others];
  if (!dimensions.length) return null;
  if (dimensions.length === 1) dimensions.push({title: "", of: () => "", count: 1});
  const chosen = [0, 1];
  const map = box("heat");
  const draw = () => show(map, ...heatTable(candidates, dimensions[chosen[0]], dimensions[chosen[1]]));
  const pickers = ["Columns", "Rows"].map((label, i) =>
      picker(label, dimensions.map(it => it.title), chosen[i], index => { chosen[i] = index; draw(); }));
  const onlyLocal = !extents.length && candidates.find(it => it.local)?.local;
  const ramp = `background: linear-gradient(to right, ${[0, 0.5, 1].map(shade)})`;
  draw();
  return element("section", {},
      box("toolbar", element("h3", {}, extents.length ? "Time over local sizes" : "Time over settings"),
          dimensions.length > 2 && box("toolbar", pickers)),
      map,
      note("Shortest µs seen in each cell: best", element("span", {className: "ramp", style: ramp}),
           `${SLOWEST_SHADE}× slower. The winner is outlined.`,
           onlyLocal && ` Every candidate had the local size ${onlyLocal.join("×").replace(/(×1)+$/, "")}.`));
}
