// The report's data, and how the lines of one function's source, IR and assembly correspond.
// A row is an instruction's position in its function. A source key stands for a file and a line.

const report = JSON.parse(document.getElementById("data").textContent);
const functions = [...report.kernels, ...report.functions];

const LINES_PER_FILE = 2 ** 32;
const fileOfKey = key => report.sources[Math.floor(key / LINES_PER_FILE)];
const lineOfKey = key => key % LINES_PER_FILE;
const ascending = (a, b) => a - b;

const sourceKeys = new Map();
for (let i = 0; i < report.line_table.length; i += 3) {
  const [irLine, file, line] = report.line_table.slice(i, i + 3);
  sourceKeys.set(irLine, file * LINES_PER_FILE + line);
}

/** For each line of the IR, the first line of the definition that holds it, or else itself. */
const definitionStarts = [0];
report.ir.reduce((start, text, index) => {
  start = text.startsWith("define") ? index + 1 : start;
  definitionStarts.push(start || index + 1);
  return text.startsWith("}") ? 0 : start;
}, 0);

const REMARK_STYLES = {
  "vgpr-pressure": "memory", "sgpr-pressure": "memory", "spill": "memory",
  "scratch-array": "memory", "dynamic-alloca": "memory", "waterfall": "memory",
  "divergent-loop": "lanes", "divergent-branch": "lanes", "divergent-load": "usual",
};
const styleOf = remark => REMARK_STYLES[remark.kind] ?? "waves";

const LIMITER_NAMES = { vgprs: "VGPRs", sgprs: "SGPRs", lds: "LDS", attribute: "an attribute" };
const limitersOf = kernel => kernel.occupancy.limited_by.map(name => LIMITER_NAMES[name]).join(" and ");

function append(map, key, item) {
  if (!map.has(key))
    map.set(key, []);
  map.get(key).push(item);
}

class FunctionModel {
  constructor(data) {
    this.data = data;
    this.rows = data.rows;
    this.blocks = data.blocks;
    this.count = data.rows.text.length;
    this.blockOfRow = new Uint32Array(this.count);
    this.blocks.forEach((block, index) => {
      block.end = this.blocks[index + 1]?.first ?? this.count;
      block.forks = this.rows.forks.slice(block.first, block.end).includes(1);
      this.blockOfRow.fill(index, block.first, block.end);
    });

    this.rowsOfIr = new Map();
    this.rowsOfSource = new Map();
    for (let row = 0; row < this.count; row++) {
      const lines = this.irLinesOfRow(row);
      for (const line of lines)
        append(this.rowsOfIr, line, row);
      for (const key of new Set(lines.map(line => sourceKeys.get(line))))
        if (key)
          append(this.rowsOfSource, key, row);
    }

    const places = data.remarks.flatMap(remark => [remark, ...remark.notes]).map(each => each.place);
    const wanted = [...this.rowsOfIr.keys(), ...[data.place, ...places].map(place => place?.shown)];
    const starts = new Set(wanted.filter(Boolean).map(line => definitionStarts[line]));
    this.irLines = [];
    for (const start of [...starts].sort(ascending))
      for (let line = start; definitionStarts[line] === start; line++)
        if (report.ir[line - 1])
          this.irLines.push(line);
    this.irOfSource = new Map();
    for (const line of this.irLines)
      if (sourceKeys.has(line))
        append(this.irOfSource, sourceKeys.get(line), line);

    this.remarkOfIr = new Map();
    this.remarkOfSource = new Map();
    for (const remark of [...data.remarks].reverse()) {
      this.remarkOfIr.set(remark.place?.shown, remark);
      this.remarkOfSource.set(sourceKeys.get(remark.place?.shown), remark);
    }
  }

  irLinesOfRow(row) {
    return [...new Set([this.rows.line[row], this.rows.partner_line[row]])].filter(Boolean);
  }

  /** A selection: what is marked in each view, and in each the one item that leads. */
  selection(rows, irLines, row, irLine) {
    const keys = irLines.map(line => sourceKeys.get(line)).filter(Boolean);
    return {
      rows: new Set(rows), ir: new Set(irLines), source: new Set(keys),
      row, irLine, sourceKey: sourceKeys.get(irLine) ?? keys[0],
    };
  }

  selectRow(row) {
    const lines = this.irLinesOfRow(row);
    return this.selection([row, ...lines.flatMap(line => this.rowsOfIr.get(line))], lines, row, lines[0]);
  }

  selectIr(line, row) {
    const rows = this.rowsOfIr.get(line) ?? [];
    return this.selection(rows, [line], row ?? rows[0], line);
  }

  selectSource(key) {
    const rows = this.rowsOfSource.get(key) ?? [];
    const lines = this.irOfSource.get(key) ?? [];
    const first = lines.find(line => this.rowsOfIr.get(line)?.includes(rows[0])) ?? lines[0];
    return { ...this.selection(rows, lines, rows[0], first), sourceKey: key };
  }

  /** An instruction of the IR that left no code of its own shows the code of its source line. */
  selectPlace(place, row) {
    const key = sourceKeys.get(place.shown);
    if (this.rowsOfIr.has(place.shown) || !key)
      return this.selectIr(place.shown, row);
    const selection = this.selectSource(key);
    return { ...selection, irLine: place.shown, row: row ?? selection.row };
  }

  selectBlock(index) {
    const { first, end } = this.blocks[index];
    const rows = Array.from({ length: end - first }, (_, i) => first + i);
    const lines = rows.flatMap(row => this.irLinesOfRow(row));
    return { ...this.selection(rows, lines, rows[0], lines[0]), block: index };
  }
}

