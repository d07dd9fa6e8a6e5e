// The registers that are live along the code, with the occupancy's steps and the limit drawn in.

class Chart {
  static MARGIN = { left: 36, right: 76, top: 18, bottom: 24 };

  constructor(section, select) {
    this.plot = section.querySelector(".plot");
    this.readout = section.querySelector("header .dim");
    this.buttons = [...section.querySelectorAll("button")];
    for (const button of this.buttons)
      button.addEventListener("click", () => this.showFile(button.value));
    const choose = row => select(this.model.selectRow(row), this);
    const onPointer = event => {
      const fraction = (event.clientX - this.plot.getBoundingClientRect().left - this.x(0)) / this.width;
      const row = clamp(Math.floor(fraction * this.model.count), 0, this.model.count - 1);
      if (event.buttons === 1)
        choose(row);
      this.describe(row);
    };
    fill(this.plot, { pointerdown: onPointer, pointermove: onPointer, pointerleave: () => this.describe(this.row) }, []);
    onListKeys(this.plot, () => [this.row ?? -1, this.model.count, Math.ceil(this.model.count / 20)], choose,
               ["ArrowLeft", "ArrowRight"]);
    new ResizeObserver(() => this.model && this.draw()).observe(this.plot);
  }

  show(model) {
    this.model = model;
    this.row = undefined;
    this.rows = new Set();
    this.plot.setAttribute("aria-valuemax", model.count);
    this.showFile("vgpr");
  }

  showFile(file) {
    this.file = file;
    for (const button of this.buttons)
      button.setAttribute("aria-pressed", button.value === file);
    this.draw();
  }

  mark(selection) {
    this.row = selection.row;
    this.rows = selection.rows;
    this.drawMarks();
  }

  describe(row) {
    const live = this.model.rows[`${this.file}s`][row];
    this.readout.textContent = row === undefined ? "" : `${counted(live, this.file.toUpperCase())} here`;
  }

  x(row) { return Chart.MARGIN.left + this.width * row / this.model.count; }
  y(count) { return Chart.MARGIN.top + this.height * (1 - count / this.top); }

  /** Each pixel shows the highest of its rows, so no peak is lost. */
  outline(live) {
    const stride = Math.max(1, live.length / this.width);
    let path = "";
    for (let at = 0; at < live.length; at += stride) {
      const end = Math.min(at + stride, live.length);
      const y = this.y(highest(live.slice(Math.floor(at), Math.ceil(end)))).toFixed(1);
      path += `${path ? "V" : `M${this.x(0)} `}${y}H${this.x(end).toFixed(1)}`;
    }
    return path;
  }

  /** A shade for each level of loop. */
  bands() {
    const bands = [];
    const opened = [];
    for (const { depth, first } of [...this.model.blocks, { depth: 0, first: this.model.count }]) {
      while (opened.length < depth)
        opened.push(first);
      while (opened.length > depth) {
        const x = this.x(opened.pop());
        bands.push(svg("rect", { class: "band", x, y: this.y(this.top), width: this.x(first) - x, height: this.height }));
      }
    }
    return bands;
  }

  /** The lines that matter most come first, and keep their labels where there is no room for all. */
  levels({ steps, limit }, own, spills) {
    const LABEL_HEIGHT = 12;
    const levels = steps.map(([count, waves]) =>
      ({ count, label: counted(waves, "wave"), style: count === own?.[0] ? "step now" : "step" }));
    levels.sort((a, b) => Math.abs(a.count - (own?.[0] ?? 0)) - Math.abs(b.count - (own?.[0] ?? 0)));
    if (spills || !own || limit > own[0])
      levels.splice(spills ? 0 : 1, 0, { count: limit, label: "spill limit", style: "step limit" });
    const taken = [];
    return levels.filter(({ count }) => count > 0 && count <= this.top).map(({ count, label, style }) => {
      const y = this.y(count);
      const fits = taken.every(other => Math.abs(other - y) >= LABEL_HEIGHT);
      if (fits)
        taken.push(y);
      return svg("g", { class: style },
        svg("line", { x1: this.x(0), x2: this.x(this.model.count), y1: y, y2: y }),
        fits && svg("text", { x: this.x(0) - 5, y: y + 4, "text-anchor": "end" }, count),
        fits && svg("text", { x: this.x(this.model.count) + 5, y: y + 4 }, label));
    }).reverse();
  }

  draw() {
    const { left, right, top, bottom } = Chart.MARGIN;
    const { data, rows, count } = this.model;
    const live = rows[`${this.file}s`];
    const scale = data[`${this.file}_scale`];
    const peak = highest(live);
    const own = scale.steps.find(([most]) => most >= data[`${this.file}s`]);
    this.width = Math.max(1, this.plot.clientWidth - left - right);
    this.height = Math.max(1, this.plot.clientHeight - top - bottom);
    this.top = Math.max(peak, own?.[0] ?? scale.limit, 1) * 1.04;

    const outline = this.outline(live);
    const peakX = this.x(live.indexOf(peak) + 0.5);
    const base = this.y(0);
    const below = (x, anchor, text) => svg("text", { x, y: base + 18, "text-anchor": anchor }, text);
    this.overlay = svg("g");
    setChildren(this.plot, svg("svg", { "aria-hidden": true },
      this.bands(),
      svg("path", { class: "area", d: `${outline}V${base}H${left}Z` }),
      this.levels(scale, own, data[`spilled_${this.file}s`] > 0),
      svg("path", { class: "edge", d: outline }),
      svg("line", { x1: left, x2: this.x(count), y1: base, y2: base }),
      svg("text", { x: left - 5, y: base + 4, "text-anchor": "end" }, 0),
      below(left, "start", "start"), below(this.x(count), "end", "end"),
      below(this.x(count / 2), "middle", this.model.blocks.some(block => block.depth) ? "loops are shaded" : ""),
      this.overlay,
      svg("g", { class: "peak" }, svg("circle", { cx: peakX, cy: this.y(peak), r: 3 }),
        svg("text", { x: clamp(peakX, left + 28, left + this.width - 28), y: this.y(peak) - 7, "text-anchor": "middle" },
            `peak ${peak}`))));
    this.drawMarks();
  }

  drawMarks() {
    const columns = new Set([...this.rows].map(row => Math.round(this.x(row + 0.5))));
    const x = this.x(this.row + 0.5);
    setChildren(this.overlay,
      svg("path", { class: "ticks", d: [...columns].map(column => `M${column} ${this.y(0) + 1}v5`).join("") }),
      this.row !== undefined && svg("line", { class: "cursor", x1: x, x2: x, y1: this.y(this.top), y2: this.y(0) }));
    this.describe(this.row);
    this.plot.setAttribute("aria-valuenow", (this.row ?? 0) + 1);
    this.plot.setAttribute("aria-valuetext", this.readout.textContent);
  }
}

