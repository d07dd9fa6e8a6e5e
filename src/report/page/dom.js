// Makes elements. A string child is always a text node, so nothing from the input becomes markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function")
      node.addEventListener(name, value);
    else if (value !== undefined)
      node.setAttribute(name, value);
  }
  for (const child of children.flat())
    if (child || child === 0)
      node.append(child);
  return node;
}
const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const setChildren = (node, ...children) => {
  node.replaceChildren();
  fill(node, {}, children);
};
const find = selector => document.querySelector(selector);
const classes = flags => Object.keys(flags).filter(name => flags[name]).join(" ");
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const highest = numbers => numbers.reduce((a, b) => Math.max(a, b), 0);
const grouped = number => number.toLocaleString("en");
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const byteSize = bytes => bytes < 10240 ? `${grouped(bytes)} B` : `${+(bytes / 1024).toFixed(1)} KiB`;

/** Has the keys move through a list. `list()` gives its position, its length and a page's length. */
function onListKeys(node, list, choose, [back, forward] = ["ArrowUp", "ArrowDown"]) {
  node.addEventListener("keydown", event => {
    const [position, length, page] = list();
    const next = {
      [back]: position - 1, [forward]: position + 1, PageUp: position - page,
      PageDown: position + page, Home: 0, End: length - 1,
    }[event.key];
    if (next === undefined || length === 0 || event.altKey)
      return;
    event.preventDefault();
    choose(clamp(next, 0, length - 1));
  });
}

function waveMeter({ waves, max_waves }) {
  const cells = Array.from({ length: max_waves }, (_, i) => html("i", { class: classes({ on: i < waves }) }));
  return html("span", { class: classes({ meter: true, low: 2 * waves <= max_waves }) }, cells);
}

