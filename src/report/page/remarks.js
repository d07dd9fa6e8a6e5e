// The list of remarks. The chosen one opens, and it and each of its notes lead to their places.

function placeName({ source, ir, shown }) {
  return source ? `${source.file.split("/").at(-1)}:${source.line}` : `IR:${shown}`;
}

function quote({ shown }) {
  const key = sourceKeys.get(shown);
  return ((key && fileOfKey(key).lines[lineOfKey(key) - 1]) || report.ir[shown - 1]).trim();
}

class Remarks {
  /** `go` gets a place, and the remark if the place is the remark's own. */
  constructor(section, go) {
    this.go = go;
    this.list = section.querySelector("ol");
    this.status = section.querySelector("header .dim");
    this.filter = section.querySelector("select");
    this.filter.addEventListener("change", () => this.draw());
    onListKeys(this.list, () => [this.current, this.shown.length, 5], index => {
      this.open(index);
      this.buttons[index].focus();
    });
  }

  show(model) {
    this.remarks = model.data.remarks;
    const kinds = new Map();
    for (const remark of this.remarks)
      append(kinds, remark.kind, remark);
    setChildren(this.filter, html("option", { value: "" }, "All kinds"),
      [...kinds].map(([kind, list]) => html("option", { value: kind }, `${kind} (${list.length})`)));
    this.filter.hidden = kinds.size < 2;
    this.draw();
  }

  draw() {
    this.shown = this.remarks.filter(remark => !this.filter.value || remark.kind === this.filter.value);
    this.current = -1;
    this.status.textContent = this.shown.length > 1 ? `${grouped(this.shown.length)}, the costliest first` : "";
    this.buttons = this.shown.map((remark, index) =>
      html("button", { type: "button", "aria-expanded": false, tabindex: index ? -1 : 0, click: () => this.open(index) },
        html("span", { class: `tag ${styleOf(remark)}` }, remark.kind),
        remark.place && html("span", { class: "where" }, placeName(remark.place)),
        remark.loop_depth > 0 && html("span", { class: "dim" }, `loop depth ${remark.loop_depth}`),
        html("span", { class: "message" }, remark.message)));
    setChildren(this.list, this.buttons.map(button => html("li", {}, button)),
      this.shown.length === 0 && html("li", { class: "empty" }, "Nothing spills, diverges or limits the occupancy."));
    this.list.scrollTop = 0;
  }

  open(index) {
    const remark = this.shown[index];
    const button = this.buttons[index];
    const link = place =>
      html("button", { type: "button", class: "where", click: () => this.go(place) }, placeName(place));
    fill(this.buttons[Math.max(0, this.current)], { "aria-expanded": false, tabindex: -1 }, []);
    this.detail?.remove();
    this.current = index;
    this.detail = html("div", { class: "detail" },
      html("ul", {}, remark.notes.map(note => html("li", {}, note.place && link(note.place), note.text,
                                                   note.place && html("code", {}, quote(note.place))))),
      html("p", {}, html("b", {}, "Try: "), remark.advice));
    fill(button, { "aria-expanded": true, tabindex: 0 }, []).after(this.detail);
    const item = button.parentNode.getBoundingClientRect();
    const view = this.list.getBoundingClientRect();
    this.list.scrollTop += Math.min(item.top - view.top, Math.max(0, item.bottom - view.bottom));
    if (remark.place)
      this.go(remark.place, remark);
  }
}

