// Joins the views: a choice in one is marked in all. The address's fragment names the function.

let model;
let selected;

function select(selection, origin) {
  selected = selection;
  for (const view of [panes, chart, graph, profile])
    view.mark(selection, origin);
}

const panes = new CodePanes(select);
const chart = new Chart(find("#chart"), select);
const graph = new Graph(find("#graph"), select);
const overview = new Overview(find("#overview"));
const profile = new ProfileTable(find("#profile"), select, () => {
  panes.show(model, profile.heat());
  if (selected)
    select(selected);
});
const remarks = new Remarks(find("#remarks"), (place, remark) => {
  if (remark?.figures.live)
    chart.showFile(remark.kind.includes("sgpr") ? "sgpr" : "vgpr");
  select(model.selectPlace(place, remark?.row));
});

function route() {
  const name = location.hash.slice(1) || ((report.kernels.length || functions.length) === 1 ? "0" : "all");
  const data = /^\d+$/.test(name) ? functions[name] : undefined;
  const hadFocus = find("main:focus-within");
  find("#overview").hidden = !!data;
  find("#kernel").hidden = !data;
  find("#chooser").value = data ? name : "all";
  document.title = `${data?.name ?? report.inputs[0]} – swell report`;
  model = data && new FunctionModel(data);
  if (data) {
    drawFigures(find("#figures"), data);
    selected = undefined;
    for (const view of [profile, chart, graph, remarks])
      view.show(model);
    panes.show(model, profile.heat());
    if (data.remarks.length)
      remarks.open(0);
    if (data.profile)
      profile.body.querySelector("button")?.click();
  }
  if (hadFocus && !find("main:not([hidden]):focus-within"))
    (data ? remarks.buttons[0] ?? panes.assembly.view : overview.body.querySelector("a"))?.focus();
}

function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  find("#theme").textContent = isDark ? "Light" : "Dark";
}
const toggleTheme = () => setTheme(document.documentElement.dataset.theme !== "dark");

/** Gives one part the whole window, or with none puts all back. */
function enlarge(section) {
  for (const each of document.querySelectorAll("#kernel section")) {
    const isWhole = each.classList.toggle("whole", each === section && !each.classList.contains("whole"));
    each.querySelector(".enlarge").setAttribute("aria-pressed", isWhole);
  }
}

function stepFunction(step) {
  location.hash = clamp(functions.indexOf(model?.data) + step, 0, functions.length - 1);
}

const SHORTCUTS = {
  "o": () => find('#profile:not([hidden]) tbody [tabindex="0"]')?.focus(),
  "r": () => find('#remarks li > [tabindex="0"]')?.focus(),
  "c": () => chart.plot.focus(),
  "g": () => graph.view.focus(),
  "s": () => panes.source.view.focus(),
  "i": () => panes.ir.view.focus(),
  "a": () => panes.assembly.view.focus(),
  "/": () => (model ? find("#panes :focus-within input") ?? panes.assembly.search : overview.filter).focus(),
  "[": () => stepFunction(-1),
  "]": () => stepFunction(1),
  "k": () => { location.hash = "all"; },
  "f": () => enlarge(find("#kernel section:focus-within")),
  "Escape": () => enlarge(),
  "t": toggleTheme,
  "?": () => find("#help").showModal(),
};

addEventListener("keydown", event => {
  const isTyping = event.target.matches("input, select") || find("#help").open;
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(SHORTCUTS, event.key))
    return;
  event.preventDefault();
  SHORTCUTS[event.key]();
});
addEventListener("hashchange", route);

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
setTheme(prefersDark.matches);
find("#theme").addEventListener("click", toggleTheme);
find("#help-button").addEventListener("click", SHORTCUTS["?"]);
for (const section of document.querySelectorAll("#kernel section"))
  section.querySelector("header").append(html("button", {
    type: "button", class: "enlarge", "aria-label": "Fill the window", title: "Fill the window (f)",
    "aria-pressed": false, click: () => enlarge(section),
  }, svg("svg", { viewBox: "0 0 10 10" }, svg("path", { d: "M6 1h3v3M9 1L6 4M4 9H1V6M1 9l3-3" }))));
find("#input").textContent = report.inputs[0].split("/").at(-1);
find("#processor").textContent = report.processor;
fill(find("#chooser"), { change: event => { location.hash = event.target.value; } },
  [html("option", { value: "all", hidden: "" }, "Choose a kernel"),
   functions.map((data, index) => html("option", { value: index }, data.name))]);
route();
