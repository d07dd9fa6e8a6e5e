// The profile: a table of what each line cost. The chosen column is also shown beside the code.

const METRICS = [
  { key: "cycles", name: "Cycles", noun: "cycle" },
  { key: "instructions", name: "Instructions", noun: "executed instruction" },
  { key: "bank_conflicts", name: "Bank conflicts", noun: "conflict cycle", style: "bad",
    detail: cost => `${counted(cost.lds_accesses, "LDS instruction")} took ${counted(cost.lds_cycles, "cycle")}` },
  { key: "uncoalesced_accesses", name: "Uncoalesced", noun: "uncoalesced instruction", style: "bad",
    detail: cost => `${counted(cost.global_accesses, "global memory instruction")} touched ${counted(cost.segments, "segment")}` },
];

const hotKey = line => line.source && line.source[0] * LINES_PER_FILE + line.source[1];

function percent(part, whole) {
  const value = 100 * part / whole;
  return value >= 9.95 ? `${value.toFixed(0)}%` : value >= 0.05 ? `${value.toFixed(1)}%` : "<.1%";
}

/** What one metric puts in the panes' gutters. A pane that the profile cannot reach has null. */
class Heat {
  constructor(model, metric) {
    const { lines, rows, total } = model.data.profile;
    const { key } = this.metric = metric;
    this.total = total[key];
    const add = (map, id, count) => id && map.set(id, (map.get(id) ?? 0) + count);
    const source = new Map();
    for (const line of lines)
      add(source, hotKey(line), line[key]);
    this.source = source.size ? source : null;
    this.rows = rows && new Map(rows[key].entries());
    this.ir = rows && new Map();
    rows?.[key].forEach((count, row) => add(this.ir, model.irLinesOfRow(row)[0], count));
  }

  /** Gives the lines their shares, in place of the figures that they have. */
  paint(lines, counts) {
    const most = counts && highest([...counts.values()]);
    return !counts ? lines : lines.map(line => {
      const count = counts.get(line.id);
      return {
        ...line, figure: count ? percent(count, this.total) : undefined, share: count ? count / most : 0,
        figureTitle: count ? counted(count, this.metric.noun) : undefined,
      };
    });
  }
}

class ProfileTable {
  /** `select` gets a selection, and `repaint` is called when the metric changes. */
  constructor(section, select, repaint) {
    this.section = section;
    this.select = select;
    this.metric = METRICS[0];
    this.body = section.querySelector("tbody");
    this.status = section.querySelector("header .dim");
    this.headers = METRICS.map(metric => html("th", { scope: "col" }, html("button", {
      type: "button",
      click: () => {
        this.metric = metric;
        this.draw();
        repaint();
      },
    }, metric.name)));
    section.querySelector("thead").append(html("tr", {},
      ["Line", "Code"].map(name => html("th", { scope: "col", class: "left" }, name)), this.headers));
    const buttons = () => [...this.body.querySelectorAll("button")];
    onListKeys(this.body, () => [buttons().indexOf(document.activeElement), buttons().length, 5], index => {
      buttons()[index].focus();
      buttons()[index].click();
    });
  }

  heat() {
    return this.model.data.profile && new Heat(this.model, this.metric);
  }

  show(model) {
    this.model = model;
    const { profile } = model.data;
    this.section.hidden = !profile;
    find("#kernel").classList.toggle("profiled", !!profile);
    if (!profile)
      return;
    this.status.textContent = `${grouped(profile.launches)} launch${profile.launches === 1 ? "" : "es"}, ` +
      `modelled at ${grouped(+(profile.nanoseconds / 1000).toFixed(1))} µs. ` +
      (profile.rows ? "The panes show each line's share of the sorted column."
                    : "It is of another build, so only source lines are matched.");
    this.draw();
  }

  cells(cost) {
    const { total } = this.model.data.profile;
    return METRICS.map(({ key, style, detail }) => html("td", {
      class: "heat", title: detail?.(cost), style: cost === total ? undefined : `--share: ${100 * cost[key] / (total[key] || 1)}%`,
    }, orDash(cost[key], style)));
  }

  drawLine(line) {
    const key = hotKey(line);
    const text = key ? fileOfKey(key).lines[lineOfKey(key) - 1] : report.ir[line.ir - 1];
    const choose = () => this.select(key ? this.model.selectSource(key) : this.model.selectIr(line.ir));
    const name = key || line.ir
      ? html("button", { type: "button", class: "where", tabindex: -1 }, line.name)
      : html("span", { class: "dim" }, line.name || "no line");
    return html("tr", key || line.ir ? { click: choose } : {},
      html("td", { class: "left" }, name), html("td", { class: "left code" }, text?.trim()), this.cells(line));
  }

  draw() {
    const { lines, total } = this.model.data.profile;
    const { key } = this.metric;
    this.headers.forEach((header, i) => header.setAttribute("aria-sort", METRICS[i] === this.metric ? "descending" : "none"));
    this.shown = lines.toSorted((a, b) => b[key] - a[key]);
    this.rows = this.shown.map(line => this.drawLine(line));
    const first = this.rows.map(row => row.querySelector("button")).find(Boolean);
    first?.setAttribute("tabindex", 0);
    setChildren(this.body,
      html("tr", { class: "total" }, html("td", { class: "left", colspan: 2 }, "The kernel"), this.cells(total)), this.rows);
  }

  mark(selection) {
    if (this.model.data.profile)
      this.shown.forEach((line, index) =>
        this.rows[index].classList.toggle("marked", selection.source.has(hotKey(line)) || selection.ir.has(line.ir)));
  }
}

