// Shows the page's data, and follows values across it. Strings from the data only ever become text nodes.

const find = (selector, within = document) => within.querySelector(selector);
const findAll = (selector, within = document) => within.querySelectorAll(selector);

const data = JSON.parse(find("#data").textContent);
const values = data.values.map(([place, born, ended, original, successor, constant, variable]) => (
  { place, born, ended, original, successor, constant, variable, copies: [], replaces: [] }
));
values.forEach((value, number) => {
  values[value.original]?.copies.push(number);
  values[value.successor]?.replaces.push(number);
});
// A line's parts are text, a block's number, or a value's number with its range there.
const lines = data.lines.map(([instruction, ...parts]) => ({ instruction, parts }));
const columns = data.columns.map(({ pass, head, blocks }, index) => ({
  index,
  pass,
  head,
  blocks: blocks.map(([number, mark, frequency, rows, edges]) => (
    { number, mark, frequency, rows, edges: edges.map(([target, probability, mark]) => ({ target, probability, mark })) }
  )),
}));
const lineNumbers = new Map();

const HELP =
  "Hover over a value for its range there. Click a value, a token of the source or a line of assembly to follow it. " +
  "← and → step through the passes; Esc lets go.";
const MARKS = { "thread-early": "threaded", thread: "threaded", "thread-loops": "threaded", "thread-regions": "threaded", split: "split", isolate: "isolated" };
const NOTHING = { values: new Set(), places: new Set(), block: null };

let selection = NOTHING;
let current = null;
let zoom = 1;

function make(tag, className, children = [], dataset = {}) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const [key, value] of Object.entries(dataset)) if (value != null) made.dataset[key] = value;
  for (const child of children) made.append(child);
  return made;
}

// ---- The panes

function showSource() {
  const rows = [];
  for (const section of data.source) {
    section.forEach(({ file, number, parts }, index) => {
      if (section[index - 1]?.file !== file) rows.push(make("div", "file", [file]));
      const tokens = parts.map((part) => {
        if (typeof part === "string") return part;
        lineNumbers.set(part[1], number);
        return make("span", "", [part[0]], { place: part[1] });
      });
      rows.push(make("div", "row", [make("span", "number", [number]), ...tokens]));
      // A line that wraps goes on below its own start.
      rows.at(-1).style.setProperty("--depth", Math.min(/^\s*/.exec(parts[0])[0].replaceAll("\t", "    ").length, 16));
    });
  }
  find("#source .body").append(rows.length ? make("div", "rows", rows) : make("p", "notice", ["IR has no source."]));
}

function showAssembly() {
  const row = ([text, place]) => make("div", "row", [text.replace(/^\t(\S+)\t?/, (_, name) => ` ${name.padEnd(6)} `)], { place });
  const isAbsent = typeof data.assembly === "string";
  find("#assembly .body").append(isAbsent ? make("p", "notice", [data.assembly]) : make("div", "rows", data.assembly.map(row)));
}

const instructionsOf = (column) => column.blocks.flatMap((block) => block.rows.slice(1)).map((row) => lines[row]);
const wording = (line) => line.parts.map((part) => (Array.isArray(part) ? `%${part[0]}` : part)).join("");

function showLine(line, earlier) {
  const parts = line.parts.map((part) => {
    if (typeof part === "string") return part;
    if (typeof part === "number") return make("span", "", [`b${part}`], { block: part });
    const [value, range] = part;
    const tip = `%${value}${values[value].variable ? ` (${values[value].variable})` : ""}: ${range}`;
    return make("span", range.startsWith("any") ? "value" : "value known", [`%${value}`], { value, tip });
  });
  const defined = line.instruction == null ? line.parts.filter(Array.isArray).map((part) => part[0]) : [line.instruction];
  const names = defined.map((value) => values[value].variable);
  if (names.some(Boolean)) parts.push(make("span", "variable", [names.map((name) => name ?? "_").join(", ")]));
  const before = earlier?.get(line.instruction);
  const change = !earlier || line.instruction == null ? "" : before == null ? "new" : before !== wording(line) ? "changed" : "";
  return make("div", `row ${change}`, parts, { value: line.instruction });
}

function difference(column) {
  if (column.index === 0) return [];
  const [before, after] = [columns[column.index - 1], column].map((it) => instructionsOf(it).map((line) => line.instruction));
  const old = new Set(before);
  const added = after.filter((value) => !old.has(value)).length;
  const removed = before.length + added - after.length;
  return [make("span", "plus", [added ? ` +${added}` : ""]), make("span", "minus", [removed ? ` −${removed}` : ""])];
}

function showRemarks(column) {
  const remarks = data.remarks.filter((remark) => remark.column === column.index);
  if (!remarks.length) return [];
  const rows = remarks.map(({ pass, missed, place, text }) => {
    const where = lineNumbers.has(place) ? `line ${lineNumbers.get(place)}: ` : "";
    return make("div", missed ? "remark missed" : "remark", [`${where}${missed ? "missed: " : ""}${text} [${pass}]`], { place });
  });
  const made = remarks.filter((remark) => !remark.missed).length;
  const summary = make("summary", "", [`Remarks: ${made} done, ${remarks.length - made} missed`]);
  return [make("details", "", [summary, ...rows])];
}

