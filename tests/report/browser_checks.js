// Uses the report that report_test.cpp makes as a reader would, then replaces the page with the verdict.
(() => {
  const all = selector => [...document.querySelectorAll(selector)];
  const one = (selector, text = "") => all(selector).find(node => node.textContent.includes(text));
  const texts = selector => all(selector).map(node => node.textContent);
  const names = () => texts("tbody .name");
  const plotted = index => Chart.getChart(all("canvas")[index]).data.datasets;
  const faults = [];
  const expect = (what, actual, expected) => {
    if (JSON.stringify(actual) !== JSON.stringify(expected)) faults.push(`${what}: ${JSON.stringify(actual)}`);
  };
  addEventListener("error", event => faults.push(event.message));

  function checkTable() {
    expect("summary", texts(".cards strong"), ["1,000", "2.00×", "25%", "3,000"]);
    expect("first rows", names().slice(0, 3), ["n1", "n2", "n3"]);
    one(".more").click();
    expect("all rows", [names().length, one(".more").hidden], [1000, true]);
    one("th button", "Tuned").click();
    expect("fastest first", names().slice(0, 2), ["n1000", "n999"]);
    one("th button", "Tuned").click();
    expect("slowest first", names()[0], "n1");
    one("input").value = "EXP n991";
    one("input").dispatchEvent(new Event("input"));
    expect("filtered", names(), ["n991"]);
    expect("row", texts("tbody td").slice(1), ["20.018.0–22.0", "10.09.00–11.0", "2.00×", "25%", "1"]);
  }

  function checkCase() {
    one("tbody tr").click();
    expect("address", [one("h2").textContent, location.hash], ["n991", "#device=0&case=990"]);
    expect("words", Boolean(one(".winner", "groups of 32 work-items")), true);
    expect("bars", plotted(0)[0].data, [20, 10, 2.5]);
    expect("local sizes", texts(".heat th[scope=col]"), ["local size", "32", "64", "256"]);
    expect("heat map", [texts(".heat td"), texts(".heat .won")], [["10.0", "30.0", "✕"], ["10.0"]]);
    expect("progress", plotted(1).find(it => it.label === "Best so far").data.map(it => it.y), [30, 10, 10]);
    expect("failure", [texts(".failure b"), one(".failure pre").textContent.endsWith("line 2")],
           [["1 candidate did not build"], true]);
    const canvas = all("canvas")[1];
    expect("ink", canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean), true);
  }

  function checkOtherDevices() {
    all("nav button")[1].click();
    expect("a name is text", one("h2").textContent.includes("<img src=x"), true);
    expect("no markup", [all("img").length, "hacked" in window], [0, false]);
    all("nav button")[2].click();
    expect("pruned", Boolean(one(".detail", "no record of the search")), true);
    one("tbody tr", "unfinished").click();
    expect("no winner", Boolean(one(".winner", "No winner") && one(".failure", "timed out")), true);
    expect("old charts are freed", Object.keys(Chart.instances).length, 0);
  }

  function checkComparison() {
    one("nav button", "Compare").click();
    one("select").selectedIndex = 0;
    one("select").dispatchEvent(new Event("change"));
    expect("speeds", texts(".split tbody td:nth-child(4)"), ["1.00×", "4.00×", "0.50×"]);
    expect("points", plotted(0).slice(0, 2).map(({data}) => data.map(it => [it.x, it.y])), [[[1000, 250]], [[1000, 2000]]]);
    expect("no markup", all("img").length, 0);
    one("main > .list tbody tr", "n7").click();
    expect("leads to the case", one("h2").textContent, "n7");
  }

  try {
    for (const check of [checkTable, checkCase, checkOtherDevices, checkComparison]) check();
    expect("files that it refers to", all("[src], [href]").length, 0);
  } catch (error) {
    faults.push(error.stack);
  }
  document.head.replaceChildren();
  document.body.textContent = faults.join("\n") || "All checks passed.";
})();
