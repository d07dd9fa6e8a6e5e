// The control-flow graph, drawn where Graphviz put it. Its plain format is in inches, from the bottom.

const layouts = report.layout.replaceAll("\\\n", "").split("stop\n");

class Graph {
  static POINTS = 72;
  static PADDING = 10;

  constructor(section, select) {
    this.view = section.querySelector(".scroll");
    this.status = section.querySelector("header .dim");
    this.choose = index => select(this.model.selectBlock(index), this);
    for (const button of section.querySelectorAll("button"))
      button.addEventListener("click", () => this.zoom(this.scale * (button.value === "in" ? 1.4 : 1 / 1.4)));
    onListKeys(this.view, () => [this.current ?? -1, this.nodes.length, 10], this.choose);
    new ResizeObserver(() => this.fit()).observe(section);
  }

  /** As wide as the view, unless the labels could then not be read. */
  fit() {
    this.zoom(clamp((this.view.clientWidth - 12) / this.width, 0.8, 1.1));
  }

  drawBlock(index, x, y, width, height) {
    const block = this.model.blocks[index];
    const name = this.model.data.label + index;
    const size = counted(block.end - block.first, "instruction");
    return this.nodes[index] = svg("g", {
      id: `block-${index}`, role: "option", "aria-selected": false, click: () => this.choose(index),
      class: classes({ block: true, forks: block.forks, looped: block.depth, parting: block.in_divergent_loop }),
    }, svg("title", {}, [name, size, describeBlock(block)].filter(Boolean).join("; ")),
       svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: block.forks ? height / 2 : 4 }),
       svg("text", { class: "label", x, y: y - 2 }, (block.is_header ? "↻ " : "") + name.slice(2)),
       svg("text", { x, y: y + 10 }, `${grouped(block.end - block.first)} instr.`));
  }

  show(model) {
    const { POINTS, PADDING } = Graph;
    this.model = model;
    this.nodes = [];
    this.current = this.picture = undefined;
    this.status.textContent = counted(model.blocks.length, "block");
    const edges = [];
    const point = (x, y) => [x * POINTS + PADDING, this.height - y * POINTS - PADDING];
    for (const line of (layouts[model.data.index] ?? "").split("\n")) {
      const [kind, ...words] = line.split(" ");
      if (kind === "graph") {
        [this.width, this.height] = [words[1], words[2]].map(inches => inches * POINTS + 2 * PADDING);
      } else if (kind === "node") {
        this.drawBlock(+words[0], ...point(words[1], words[2]), words[3] * POINTS, words[4] * POINTS);
      } else if (kind === "edge") {
        const [start, ...rest] = Array.from({ length: words[2] }, (_, i) => point(words[3 + 2 * i], words[4 + 2 * i]));
        const back = words.includes("dashed");
        const parts = model.blocks[words[back ? 1 : 0]].forks;
        edges.push(svg("path", { class: classes({ flow: true, back, parts }), d: `M${start}C${rest.join(" ")}` }));
      }
    }
    if (this.nodes.length === 0) {
      const reason = report.layout ? "This function has too many blocks to draw."
                                   : "To see the graph, install Graphviz and make the report again.";
      return setChildren(this.view, html("p", { class: "empty" }, reason));
    }
    const arrow = svg("marker", {
      id: "arrow", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 7, markerHeight: 7,
      markerUnits: "userSpaceOnUse", orient: "auto-start-reverse",
    }, svg("path", { d: "M0 0L8 4L0 8z" }));
    this.picture = svg("svg", { viewBox: `0 0 ${this.width} ${this.height}`, role: "presentation" }, arrow, edges, this.nodes);
    setChildren(this.view, this.picture);
    this.fit();
  }

  zoom(scale) {
    if (!this.picture)
      return;
    this.scale = clamp(scale, 0.05, 2.5);
    fill(this.picture, { width: this.width * this.scale, height: this.height * this.scale }, []);
    this.reveal(this.nodes[this.current ?? 0]);
  }

  reveal(node) {
    const box = node.getBoundingClientRect();
    const view = this.view.getBoundingClientRect();
    if (box.top < view.top || box.bottom > view.bottom || box.left < view.left || box.right > view.right)
      this.view.scrollBy(box.left - view.left - (view.width - box.width) / 2, box.top - view.top - view.height / 3);
  }

  mark(selection) {
    const marked = new Set([...selection.rows].map(row => this.model.blockOfRow[row]));
    this.current = selection.block ?? this.model.blockOfRow[selection.row];
    this.nodes.forEach((node, index) => {
      node.classList.toggle("marked", marked.has(index));
      node.setAttribute("aria-selected", index === this.current);
    });
    this.view.setAttribute("aria-activedescendant", `block-${this.current}`);
    if (this.nodes[this.current])
      this.reveal(this.nodes[this.current]);
  }
}

