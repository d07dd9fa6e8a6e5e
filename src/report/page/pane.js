// A list of lines of code. Only those in view are in the document, so its length costs nothing.
// A line has `text`, and may have `id`, `number`, `figure`, `share`, `remark`, `gutter` and `style`.

const ROW_HEIGHT = 18;

class Pane {
  /** Each group of `tokens` is named for a colour. `choose` gets the line that the user picks. */
  constructor(section, tokens, choose) {
    const title = section.getAttribute("aria-label");
    this.section = section;
    this.tokens = tokens;
    this.choose = choose;
    this.status = html("span", { class: "dim" });
    this.search = html("input", {
      type: "search", placeholder: "Find", "aria-label": `Find in ${title}`,
      keydown: event => this.onSearchKey(event),
    });
    this.body = html("div", { role: "presentation" });
    this.view = html("div", {
      class: "lines scroll", tabindex: 0, role: "listbox", "aria-label": title,
      scroll: () => this.draw(), keydown: event => this.onKey(event),
    }, this.body);
    this.notice = html("p", { class: "empty" });
    section.append(html("header", {}, html("h2", {}, title), this.status, this.search), this.notice, this.view);
    const page = () => Math.floor(this.view.clientHeight / ROW_HEIGHT) - 1;
    onListKeys(this.view, () => [this.current, this.lines.length, page()], index => this.pick(index));
    new ResizeObserver(() => this.draw()).observe(this.view);
    this.show([], "", "");
  }

  show(lines, summary, notice) {
    this.lines = lines;
    this.summary = this.status.textContent = summary;
    this.notice.textContent = notice;
    this.notice.hidden = !notice;
    this.view.hidden = lines.length === 0;
    this.drawn = new Map();
    this.body.replaceChildren();
    this.marks = [];
    this.marked = new Set();
    this.current = -1;
    const digits = highest(lines.map(line => String(line.number ?? "").length));
    this.body.style.cssText = `height: ${lines.length * ROW_HEIGHT}px; --digits: ${digits}ch;
      width: ${highest(lines.map(line => line.text.length)) + digits + 14}ch`;
    this.view.scrollTo(0, 0);
    this.draw();
  }

  /** Marks the lines with these ids. The pane that made the choice keeps its own place. */
  mark(ids, leader, isOrigin) {
    this.marked = ids;
    this.marks = [];
    this.lines.forEach((line, index) => ids.has(line.id) && this.marks.push(index));
    if (!isOrigin) {
      this.current = leader === undefined ? -1 : this.lines.findIndex(line => line.id === leader);
      this.reveal(this.current, true);
    }
    this.status.textContent = this.marks.length > 1 ? `${grouped(this.marks.length)} marked` : this.summary;
    this.draw();
  }

  pick(index, centres = false) {
    this.current = index;
    this.reveal(index, centres);
    this.choose(this.lines[index]);
  }

  reveal(index, centres) {
    const top = index * ROW_HEIGHT;
    const room = this.view.clientHeight - ROW_HEIGHT;
    const nearest = clamp(this.view.scrollTop, top - room, top);
    if (index >= 0 && nearest !== this.view.scrollTop)
      this.view.scrollTop = centres ? top - room / 3 : nearest;
  }

  onKey(event) {
    if ((event.key !== "n" && event.key !== "p") || event.ctrlKey || event.metaKey || !this.marks.length)
      return;
    this.current = event.key === "n"
      ? this.marks.find(index => index > this.current) ?? this.marks[0]
      : this.marks.findLast(index => index < this.current) ?? this.marks.at(-1);
    this.reveal(this.current, true);
    this.draw();
  }

  onSearchKey(event) {
    if (event.key === "Escape")
      this.view.focus();
    if (event.key !== "Enter")
      return;
    const wanted = this.search.value.toLowerCase();
    const matches = this.lines.flatMap((line, index) => line.text.toLowerCase().includes(wanted) ? [index] : []);
    this.search.setAttribute("aria-invalid", matches.length === 0);
    if (matches.length)
      this.pick(event.shiftKey ? matches.findLast(index => index < this.current) ?? matches.at(-1)
                               : matches.find(index => index > this.current) ?? matches[0], true);
  }

  colour(text) {
    const parts = [];
    let end = 0;
    for (const match of text.matchAll(this.tokens)) {
      const colour = Object.keys(match.groups).find(name => match.groups[name]);
      parts.push(text.slice(end, match.index), html("span", { class: `t-${colour}` }, match[0]));
      end = match.index + match[0].length;
    }
    return [...parts, text.slice(end)];
  }

  drawLine(line, index) {
    const gutter = html("span", { class: `gutter ${line.gutter ?? ""}` },
      html("span", line.remark && { class: styleOf(line.remark), title: line.remark.message }, line.remark && "●"),
      html("span", {}, line.number),
      html("span", { style: `--share: ${100 * (line.share ?? 0)}%`, title: line.figureTitle }, line.figure));
    return html("div", {
      id: `${this.section.id}-${index}`, class: `line ${line.style ?? ""}`, role: "option",
      "aria-posinset": index + 1, "aria-setsize": this.lines.length, style: `top: ${index * ROW_HEIGHT}px`,
      click: () => this.pick(index),
    }, gutter, html("code", {}, line.style === "heading" ? line.text : this.colour(line.text)));
  }

  /** A line that stays in view keeps its element, so text that the user has selected stays so. */
  draw() {
    const SPARE = 8;
    const first = Math.max(0, Math.floor(this.view.scrollTop / ROW_HEIGHT) - SPARE);
    const end = Math.min(this.lines.length, first + Math.ceil(this.view.clientHeight / ROW_HEIGHT) + 2 * SPARE);
    for (const [index, node] of this.drawn) {
      if (index < first || index >= end) {
        node.remove();
        this.drawn.delete(index);
      }
    }
    for (let index = end - 1, next = null; index >= first; next = this.drawn.get(index--)) {
      if (!this.drawn.has(index))
        this.drawn.set(index, this.body.insertBefore(this.drawLine(this.lines[index], index), next));
      this.drawn.get(index).classList.toggle("marked", this.marked.has(this.lines[index].id));
      this.drawn.get(index).setAttribute("aria-selected", index === this.current);
    }
    this.view.setAttribute("aria-activedescendant", `${this.section.id}-${this.current}`);
  }
}

