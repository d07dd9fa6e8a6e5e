// The figures: a table of all the functions, and the cards above one of them.

const MIX = [
  ["vector", "VALU", "--accent"], ["vopd_pairs", "VOPD", "--good"], ["matrix", "matrix", "--bad"],
  ["scalar", "SALU", "--teal"], ["vector_memory", "VMEM", "--pink"], ["scalar_memory", "SMEM", "--text"],
  ["lds", "LDS", "--warn"], ["branch", "branch", "--loop"], ["other", "waits, hints", "--dim"],
];

const CYCLES = [
  ["bound", "matrix unit", "--good"], ["vector", "VALU", "--accent"], ["scalar", "SALU", "--teal"],
  ["memory", "memory", "--pink"], ["memory_waits", "VMEM wait", "--bad"], ["lds_waits", "DS wait", "--warn"],
  ["dependencies", "dependency", "--dim"],
];

function drawFigures(list, data) {
  const card = (name, value, detail, style) =>
    html("div", { class: "card" }, html("dt", {}, name), html("dd", {}, value, html("small", { class: style }, detail)));
  const big = text => html("b", {}, text);
  const registers = (name, field, more) => {
    const spilled = data[`spilled_${field}`];
    return card(name, big(data[field]), [spilled ? html("span", { class: "bad" }, `${grouped(spilled)} spilled`) : "no spills", more]);
  };
  const barCard = (name, kinds, counts) => {
    const shown = kinds.filter(([field]) => counts[field]);
    return fill(card(name,
      html("div", { class: "mix" }, shown.map(([field, , colour]) =>
        html("i", { style: `flex: ${counts[field]}; --key: var(${colour})` }))),
      shown.map(([field, key, colour]) =>
        html("span", { class: "key", style: `--key: var(${colour})` }, `${grouped(counts[field])} ${key}`))), { class: "card wide" }, []);
  };
  const { occupancy, instructions } = data;
  setChildren(list,
    occupancy && card("Waves on a SIMD", [big(occupancy.waves), ` of ${occupancy.max_waves}`, waveMeter(occupancy)],
                      limitersOf(data) ? `limited by ${limitersOf(data)}` : "the most there can be"),
    registers("VGPRs", "vgprs", data.agprs > 0 && `, ${data.agprs} are AGPRs`),
    registers("SGPRs", "sgprs"),
    occupancy && card("LDS", big(byteSize(data.lds_bytes + report.dynamic_lds_bytes)),
                      `for ${counted(data.max_block_size, "work-item")}`),
    card("Scratch", big(byteSize(data.scratch_bytes)), data.has_dynamic_stack ? "and a dynamic stack" : "for each lane"),
    card("Code", big(byteSize(data.code_bytes)), `waves of ${data.wave_size}`),
    barCard(counted(instructions.total, "instruction"), MIX, instructions),
    data.matrix_loops.map(loop =>
      barCard(`Loop ${loop.label}: ${counted(loop.cycles, "cycle")} for ${counted(loop.products, "product")}`,
              CYCLES, { bound: loop.bound, ...loop.idle })));
}

const orDash = (number, style) => number ? html("span", { class: style }, grouped(number)) : html("span", { class: "dim" }, "–");

/** A column's name, its key for sorting, and its cell if that is not just the key. */
const COLUMNS = [
  { name: "Kernel", style: "left name", key: data => data.name,
    cell: data => [html("a", { href: `#${functions.indexOf(data)}`, title: data.name }, data.name),
                   !data.occupancy && html("span", { class: "dim" }, " (not a kernel)")] },
  { name: "Waves", key: data => data.occupancy?.waves ?? Infinity,
    cell: ({ occupancy }) => occupancy ? [occupancy.waves, waveMeter(occupancy)] : "" },
  { name: "Limit", style: "left", key: data => data.occupancy ? limitersOf(data) : "", cell: (_, key) => key },
  { name: "VGPRs", key: data => data.vgprs },
  { name: "SGPRs", key: data => data.sgprs },
  { name: "Spilled", key: data => data.spilled_vgprs + data.spilled_sgprs, cell: (_, key) => orDash(key, "bad") },
  { name: "LDS", key: data => data.lds_bytes ?? 0 },
  { name: "Scratch", key: data => data.scratch_bytes, cell: (_, key) => orDash(key, "bad") },
  { name: "Bytes", key: data => data.code_bytes },
  { name: "Instructions", key: data => data.instructions.total },
  { name: "VOPD", key: data => data.instructions.vopd_pairs },
  ...functions.some(data => data.profile) ? [{ name: "Cycles", key: data => data.profile?.total.cycles ?? 0 }] : [],
  { name: "Costliest remark", style: "left", key: data => data.remarks[0]?.kind ?? "",
    cell: ({ remarks: [first] }) => first && html("span", { class: `tag ${styleOf(first)}`, title: first.message }, first.kind) },
];

class Overview {
  constructor(main) {
    this.body = main.querySelector("tbody");
    this.filter = find("#filter");
    this.filter.addEventListener("input", () => this.draw());
    this.headers = COLUMNS.map(column => html("th", { scope: "col", class: column.style },
      html("button", { type: "button", click: () => this.sortBy(column) }, column.name)));
    main.querySelector("thead").append(html("tr", {}, this.headers));
    const links = () => [...this.body.querySelectorAll("a")];
    onListKeys(this.body, () => [links().indexOf(document.activeElement), links().length, 15], index => links()[index].focus());
    this.draw();
  }

  /** The first click puts the worst first. */
  sortBy(column) {
    this.direction = column === this.column ? -this.direction : column.style || column.name === "Waves" ? 1 : -1;
    this.column = column;
    this.headers.forEach((header, i) =>
      header.setAttribute("aria-sort", COLUMNS[i] !== column ? "none" : this.direction > 0 ? "ascending" : "descending"));
    this.draw();
  }

  draw() {
    const shown = functions.filter(data => data.name.toLowerCase().includes(this.filter.value.toLowerCase()));
    const key = this.column?.key;
    if (key)
      shown.sort((a, b) => this.direction * ((key(a) > key(b)) - (key(a) < key(b))));
    const kernels = shown.filter(data => data.occupancy).length;
    find("#filter-count").textContent =
      counted(kernels, "kernel") + (shown.length > kernels ? ` and ${counted(shown.length - kernels, "other function")}` : "");
    setChildren(this.body, shown.map(data => html("tr", {}, COLUMNS.map(column =>
      html("td", { class: column.style }, column.cell ? column.cell(data, column.key(data)) : orDash(column.key(data)))))));
  }
}

