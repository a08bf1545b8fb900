// The charts, drawn by Chart.js.

const DEVICE_COLOURS = ["#2a7de1", "#e08600", "#17a07c", "#c257a8", "#7d67d9", "#d1493b", "#7b8794"];

const colour = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** A box for a chart. show() fills it, once it is on the page and has a size. */
function chartBox(height, description, configuration) {
  if (!window.Chart) return note("No chart: acl-tune was built without Chart.js (the package libjs-chart.js).");
  const canvas = element("canvas", {role: "img", "aria-label": description, configuration});
  return element("div", {className: "chart", style: `height: ${height}px`}, canvas);
}

/** Replaces an element's content, freeing the charts in the old and drawing those in the new. */
function show(parent, ...children) {
  for (const canvas of parent.querySelectorAll("canvas")) Chart.getChart(canvas)?.destroy();
  parent.replaceChildren(...children.filter(Boolean));
  for (const canvas of parent.querySelectorAll("canvas")) {
    Object.assign(Chart.defaults, {animation: false, maintainAspectRatio: false, locale: "en",
                                   color: colour("muted"), borderColor: colour("line")});
    Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
    new Chart(canvas, canvas.configuration);
  }
}

const LEGEND = {position: "bottom", labels: {usePointStyle: true, boxWidth: 7, boxHeight: 7, padding: 12}};

function axis(text, options) {
  return {title: {display: true, text, padding: 0}, ...options};
}

/** From 0 for a narrow range of times. A wide one is logarithmic, with ticks at 1, 2 and 5. */
function timeAxis(text, times) {
  const [low, high] = [least(times, time => time), least(times, time => -time)];
  if (high < 8 * low) return axis(text, {type: "linear", beginAtZero: true, grace: "5%", ticks: {maxTicksLimit: 7}});
  const [min, max] = [low / 1.3, high * 1.3];
  const ticks = [];
  for (let power = Math.floor(Math.log10(min)); 10 ** power <= max; ++power) {
    for (const digit of high > 300 * low ? [1] : [1, 2, 5]) ticks.push({value: Number(`${digit}e${power}`)});
  }
  return axis(text, {
    type: "logarithmic", min, max, ticks: {callback: value => value.toLocaleString("en")},
    afterBuildTicks(scale) { scale.ticks = ticks.filter(({value}) => value >= min && value <= max); },
  });
}

/** Bars for the default, the winner and the copy, each with its interval. */
function timesChart(item) {
  const bars = [["Default", item.default, "neutral"], ["Tuned", item.tuned, "accent"], ["Copy", item.copy, "good"]]
      .filter(([, timing]) => timing);
  const label = timing => `${rounded(timing.median)} µs  (${interval(timing)})`;
  const whiskers = {
    id: "whiskers",
    afterDatasetsDraw({ctx, scales: {x, y}}) {
      ctx.save();
      ctx.strokeStyle = ctx.fillStyle = colour("text");
      ctx.font = `12px ${Chart.defaults.font.family}`;
      ctx.textBaseline = "middle";
      bars.forEach(([, timing], i) => {
        const [low, high, middle] = [x.getPixelForValue(timing.low), x.getPixelForValue(timing.high), y.getPixelForValue(i)];
        ctx.stroke(new Path2D(`M${low} ${middle - 4}v8m0 -4H${high}m0 -4v8`));
        ctx.fillText(label(timing), high + 8, middle);
      });
      ctx.restore();
    },
  };
  return chartBox(26 * bars.length, bars.map(([name, timing]) => `${name} ${label(timing)}`).join("; "), {
    type: "bar",
    data: {
      labels: bars.map(([name]) => name),
      datasets: [{data: bars.map(([, timing]) => timing.median), barThickness: 16, borderRadius: 2,
                  backgroundColor: bars.map(([, , name]) => colour(name))}],
    },
    options: {
      indexAxis: "y", events: [], layout: {padding: {right: 190}}, plugins: {legend: {display: false}},
      scales: {x: {display: false, min: 0, max: Math.max(...bars.map(([, timing]) => timing.high))},
               y: {grid: {display: false}}},
    },
    plugins: [whiskers],
  });
}

