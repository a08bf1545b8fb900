// A table that can be sorted, filtered and walked with the arrow keys.

const ROWS_AT_A_TIME = 200;

/**
 * columns: {title, value(row), cell(row), group}. Rows whose value is null come last in either direction.
 *   Neighbours with one group, which is optional, stand under its title.
 * searchText(row): what the filter looks in; without it there is no filter.
 */
function sortableTable({columns, rows, searchText, selected, onSelect, controls}) {
  let sorted = rows;
  let shown = Math.max(ROWS_AT_A_TIME, rows.indexOf(selected) + 1);
  const body = element("tbody");
  const count = note();
  const filter = element("input", {type: "search", placeholder: "Filter by name, operator or shape", size: 32,
                                   "aria-label": "Filter", oninput: restart});
  const more = element("button", {className: "more", onclick() { shown += 5 * ROWS_AT_A_TIME; fill(); }});
  const headings = columns.map((column, i) => element("th", {scope: "col"},
      element("button", {onclick: () => sortBy(i)}, column.title)));
  const groups = [...groupBy(columns, column => column.group)].map(([group, members]) =>
      element("th", {className: group ? "group clipped" : "", colSpan: members.length, title: group?.title ?? ""}, group?.title));
  const head = element("thead", {}, groups.length > 1 && element("tr", {}, groups), element("tr", {}, headings));
  const scroll = box("scroll", element("table", {}, head, body), more);

  function sortBy(index) {
    const sign = headings[index].getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const heading of headings) heading.removeAttribute("aria-sort");
    headings[index].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    sorted = rows.map(row => [columns[index].value(row) ?? null, row])
        .sort(([a], [b]) => a === null || b === null ? (a === null) - (b === null) : sign * compareValues(a, b))
        .map(([, row]) => row);
    restart();
  }

  function restart() {
    shown = ROWS_AT_A_TIME;
    scroll.scrollTop = 0;
    fill();
  }

  function line(row) {
    const node = element("tr", {tabIndex: 0, "aria-selected": row === selected},
                         columns.map(column => element("td", {}, column.cell(row))));
    node.onclick = () => {
      body.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", false);
      node.setAttribute("aria-selected", true);
      onSelect(selected = row);
    };
    node.onkeydown = event => {
      const next = {Enter: node, ArrowDown: node.nextSibling, ArrowUp: node.previousSibling}[event.key];
      if (!next) return;
      event.preventDefault();
      next.focus();
      next.click();
    };
    return node;
  }

  function fill() {
    const words = filter.value.toLowerCase().split(" ").filter(Boolean);
    const matches = sorted.filter(row => words.every(word => searchText(row).toLowerCase().includes(word)));
    body.replaceChildren(...matches.slice(0, shown).map(line));
    count.textContent = (words.length ? `${WHOLE.format(matches.length)} of ` : "") + counted(rows.length, "case");
    more.hidden = matches.length <= shown;
    more.textContent = `Show more (${WHOLE.format(matches.length - shown)} left)`;
  }

  fill();
  return box("list panel", box("toolbar", searchText ? [filter, count] : controls), scroll);
}

function twoLines(first, second, className = "") {
  return [element("div", {className: `clipped ${className}`, title: first}, first),
          element("div", {className: "clipped note", title: second}, second)];
}

/** Columns for rows that have a name and a call, and for a timing. */
const CASE_COLUMN = {title: "Case", value: row => row.name, cell: row => twoLines(row.name, row.call, "name")};

function timeColumn(title, timingOf) {
  return {
    title,
    value: row => timingOf(row)?.median,
    cell: row => timingOf(row) ? twoLines(rounded(timingOf(row).median), interval(timingOf(row))) : MISSING,
  };
}

function shareColumn(title, shareOf) {
  const meter = share => box("meter", element("span", {style: `width: ${Math.min(100 * share, 100)}%`}));
  return {title, value: shareOf, cell: row => shareOf(row) ? [percent(shareOf(row)), meter(shareOf(row))] : MISSING};
}