function buildPane(column) {
  const previous = columns[column.index - 1];
  const earlier = previous && new Map(instructionsOf(previous).map((line) => [line.instruction, wording(line)]));
  const blocks = column.blocks.map((block) => {
    const rows = block.rows.map((row) => showLine(lines[row], earlier));
    if (block.mark) rows[0].append(make("span", "badge", [block.mark]));
    return make("div", `block ${block.mark ?? ""}`, rows, { home: block.number });
  });
  const title = make("span", "", [column.pass, make("small", "", difference(column))]);
  const size = make("small", "", [`${instructionsOf(column).length} instructions`]);
  const body = make("div", "body", [make("div", "rows", [...column.head.map((row) => showLine(lines[row])), ...blocks])]);
  return make("section", "pane", [make("h2", "", [title, size]), ...showRemarks(column), body], { column: column.index });
}

function setOpen(column, isOpen) {
  column.button.setAttribute("aria-pressed", isOpen);
  if (!isOpen) return column.pane?.remove();
  if (column.pane?.isConnected) return;
  column.pane ??= buildPane(column);
  const next = columns.slice(column.index + 1).find((other) => other.pane?.isConnected);
  find("#columns").insertBefore(column.pane, next?.pane ?? null);
  paint(column.pane);
  reveal(column.pane);
}

/** The current column is the one whose graph is drawn. */
function makeCurrent(column) {
  if (column === current) return;
  current?.pane.classList.remove("current");
  current = column;
  column.pane.classList.add("current");
  column.pane.scrollIntoView({ inline: "nearest", block: "nearest" });
  find("#graph-pass").textContent = `after ${column.pass}`;
  const caption = (block) => {
    const numbers = block.rows.map((row) => lineNumbers.get(values[lines[row].instruction]?.place));
    const last = numbers.findLast((number) => number != null);
    return last == null ? "" : `line ${last}`;
  };
  find("#graph .body").replaceChildren(drawGraph(column.blocks, caption));
  scaleGraph(1);
  paint(find("#graph"));
  bringIntoSight(find("#graph"), find("#graph .node.picked") ?? find("#graph .node"));
}

function scaleGraph(factor) {
  zoom *= factor;
  const picture = find("#graph svg");
  const { width } = picture.viewBox.baseVal;
  const fit = Math.min(1.1, Math.max(0.6, (find("#graph .body").offsetWidth - 16) / width));
  const body = picture.parentNode;
  const middle = (body.scrollLeft + body.clientWidth / 2) / body.scrollWidth;
  picture.setAttribute("width", width * fit * zoom);
  body.scrollLeft = middle * body.scrollWidth - body.clientWidth / 2;
}

// ---- Following

/** These values, all that they came from, and all that they became. */
function family(numbers) {
  const reach = (step) => {
    const found = new Set(numbers);
    for (const number of found) for (const next of step(values[number])) if (next != null) found.add(next);
    return [...found];
  };
  return new Set([...reach((it) => [it.original, ...it.replaces]), ...reach((it) => [it.successor, ...it.copies])]);
}

function story(number) {
  const { variable, place, born, ended, original, successor, constant, copies, replaces } = values[number];
  const pass = (index) => columns[Math.min(index, columns.length - 1)].pass;
  const list = (numbers) => numbers.slice(0, 8).map((it) => `%${it}`).join(", ") + (numbers.length > 8 ? " and more" : "");
  const fate = successor != null ? `replaced by %${successor}` : constant != null ? `found to be ${constant}` : "removed";
  const clauses = [
    original != null ? `copied from %${original} by ${pass(born)}` : `made by ${born ? "" : "the "}${pass(born)}`,
    replaces.length && `stands in for ${list(replaces)}`,
    copies.length && `copied to ${list(copies)}`,
    ended != null ? `${fate} by ${pass(ended)}` : "lasts to the end",
  ];
  const where = lineNumbers.has(place) ? `, line ${lineNumbers.get(place)}` : "";
  return `%${number}${variable ? ` (${variable})` : ""}${where}: ${clauses.filter(Boolean).join("; ")}.`;
}

function followValues(numbers, places = []) {
  const members = family(numbers);
  const own = [...members].map((number) => values[number].place).filter((place) => place != null);
  const told = numbers.slice(0, 2).map(story).join("  ") + (numbers.length > 2 ? `  And ${numbers.length - 2} more.` : "");
  return { values: members, places: new Set([...places, ...own]), block: null, told };
}

function followPlaces(places) {
  const wanted = new Set(places);
  return followValues([...values.keys()].filter((number) => wanted.has(values[number].place)), places);
}