/** Each candidate's time in the order in which they were tried, and the best so far. */
function progressChart(candidates) {
  const measured = candidates.filter(candidate => candidate.time);
  const times = measured.map(candidate => candidate.time);
  const slowest = least(times, time => -time);
  const point = candidate => ({x: candidate.number, y: candidate.time || slowest, candidate});
  const leaders = [];
  for (const candidate of measured) if (!(candidate.time >= leaders.at(-1)?.y)) leaders.push(point(candidate));
  leaders.push({...leaders.at(-1), x: candidates.length});
  const dots = (label, members, name, pointRadius, pointStyle = "circle") =>
      ({label, data: members.map(point), backgroundColor: colour(name), borderColor: colour(name), pointRadius, pointStyle});
  const datasets = [
    dots("Default", measured.filter(candidate => candidate.isDefault), "text", 4, "rectRot"),
    dots("Winner", measured.filter(candidate => candidate.isWinner), "mark", 7),
    {...dots("Best so far", [], "accent", 0, "line"), data: leaders, showLine: true, stepped: true, borderWidth: 2, pointHitRadius: 0},
    dots("Candidate", measured, "neutral", measured.length > 500 ? 1 : 2.5),
    dots("Failed", candidates.filter(candidate => candidate.failure), "bad", 5, "crossRot"),
  ].filter(dataset => dataset.data.length);
  return chartBox(200, "The time of each candidate during the search", {
    type: "scatter",
    data: {datasets},
    options: {
      parsing: false,
      scales: {x: axis("candidates tried", {min: 0, grace: "1%", ticks: {precision: 0}}), y: timeAxis("µs", times)},
      plugins: {
        legend: {...LEGEND, position: "right"},
        tooltip: {displayColors: false, filter: (_, i) => i === 0, callbacks: {
          label: ({raw: {candidate}}) => 
              [`${resultText(candidate)}, after ${rounded(candidate.at)} s`, candidate.settings.join(" ").match(/.{1,50}( |$)|.{50}/g) ?? []].flat(),
        }},
      },
    },
  });
}

/** Each case's time on every other device against its time on the baseline. */
function comparisonChart(rows, devices, baseline, onSelect) {
  const datasets = devices.map((device, i) => ({
    label: device.title,
    backgroundColor: DEVICE_COLOURS[i % DEVICE_COLOURS.length],
    pointRadius: rows.length > 200 ? 2 : 4.5,
    data: rows.filter(row => i !== baseline && row.cases[i]?.tuned && row.cases[baseline]?.tuned)
        .map(row => ({x: row.cases[baseline].tuned.median, y: row.cases[i].tuned.median, row, device: i})),
  })).filter(dataset => dataset.data.length);
  if (!datasets.length) return note("No other device has a time for any of the baseline's cases.");
  const times = datasets.flatMap(dataset => dataset.data.flatMap(({x, y}) => [x, y]));
  const diagonal = [least(times, time => time), least(times, time => -time)].map(time => ({x: time, y: time}));
  datasets.push({label: "Equal time", data: diagonal, showLine: true, borderColor: colour("neutral"), borderWidth: 1,
                 borderDash: [5, 4], pointRadius: 0, pointHitRadius: 0, pointStyle: "line"});
  return chartBox(300, "Times on each device against those on the baseline", {
    type: "scatter",
    data: {datasets},
    options: {
      scales: {x: timeAxis(`µs on ${devices[baseline].title}`, times), y: timeAxis("µs on the other device", times)},
      onClick(_, [hit]) {
        const point = hit && datasets[hit.datasetIndex].data[hit.index];
        // Chart.js goes on using the chart after this returns, so it must not be freed yet.
        if (point?.row) setTimeout(onSelect, 0, point.device, point.row.cases[point.device]);
      },
      plugins: {legend: LEGEND, tooltip: {filter: ({raw}) => raw.row, callbacks: {
        label: ({raw}) => `${raw.row.name}: ${rounded(raw.y)} µs against ${rounded(raw.x)} µs`,
      }}},
    },
  });
}
