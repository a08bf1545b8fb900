// The cases of one device, and all devices side by side.

function card(figure, label, remark) {
  return box("panel", element("strong", {}, figure), label, element("div", {className: "clipped note", title: remark}, remark));
}

function summaryCards({cases}) {
  const total = countOf => cases.reduce((sum, item) => sum + countOf(item), 0);
  const mean = (key, text, extreme, sign) => {
    const item = least(cases.filter(it => it[key]), it => sign * it[key]);
    if (!item) return "not measured";
    return cases.every(it => it[key] === item[key]) ? "geometric mean" : `geometric mean; ${extreme} ${text(item[key])}, ${item.name}`;
  };
  const unfinished = total(item => !item.winner || item.mode === "partial");
  return box("cards",
      card(WHOLE.format(cases.length), cases.length === 1 ? "case" : "cases",
           `${WHOLE.format(total(item => item.speedUp > 1))} made faster` + (unfinished ? `, ${WHOLE.format(unfinished)} unfinished` : "")),
      card(factor(geometricMean(cases.map(item => item.speedUp))), "speed-up", mean("speedUp", factor, "most", -1)),
      card(percent(geometricMean(cases.map(item => item.share))), "of copy", mean("share", percent, "least", 1)),
      card(WHOLE.format(total(item => item.trials.length)), "candidates tried", `${WHOLE.format(total(item => item.failed))} failed`));
}

/** Returns the view, and a function to call once it is on the page. */
function deviceView(device, reasons, selected, onSelect) {
  const about = note(device.about);
  if (!selected) return [[about, box("panel padded", "Nothing has been tuned on this device: run 'acl-tune tune'.")], () => {}];
  const detail = box("detail panel padded");
  const showCase = item => show(detail, ...caseView(item, reasons));
  const table = sortableTable({
    rows: device.cases,
    selected,
    searchText: item => `${item.name} ${item.call}`,
    onSelect(item) { showCase(item); onSelect(item); },
    columns: [
      CASE_COLUMN,
      timeColumn("Default µs", item => item.default),
      timeColumn("Tuned µs", item => item.tuned),
      {title: "Speed-up", value: item => item.speedUp,
       cell: item => element(item.speedUp > 1 ? "b" : "span", {className: item.speedUp > 1 ? "good" : ""}, factor(item.speedUp))},
      shareColumn("Share of copy", item => item.share),
      {title: "Failed", value: item => item.failed,
       cell: item => element("span", {className: item.failed ? "bad" : "note"}, WHOLE.format(item.failed))},
    ],
  });
  table.classList.add("cases");
  return [[about, summaryCards(device), box("split", table, detail)], () => {
    showCase(selected);
    const [row, scroll] = [table.querySelector("[aria-selected=true]"), table.querySelector(".scroll")];
    scroll.scrollTop = row.offsetTop - scroll.clientHeight / 2;
  }];
}

/** One row for each problem, with its case on each device that has it. */
function matchCases(devices) {
  const entries = devices.flatMap((device, index) => device.cases.map(item => ({item, index})));
  return [...groupBy(entries, ({item}) => item.match).values()].map(members => {
    const {name, call} = (members.find(({item}) => item.winner) ?? members[0]).item;
    const cases = [];
    for (const {item, index} of members) cases[index] ??= item;
    return {name, call, cases};
  }).sort((a, b) => naturalOrder(a.name, b.name));
}

function comparisonView(devices, baseline, onBaseline, onSelect) {
  const rows = matchCases(devices);
  const speed = (row, i) => ratioOf(row.cases[baseline]?.tuned, row.cases[i]?.tuned);
  const figure = (title, value, text) => ({title, value, cell: row => text(value(row))});
  const summaries = devices.map((device, i) => {
    const speeds = rows.map(row => speed(row, i)).filter(Boolean);
    return {device, i, common: speeds.length, speed: geometricMean(speeds),
            share: geometricMean(device.cases.map(item => item.share))};
  });
  const summary = sortableTable({
    rows: summaries,
    onSelect: ({i}) => onSelect(i),
    controls: [element("h3", {}, "Geometric means"), picker("Baseline", devices.map(it => it.title), baseline, onBaseline)],
    columns: [
      {title: "Device", value: ({i}) => i, cell: ({device, i}) => twoLines(device.title, device.about, "name")},
      figure("Cases", ({device}) => device.cases.length, WHOLE.format),
      figure("In common", row => row.common, WHOLE.format),
      figure("Speed", row => row.speed, factor),
      shareColumn("Share of copy", row => row.share),
    ],
  });
  summary.append(box("padded", note("Speed is the baseline's time divided by the device's, over the cases that both have.")));
  const table = sortableTable({
    rows,
    searchText: row => `${row.name} ${row.call}`,
    onSelect(row) {
      const index = row.cases[baseline] ? baseline : row.cases.findIndex(Boolean);
      onSelect(index, row.cases[index]);
    },
    columns: [CASE_COLUMN, ...devices.flatMap((device, i) => [
      timeColumn("Tuned µs", row => row.cases[i]?.tuned),
      shareColumn("Share of copy", row => row.cases[i]?.share),
      ...i === baseline ? [] : [figure("Speed", row => speed(row, i), factor)],
    ].map(column => ({...column, group: device})))],
  });
  return [box("split", summary, box("panel padded", comparisonChart(rows, devices, baseline, onSelect))), table];
}
