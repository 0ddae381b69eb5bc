// Draws a column's control-flow graph. Hotter blocks are darker, and busier edges thicker.

const ARROW = 6;

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** `caption` gives the small print in a block's box. */
function drawGraph(blocks, caption) {
  const indexOf = new Map(blocks.map((block, index) => [block.number, index]));
  const edges = blocks.flatMap((block, from) =>
    block.edges.map((edge) => ({ ...edge, from, to: indexOf.get(edge.target), flow: block.frequency * edge.probability })),
  );
  const { nodes, routes, width, height } = layOut(blocks.length, edges);
  const hottest = blocks.reduce((most, block) => Math.max(most, block.frequency), 1);
  const picture = shape("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Control-flow graph" });

  const points = spreadEnds(routes);
  edges.forEach((edge, index) => {
    const isBack = edge.to <= edge.from;
    const [path, head] = edge.to === edge.from ? selfLoop(nodes[edge.from]) : curve(points[index], isBack);
    const thickness = (edge.mark ? 1.6 : 0.8) + 1.6 * Math.sqrt(edge.flow / hottest);
    const about = `b${blocks[edge.from].number} → b${edge.target}: ${Math.round(100 * edge.probability)}% ${edge.mark ?? ""}`;
    const classes = `edge ${edge.mark ?? ""} ${isBack ? "back" : ""}`;
    const line = shape("path", { d: path, "stroke-width": thickness });
    picture.append(shape("g", { class: classes, "data-tip": about }, line, shape("polygon", { points: head })));
  });
  blocks.forEach((block, index) => {
    const about = `b${block.number} runs about ${block.frequency} times a call`;
    const where = `translate(${nodes[index].x} ${nodes[index].y})`;
    const node = shape(
      "g",
      { class: `node ${block.mark ?? ""}`, transform: where, "data-block": block.number, "data-tip": about },
      shape("rect", { x: -NODE.width / 2, y: -NODE.height / 2, width: NODE.width, height: NODE.height, rx: 5 }),
      shape("text", { y: -1 }, `b${block.number}`),
      shape("text", { y: 10 }, caption(block)),
    );
    node.style.setProperty("--share", `${Math.round((55 * block.frequency) / hottest)}%`);
    picture.append(node);
  });
  return picture;
}

/** Each route's points, with the ends that meet one side of a box spread along it. */
function spreadEnds(routes) {
  const points = routes.map((route) => route.map(({ x, y }) => ({ x, y })));
  for (const [end, next] of [[0, 1], [-1, -2]]) {
    const sides = new Map();
    routes.forEach((route, index) => {
      if (route[0] === route.at(-1)) return;
      if (!sides.has(route.at(end))) sides.set(route.at(end), []);
      sides.get(route.at(end)).push(index);
    });
    for (const [node, side] of sides) {
      side.sort((one, other) => routes[one].at(next).x - routes[other].at(next).x);
      side.forEach((index, place) => (points[index].at(end).x = node.x + NODE.width * ((place + 1) / (side.length + 1) - 0.5)));
    }
  }
  return points;
}

/** The path and its arrowhead. It is straight within a rank, and bends between ranks. */
function curve(points, isUpward) {
  const half = NODE.height / 2;
  let path = `M${points[0].x},${points[0].y + half + (isUpward ? ARROW : 0)}`;
  points.slice(1).forEach((to, index) => {
    const from = points[index];
    const isLast = index === points.length - 2;
    const middle = (from.y + to.y) / 2;
    path += `C${from.x},${middle} ${to.x},${middle} ${to.x},${to.y - half - (isLast && !isUpward ? ARROW : 0)}`;
    if (!isLast) path += `V${to.y + half}`;
  });
  const tip = isUpward ? { x: points[0].x, y: points[0].y + half } : { x: points.at(-1).x, y: points.at(-1).y - half };
  const base = tip.y + (isUpward ? ARROW : -ARROW);
  return [path, `${tip.x},${tip.y} ${tip.x - 4},${base} ${tip.x + 4},${base}`];
}

function selfLoop({ x, y }) {
  const side = x + NODE.width / 2;
  const path = `M${side},${y + 7}C${side + 18},${y + 10} ${side + 18},${y - 7} ${side + ARROW},${y - 7}`;
  return [path, `${side},${y - 7} ${side + ARROW},${y - 11} ${side + ARROW},${y - 3}`];
}
