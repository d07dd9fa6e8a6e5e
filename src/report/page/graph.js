// The control-flow graph, drawn where Graphviz put it. Its plain format is in inches, from the bottom.
// Only the blocks near the view are in the document.

const layouts = report.layout.replaceAll("\\\n", "").split("stop\n");

class Graph {
  static POINTS = 72;
  static PADDING = 10;
  static JUMP_WIDTH = 36;

  constructor(section, select) {
    this.view = section.querySelector(".scroll");
    this.status = section.querySelector("header .dim");
    this.boxes = [];
    this.choose = index => select(this.model.selectBlock(index), this);
    for (const button of section.querySelectorAll("button"))
      button.addEventListener("click", () => this.zoom(this.scale * (button.value === "in" ? 1.4 : 1 / 1.4)));
    onListKeys(this.view, () => [this.current ?? -1, this.boxes.length, 10], this.choose);
    this.view.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.fit()).observe(section);
  }

  /** Gives each block its box, and returns the edges. A box's `jumps` are those that were not laid out. */
  readLayout(text) {
    const { POINTS, PADDING, JUMP_WIDTH } = Graph;
    const point = (x, y) => [x * POINTS + PADDING, this.height - y * POINTS - PADDING];
    const edges = [];
    this.boxes = [];
    for (const line of text.split("\n")) {
      const [kind, ...words] = line.split(" ");
      if (kind === "graph") {
        [this.width, this.height] = [words[1], words[2]].map(inches => inches * POINTS + 2 * PADDING);
      } else if (kind === "node") {
        const [x, y] = point(words[1], words[2]);
        const jumps = new Set(this.model.blocks[words[0]].successors);
        this.boxes[words[0]] = { x, y, width: words[3] * POINTS, height: words[4] * POINTS, jumps };
      } else if (kind === "edge") {
        const [start, ...rest] = Array.from({ length: words[2] }, (_, i) => point(words[3 + 2 * i], words[4 + 2 * i]));
        const back = words.includes("dashed");
        const [from, to] = back ? [words[1], words[0]] : words;
        this.boxes[from].jumps.delete(+to);
        const style = classes({ flow: true, back, parts: this.model.blocks[from].forks });
        edges.push(svg("path", { class: style, d: `M${start}C${rest.join(" ")}` }));
      }
    }
    this.width += this.boxes.some(box => box.jumps.size) ? JUMP_WIDTH : 0;
    return edges;
  }

  show(model) {
    this.model = model;
    this.marked = new Set();
    this.current = this.picture = undefined;
    this.status.textContent = counted(model.blocks.length, "block");
    const edges = this.readLayout(layouts[model.data.index] ?? "");
    if (this.boxes.length === 0) {
      const reason = report.layout ? "This function is too large to draw."
                                   : "To see the graph, install Graphviz and make the report again.";
      return setChildren(this.view, html("p", { class: "empty" }, reason));
    }
    const arrow = svg("marker", {
      id: "arrow", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 7, markerHeight: 7,
      markerUnits: "userSpaceOnUse", orient: "auto-start-reverse",
    }, svg("path", { d: "M0 0L8 4L0 8z" }));
    this.picture = svg("svg", { viewBox: `0 0 ${this.width} ${this.height}`, role: "presentation" }, arrow, edges);
    setChildren(this.view, this.picture);
    this.fit();
  }

  drawBlock({ x, y, width, height, jumps }, index) {
    const block = this.model.blocks[index];
    const name = this.model.data.label + index;
    const size = block.end - block.first;
    const jump = (to, i) => svg("text", {
      class: "jump", x: x + width / 2 + 3, y: y - 2 + 11 * i,
      click: event => { event.stopPropagation(); this.choose(to); },
    }, `${to > index ? "↓" : "↑"}${to}`);
    return svg("g", {
      id: `block-${index}`, role: "option", click: () => this.choose(index),
      class: classes({ block: true, forks: block.forks, looped: block.depth, parting: block.in_divergent_loop }),
    }, svg("title", {}, [name, counted(size, "instruction"), describeBlock(block)].filter(Boolean).join("; ")),
       svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: block.forks ? height / 2 : 4 }),
       svg("text", { class: "label", x, y: y - 2 }, (block.is_header ? "↻ " : "") + name.slice(2)),
       svg("text", { x, y: y + 10 }, `${grouped(size)} instr.`),
       [...jumps].map(jump));
  }

  draw() {
    const { scrollTop, clientHeight } = this.view;
    this.boxes.forEach((box, index) => {
      if (Math.abs(box.y * this.scale - scrollTop - clientHeight / 2) > 2 * clientHeight) {
        box.node?.remove();
        box.node = undefined;
        return;
      }
      box.node ??= this.picture.appendChild(this.drawBlock(box, index));
      box.node.classList.toggle("marked", this.marked.has(index));
      box.node.setAttribute("aria-selected", index === this.current);
    });
    this.view.setAttribute("aria-activedescendant", `block-${this.current}`);
  }

  /** As wide as the view, unless the labels could then not be read. */
  fit() {
    this.zoom(clamp((this.view.clientWidth - 12) / this.width, 0.8, 1.1));
  }

  zoom(scale) {
    if (!this.picture)
      return;
    this.scale = clamp(scale, 0.05, 2.5);
    fill(this.picture, { width: this.width * this.scale, height: this.height * this.scale }, []);
    this.reveal(this.boxes[this.current ?? 0]);
    this.draw();
  }

  reveal(box) {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.view;
    const [x, y, width, height] = [box.x, box.y, box.width, box.height].map(length => length * this.scale);
    if (Math.abs(x - scrollLeft - clientWidth / 2) > (clientWidth - width) / 2 ||
        Math.abs(y - scrollTop - clientHeight / 2) > (clientHeight - height) / 2)
      this.view.scrollTo(x - clientWidth / 2, y - clientHeight / 3);
  }

  mark(selection) {
    this.marked = new Set([...selection.rows].map(row => this.model.blockOfRow[row]));
    this.current = selection.block ?? this.model.blockOfRow[selection.row];
    if (this.boxes[this.current])
      this.reveal(this.boxes[this.current]);
    this.draw();
  }
}

