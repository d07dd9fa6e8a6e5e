// The three panes: what lines each shows of a function, and how their words are coloured.

const NUMBER = String.raw`(?<number>(?<![\w.])-?(?:0x[\da-fA-F]+|\d[\d.]*(?:e[-+]?\d+)?[fulL]*)\b)`;
const tokensOf = (...patterns) => new RegExp([...patterns.map(each => each.source), NUMBER].join("|"), "g");
const SOURCE_TOKENS = tokensOf(
  /(?<comment>\/\/.*|\/\*.*?(?:\*\/|$)|#.*)/,
  /(?<word>\b(?:if|else|elif|for|while|do|switch|case|break|continue|return|goto|def|in)\b)/,
  /(?<scalar>\b(?:(?:__)?(?:kernel|global|local|constant|shared|device)(?:__)?|const|void|bool|auto|(?:u?(?:char|short|int|long)|half|float|double)\d*)\b)/);
const IR_TOKENS = tokensOf(
  /(?<comment>;.*)/, /(?<vector>%[\w.$-]+)/, /(?<scalar>@(?:"[^"]*"|[\w.$-]+))/,
  /(?<memory>\b(?:load|store|atomicrmw|cmpxchg|alloca|fence)\b)/,
  /(?<word>\b(?:define|br|switch|ret|phi|call|select)\b)/);
const ASSEMBLY_TOKENS = tokensOf(
  /(?<comment>^s_(?:wait|delay|nop|clause).*)/,
  /(?<word>^s_(?:c?branch|endpgm|s\w+pc|barrier)\w*|\bexec\w*|\.LBB\w+)/,
  /(?<memory>^(?:global|flat|scratch|t?buffer|image|ds|s_load|s_buffer)_\w+)/,
  /(?<vector>\b[va](?:\d+\b|\[[\d:]+\]))/, /(?<scalar>\bs(?:\d+\b|\[[\d:]+\])|\bvcc\w*)/);

const heading = text => ({ text, style: "heading" });

/** A line of source or IR shows how many instructions came from it. */
function lineWithCount(id, number, text, rows, most, remark) {
  return {
    id, number, text, remark, figure: rows?.length, share: (rows?.length ?? 0) / most,
    figureTitle: rows && counted(rows.length, "instruction"), style: rows || remark ? "" : "idle",
  };
}
const longest = lists => highest([...lists.values()].map(list => list.length)) || 1;

function sourceLines(model) {
  const keys = new Set();
  for (const key of model.irOfSource.keys()) {
    keys.add(key);
    const line = lineOfKey(key);
    const last = Math.min(line + report.source_context, fileOfKey(key).lines.length);
    for (let near = Math.max(1, line - report.source_context); near <= last; near++)
      keys.add(key - line + near);
  }
  const most = longest(model.rowsOfSource);
  const lines = [];
  let previous;
  for (const key of [...keys].sort(ascending)) {
    const file = fileOfKey(key);
    if (!previous || file !== fileOfKey(previous))
      lines.push(heading(file.lines.length ? file.name : `${file.name} could not be read; try --source-dir`));
    else if (key !== previous + 1 && file.lines.length)
      lines.push(heading("⋯"));
    lines.push(lineWithCount(key, lineOfKey(key), file.lines[lineOfKey(key) - 1] ?? "",
                             model.rowsOfSource.get(key), most, model.remarkOfSource.get(key)));
    previous = key;
  }
  return lines;
}

function irLines(model) {
  const most = longest(model.rowsOfIr);
  return model.irLines.map(line =>
    lineWithCount(line, line, report.ir[line - 1], model.rowsOfIr.get(line), most, model.remarkOfIr.get(line)));
}

function describeBlock(block) {
  const loop = `${block.in_divergent_loop ? "divergent " : ""}loop, depth ${block.depth}`;
  return [block.depth && loop, block.forks && "divergent branch"].filter(Boolean).join("; ");
}

function assemblyLines(model) {
  const { rows, data } = model;
  return model.blocks.flatMap((block, index) => {
    const gutter = block.depth ? "looped" : "";
    const lines = [{ ...heading(`${data.label}${index}:  ${describeBlock(block)}`), block: index, gutter }];
    for (let row = block.first; row < block.end; row++)
      lines.push({
        id: row, number: rows.offset[row].toString(16), text: rows.text[row],
        figure: rows.vgprs[row], share: rows.vgprs[row] / (data.live_vgprs || 1),
        figureTitle: `${counted(rows.vgprs[row], "VGPR")} live`, gutter: rows.forks[row] ? "forks" : gutter,
      });
    return lines;
  });
}

class CodePanes {
  constructor(select) {
    const pane = (id, tokens, selectionOf) => {
      const made = new Pane(find(id), tokens, line => select(selectionOf(line), made));
      return made;
    };
    this.source = pane("#source", SOURCE_TOKENS, line => this.model.selectSource(line.id));
    this.ir = pane("#ir", IR_TOKENS, line => this.model.selectIr(line.id));
    this.assembly = pane("#assembly", ASSEMBLY_TOKENS,
      line => line.id === undefined ? this.model.selectBlock(line.block) : this.model.selectRow(line.id));
  }

  /** With a profile, `heat` gives the figures beside the lines. */
  show(model, heat) {
    const paint = (lines, pane) => heat?.paint(lines, heat[pane]) ?? lines;
    this.model = model;
    const source = sourceLines(model);
    this.source.section.classList.toggle("absent", source.length === 0);
    this.source.show(paint(source, "source"), "", source.length ? "" : "The IR has no source lines. To get them, give clang -g.");
    this.ir.show(paint(irLines(model), "ir"), "", "");
    this.assembly.show(paint(assemblyLines(model), "rows"), counted(model.count, "instruction"), "");
  }

  mark(selection, origin) {
    this.source.mark(selection.source, selection.sourceKey, origin === this.source);
    this.ir.mark(selection.ir, selection.irLine, origin === this.ir);
    this.assembly.mark(selection.rows, selection.row, origin === this.assembly);
  }
}