/** Picks what the selection is, and tints what uses it. */
function paint(pane) {
  for (const it of findAll(".picked, .using", pane)) it.classList.remove("picked", "using");
  const pick = (it, how = "picked") => it?.classList.add(how);
  const defines = (line) => selection.values.has(line.instruction);
  const mentions = (line) => line.parts.some((part) => Array.isArray(part) && selection.values.has(part[0]));
  const users = pane.id === "assembly" ? instructionsOf(columns.at(-1)).filter(mentions) : [];
  const usingPlaces = new Set(users.map((line) => values[line.instruction].place));
  for (const it of findAll("[data-value], [data-place], [data-block]", pane)) {
    const { value, place, block } = it.dataset;
    if (selection.values.has(+value) || selection.places.has(+place) || selection.block === +block) {
      pick(it);
      if (!it.matches(".row")) pick(it.closest(".row"), place == null ? "using" : "picked");
    } else if (usingPlaces.has(+place)) {
      pick(it, "using");
    }
  }
  if (pane.id !== "graph") return pick(find(`[data-home="${selection.block}"] .row`, pane));
  const nodes = findAll(".node", pane);
  current.blocks.forEach((block, index) => {
    if (mentions(lines[block.rows[0]]) || block.rows.some((row) => defines(lines[row]))) pick(nodes[index]);
  });
}

function reveal(pane) {
  const target = find(".body .row.picked, .node.picked", pane) ?? find(".body .picked, .body .using", pane);
  if (target) bringIntoSight(pane, target);
}

function bringIntoSight(pane, target) {
  const body = find(".body", pane);
  const [frame, box] = [body, target].map((it) => it.getBoundingClientRect());
  if (box.top < frame.top || box.bottom > frame.bottom - 16) body.scrollTop += box.top - frame.top - frame.height / 3;
  if (pane.id === "graph" && (box.left < frame.left || box.right > frame.right)) {
    body.scrollLeft += box.left - frame.left - frame.width / 2;
  }
}

function select(chosen, origin) {
  selection = chosen;
  find("#story").textContent = chosen.told || HELP;
  for (const pane of findAll(".pane")) {
    paint(pane);
    if (pane !== origin) reveal(pane);
  }
}

// ---- Events

function onClick({ target }) {
  if (target.closest("button, summary") || String(getSelection())) return;
  const pane = target.closest(".pane");
  if (pane?.dataset.column) makeCurrent(columns[pane.dataset.column]);
  if (!target.closest(".body, details")) return;
  const { value, place, block } = target.closest("[data-value], [data-place], [data-block]")?.dataset ?? {};
  if (value) select(followValues([+value]), pane);
  else if (place) select(followPlaces([+place]), pane);
  else if (block) select({ ...NOTHING, block: +block });
  else if (target.matches(".number")) {
    select(followPlaces([...findAll("[data-place]", target.parentNode)].map((it) => +it.dataset.place)), pane);
  } else select(NOTHING);
}

function onHover({ target }) {
  const [tip, subject] = [find("#tip"), target.closest("[data-tip]")];
  tip.hidden = !subject;
  if (!subject) return;
  tip.textContent = subject.dataset.tip;
  const box = subject.getBoundingClientRect();
  tip.style.left = "0";
  tip.style.left = `${Math.max(0, Math.min(box.left, innerWidth - tip.offsetWidth - 8))}px`;
  tip.style.top = `${Math.min(box.bottom + 4, innerHeight - tip.offsetHeight)}px`;
}

function onKey(event) {
  if (event.key === "Escape") return select(NOTHING);
  const next = columns[current.index + { ArrowLeft: -1, ArrowRight: 1 }[event.key]];
  if (!next || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  const [wasOpen, top] = [next.pane?.isConnected, find(".body", current.pane).scrollTop];
  if (!wasOpen) setOpen(current, false);
  setOpen(next, true);
  if (!wasOpen && selection === NOTHING) find(".body", next.pane).scrollTop = top;
  makeCurrent(next);
}

function showPasses() {
  for (const column of columns) {
    column.button = make("button", MARKS[column.pass], [column.pass]);
    column.button.onclick = () => {
      setOpen(column, !column.pane?.isConnected);
      if (column.pane.isConnected) makeCurrent(column);
    };
  }
  const showOnly = (isWanted) => columns.forEach((column) => setOpen(column, isWanted(column)));
  const all = make("button", "", [make("small", "", ["show all"])]);
  const first = columns.find((column) => MARKS[column.pass]) ?? columns[0];
  const isUsual = (column) => column === first || column === columns.at(-1);
  all.onclick = () => showOnly(columns.every((column) => column.pane?.isConnected) ? isUsual : () => true);
  find("#passes").append(...columns.map((column) => column.button), all);
  showOnly(isUsual);
  makeCurrent(columns.at(-1));
}

document.title = `${data.name} · Weft`;
find("#name").append(data.name, " ", make("small", "", [data.level]));
showSource();
showAssembly();
showPasses();
select(NOTHING);
find("main").addEventListener("click", onClick);
document.addEventListener("mouseover", onHover);
document.addEventListener("keydown", onKey);
find("#zoom-in").onclick = () => scaleGraph(1.25);
find("#zoom-out").onclick = () => scaleGraph(0.8);
