// All that is known of one case on one device.

const MOST_REASONS = 50;
const MOST_CHOICES_FOR_A_REASON = 20;

const settingsOf = (item, values) => item.axes.flatMap((name, i) => values[i] === null ? [] : `${name}=${values[i]}`);
const resultText = candidate => candidate.failure ? candidate.failure.outcome : `${rounded(candidate.time)} µs`;

/** A case's trials, in the order in which they were tried. */
function candidatesOf(item, reasons) {
  const [winner, untuned] = [item.winner, item.untuned].map(values => JSON.stringify(values));
  return item.trials.map(([at, time, reason, local, values], i) => ({
    number: i + 1, at, time, local, values, failure: reasons[reason], settings: settingsOf(item, values),
    isWinner: JSON.stringify(values) === winner, isDefault: JSON.stringify(values) === untuned,
  }));
}

function verdict(item) {
  const gain = item.kept ? "Nothing clearly beat the default"
      : item.speedUp ? `${factor(item.speedUp)} as fast as the default` : "The default has no time to compare with";
  const rate = item.bytes && item.tuned ? `${rounded(item.bytes / item.tuned.median / 1e3)} GB/s` : "";
  const limit = [rate, item.share && `${percent(item.share)} of copy`].filter(Boolean).join(", ");
  return box("toolbar", element("h3", {}, gain), limit);
}

function winnerBox(item) {
  if (!item.winner) return box("winner", "No winner: every candidate failed, or the search was stopped.");
  const chips = item.axes.map((name, i) => {
    const [value, before] = [item.winner[i], item.untuned?.[i] ?? item.winner[i]];
    return value !== null && element("code", {className: before === value ? "" : "changed"},
                                     before === value ? `${name}=${value}` : `${name}=${before}→${value}`);
  });
  return box("winner stack", verdict(item), element("p", {}, item.words), box("chips", chips),
      item.stale && element("p", {className: "bad"}, "It was tuned for another version of the kernel: tune again."));
}

/** The line of a message or build log that says most. */
const gistOf = ({detail}) => detail.match(/^.*error.*$/im)?.[0] ?? detail.split("\n")[0];

function failuresSection(candidates) {
  const groups = [...groupBy(candidates.filter(it => it.failure), it => it.failure.outcome + gistOf(it.failure)).values()];
  if (!groups.length) return null;
  const andMore = (items, most, noun) => items.length > most && note(`And ${counted(items.length - most, noun)}.`);
  const entry = members => {
    const {outcome, detail} = members[0].failure;
    const gist = gistOf({detail});
    return element("details", {className: "failure"},
        element("summary", {className: "clipped"},
                element("b", {className: "bad"}, `${counted(members.length, "candidate")} ${outcome}`), gist && `: ${gist}`),
        detail && element("pre", {}, detail),
        members.slice(0, MOST_CHOICES_FOR_A_REASON).map(it => box("", element("code", {}, it.settings.join(" ")))),
        andMore(members, MOST_CHOICES_FOR_A_REASON, "other candidate"));
  };
  groups.sort((a, b) => b.length - a.length);
  return element("section", {}, element("h3", {}, "Candidates that failed"), groups.slice(0, MOST_REASONS).map(entry),
                 andMore(groups, MOST_REASONS, "other reason"));
}

function searchSections(item, candidates) {
  if (!candidates.length) {
    return [note("This cache holds no record of the search. 'acl-tune cache prune' drops it, unless given --keep-trials.")];
  }
  const anyMeasured = candidates.some(it => it.time);
  const mode = item.mode === "partial" ? "cut short by the budget" : item.mode && `${item.mode} mode`;
  const facts = [`${counted(candidates.length, "candidate")} in ${rounded(candidates.at(-1).at)} s`, mode,
                 item.failed ? `${WHOLE.format(item.failed)} failed` : "none failed"];
  return [
    anyMeasured && heatMap(item, candidates),
    element("section", {}, box("toolbar", element("h3", {}, "Search"), note(facts.filter(Boolean).join(" · "))),
            anyMeasured && progressChart(candidates)),
    failuresSection(candidates),
  ];
}

function caseView(item, reasons) {
  return [
    box("", element("h2", {}, item.name), note(item.call)),
    winnerBox(item),
    item.tuned && timesChart(item),
    ...searchSections(item, candidatesOf(item, reasons)),
    item.checked && note(`The winner's output was checked against: ${item.checked}.`),
  ];
}
