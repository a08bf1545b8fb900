// Elements and numbers. Strings only ever become text nodes, so no name from a cache can be markup.

/** Properties named "aria-..." become attributes. Children that are null, false or "" are left out. */
function element(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("aria-")) node.setAttribute(name, value);
    else node[name] = value;
  }
  for (const child of children.flat()) if (child || child === 0) node.append(child);
  return node;
}

const box = (className, ...children) => element("div", {className}, ...children);
const note = (...children) => element("p", {className: "note"}, ...children);

/** A labelled drop-down list, whose `onChange` gets the index of the chosen option. */
function picker(label, options, chosen, onChange) {
  const select = element("select", {onchange: () => onChange(select.selectedIndex)},
      options.map((text, i) => element("option", {selected: i === chosen}, text)));
  return element("label", {className: "note"}, `${label} `, select);
}

const WHOLE = new Intl.NumberFormat("en", {maximumFractionDigits: 0});
const THREE_DIGITS = new Intl.NumberFormat("en", {minimumSignificantDigits: 3, maximumSignificantDigits: 3});
const MISSING = "–";

const rounded = value => (value >= 100 ? WHOLE : THREE_DIGITS).format(value);
const counted = (count, noun) => `${WHOLE.format(count)} ${noun}${count === 1 ? "" : "s"}`;
const factor = ratio => ratio ? `${ratio >= 10 || ratio < 0.1 ? rounded(ratio) : ratio.toFixed(2)}×` : MISSING;
const percent = ratio => ratio ? `${ratio < 0.01 ? (100 * ratio).toPrecision(1) : WHOLE.format(100 * ratio)}%` : MISSING;
const interval = timing => `${rounded(timing.low)}–${rounded(timing.high)}`;

/** The ratio of two timings, either of which may be absent. */
const ratioOf = (over, under) => over && under ? over.median / under.median : null;

function geometricMean(values) {
  const known = values.filter(Boolean);
  return known.length ? Math.exp(known.reduce((sum, value) => sum + Math.log(value), 0) / known.length) : null;
}

/** Puts "layer2" before "layer10". */
const naturalOrder = new Intl.Collator("en", {numeric: true}).compare;

function compareValues(a, b) {
  return typeof a === "number" ? a - b : naturalOrder(a, b);
}

/** The first item with the lowest score, or undefined. */
function least(items, score) {
  return items.reduce((best, item) => score(item) < score(best) ? item : best, items[0]);
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
