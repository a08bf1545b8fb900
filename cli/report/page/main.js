// Chooses the view from the address, as in #device=0&case=3 or #compare=0, so that a link can name one.

function prepare({devices}) {
  const namesakes = groupBy(devices, device => device.name);
  for (const device of devices) {
    device.title = namesakes.get(device.name).length > 1 ? device.label : device.name;
    device.cases.sort((a, b) => naturalOrder(a.name, b.name));
    for (const item of device.cases) {
      item.speedUp = ratioOf(item.default, item.tuned);
      item.share = ratioOf(item.copy, item.tuned);
      item.failed = item.trials.filter(([, , reason]) => reason !== null).length;
    }
  }
}

function render({devices, reasons}) {
  const view = document.getElementById("view");
  if (!devices.length) return show(view, box("panel padded", "This cache is empty: run 'acl-tune tune'."));
  const address = new URLSearchParams(location.hash.slice(1));
  const comparing = address.has("compare");
  const wanted = parseInt(address.get(comparing ? "compare" : "device"));
  const index = devices[wanted] ? wanted : Math.max(devices.findIndex(device => device.cases.length), 0);
  const addressOf = (i, item) => `#device=${i}` + (item ? `&case=${devices[i].cases.indexOf(item)}` : "");
  const go = hash => {
    history.pushState(null, "", hash);
    render({devices, reasons});
  };

  const tab = (title, hash, current) =>
      element("button", {className: "clipped", title, "aria-current": current, onclick: () => go(hash)}, title);
  show(document.getElementById("tabs"),
       ...devices.map((device, i) => tab(device.title, addressOf(i), !comparing && i === index)),
       devices.length > 1 && tab("Compare devices", `#compare=${index}`, comparing));
  if (comparing) {
    return show(view, ...comparisonView(devices, index, i => go(`#compare=${i}`), (i, item) => go(addressOf(i, item))));
  }
  const {cases} = devices[index];
  const [nodes, finish] = deviceView(devices[index], reasons, cases[parseInt(address.get("case"))] ?? cases[0],
                                     item => history.replaceState(null, "", addressOf(index, item)));
  show(view, ...nodes);
  finish();
}

function start() {
  const report = JSON.parse(document.getElementById("data").textContent);
  document.title = `acl-tune report: ${report.source}`;
  document.getElementById("source").textContent = report.source;
  prepare(report);
  render(report);
  addEventListener("popstate", () => render(report));
  matchMedia("(prefers-color-scheme: dark)").onchange = () => render(report);
}

start();
