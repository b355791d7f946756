"use strict";
const byId = (id) => document.getElementById(id);
const { note, trees, frames } = JSON.parse(byId("data").textContent);
const [stage, canvas, slider] = ["stage", "tree", "slider"].map(byId);
const [MARGIN, GAP, HEIGHT, LEVEL, SMALLEST] = [20, 8, 24, 52, 0.8];
const last = frames.length - 1;
let current = 0;
const toggles = { unfold: false, fit: false };

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `13px ${getComputedStyle(document.body).fontFamily}`;

// The nodes of a frame, in pre-order.
function nodesOf(frame) {
  const nodes = [];
  const pending = [[frame.tree, null]];
  while (pending.length) {
    const [tree, parent] = pending.pop();
    const [label, fold, children] = trees[tree];
    const redex = nodes.length === frame.lit;
    const node = {
      label, fold, parent, redex, children: [],
      lit: redex || Boolean(parent?.lit),
      changed: nodes.length === frame.changed,
      y: parent ? parent.y + LEVEL : MARGIN + HEIGHT / 2,
    };
    nodes.push(node);
    parent?.children.push(node);
    for (const child of [...children].reverse()) pending.push([child, node]);
  }
  return nodes;
}

// Copies of the nodes that lie within `reach` levels of the path to the focus.
function near(nodes, focus, reach) {
  const distance = new Map();
  for (let node = focus; node; node = node.parent) distance.set(node, 0);
  const copies = new Map();
  for (const node of nodes) {
    const parent = copies.get(node.parent);
    if (parent?.closed || (node.parent && !parent)) continue;
    if (!distance.has(node)) distance.set(node, distance.get(node.parent) + 1);
    const closed = distance.get(node) >= reach && node.children.length > 0;
    const label = closed ? `${node.label} …` : node.label;
    const width = Math.max(HEIGHT, ruler.measureText(label).width + 14);
    const copy = { ...node, parent, closed, label, width, fold: node.fold || closed, focus: node === focus, children: [], x: 0 };
    parent?.children.push(copy);
    copies.set(node, copy);
  }
  return [...copies.values()];
}

// As much of a frame as the window is wide enough for, laid out.
function arrange(frame) {
  const all = nodesOf(frame);
  const focus = all[frame.lit ?? frame.changed ?? 0];
  const attempt = (reach) => {
    const nodes = near(all, focus, reach);
    return [nodes, ...layOut(nodes)];
  };
  if (toggles.unfold) return attempt(Infinity);
  let [fits, fails] = [1, all.length + 1];
  while (fails - fits > 1) {
    const reach = Math.min(2 * fits, (fits + fails) >> 1);
    if (attempt(reach)[1] * SMALLEST < stage.offsetWidth) fits = reach;
    else fails = reach;
  }
  return attempt(fits);
}

// Sets each subtree as close to its left siblings as their outlines allow. Returns the size.
function layOut(nodes) {
  for (const node of [...nodes].reverse()) {
    const row = [];
    let shift = 0;
    for (const child of node.children) {
      const needs = child.outline.slice(0, row.length).map(([from], level) => row[level][1] + GAP - from);
      child.x = shift = Math.max(0, ...needs);
      child.outline.forEach(([from, to], level) => (row[level] = [row[level]?.[0] ?? from + shift, to + shift]));
      child.outline = null;
    }
    for (const child of node.children) child.x -= shift / 2;
    node.outline = [[-node.width / 2, node.width / 2], ...row.map((ends) => ends.map((x) => x - shift / 2))];
  }
  const ends = nodes[0].outline.flat();
  const left = Math.min(...ends);
  for (const node of nodes) node.x += node.parent ? node.parent.x : MARGIN - left;
  return [Math.max(...ends) - left + 2 * MARGIN, (ends.length / 2 - 1) * LEVEL + HEIGHT + 2 * MARGIN];
}

function element(name, attributes, ...children) {
  const made = document.createElementNS(canvas.namespaceURI, name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

function edge({ parent, x, y }) {
  const middle = (parent.y + y) / 2;
  const d = `M${parent.x} ${parent.y + HEIGHT / 2}C${parent.x} ${middle} ${x} ${middle} ${x} ${y - HEIGHT / 2}`;
  return element("path", { d, class: parent.lit ? "lit" : "" });
}

function box(node) {
  const { x, y, width } = node;
  const classes = ["lit", "redex", "changed", "fold"].filter((name) => node[name]).join(" ");
  const rect = element("rect", { x: x - width / 2, y: y - HEIGHT / 2, width, height: HEIGHT, rx: 5 });
  return element("g", { class: classes }, rect, element("text", { x, y: y + 4.5 }, node.label));
}

function draw(frame) {
  const [nodes, width, height] = arrange(frame);
  const fit = Math.min(1, (stage.offsetWidth - 1) / width, (stage.offsetHeight - 1) / height);
  const scale = toggles.fit ? fit : Math.max(fit, SMALLEST);
  canvas.setAttribute("viewBox", `0 0 ${width} ${height}`);
  canvas.setAttribute("width", width * scale);
  canvas.setAttribute("height", height * scale);
  canvas.replaceChildren(...nodes.slice(1).map(edge), ...nodes.map(box));
  const focus = nodes.find((node) => node.focus);
  stage.scrollTo(focus.x * scale - stage.clientWidth / 2, focus.y * scale - stage.clientHeight / 2);
}

function show(index) {
  current = Math.max(0, Math.min(last, index));
  const frame = frames[current];
  slider.value = current;
  byId("back").disabled = current === 0;
  byId("forward").disabled = current === last;
  byId("counter").textContent = `${frame.step} / ${frames[last].step}`;
  byId("rule").textContent = frame.rule ?? frame.ending;
  byId("from").textContent = frame.redex ?? frame.term;
  byId("to").textContent = frame.contractum ?? "";
  byId("arrow").hidden = current === last;
  draw(frame);
}

function toggle(name) {
  toggles[name] = !toggles[name];
  byId(name).setAttribute("aria-pressed", toggles[name]);
  show(current);
}

const keys = new Map(Object.entries({
  ArrowLeft: () => show(current - 1),
  ArrowRight: () => show(current + 1),
  PageUp: () => show(current - 10),
  PageDown: () => show(current + 10),
  Home: () => show(0),
  End: () => show(last),
  u: () => toggle("unfold"),
  f: () => toggle("fit"),
}));

addEventListener("keydown", (event) => {
  if (!keys.has(event.key) || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  keys.get(event.key)();
});
addEventListener("resize", () => show(current));
slider.addEventListener("input", () => show(Number(slider.value)));
byId("back").addEventListener("click", keys.get("ArrowLeft"));
byId("forward").addEventListener("click", keys.get("ArrowRight"));
byId("unfold").addEventListener("click", keys.get("u"));
byId("fit").addEventListener("click", keys.get("f"));
byId("note").textContent = note ?? "";
byId("counter").style.minWidth = `${2 * String(frames[last].step).length + 3}ch`;
slider.max = last;
show(0);
