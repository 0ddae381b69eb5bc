// Where a graph's nodes and edges go: in ranks from top to bottom, with few crossings.
//
// An edge that spans several ranks gets a waypoint in each. The shortest edges are served first, from a budget in
// proportion to the graph, and the rest are drawn straight.

const NODE = { width: 52, height: 28, gap: 10, pitch: 54, lane: 4, margin: 12 };
const WAYPOINTS_PER_NODE = 20;
const SWEEPS = 8;

/**
 * Lays out `count` nodes, numbered in reverse postorder, and `edges` of the form {from, to}.
 * Gives each node's centre, and each edge's points from its upper end to its lower.
 */
function layOut(count, edges) {
  const point = (rank, width) => ({ rank, width, above: [], below: [], x: 0 });
  const nodes = Array.from({ length: count }, () => point(0, NODE.width));
  const spans = edges.map(({ from, to }) => [Math.min(from, to), Math.max(from, to)]);
  for (const [upper, lower] of [...spans].sort((one, other) => one[0] - other[0])) {
    if (upper !== lower) nodes[lower].rank = Math.max(nodes[lower].rank, nodes[upper].rank + 1);
  }
  const ranks = [];
  for (const node of nodes) (ranks[node.rank] ??= []).push(node);

  const routes = spans.map(([upper, lower]) => [nodes[upper], nodes[lower]]);
  const length = (route) => route.at(-1).rank - route[0].rank;
  let budget = WAYPOINTS_PER_NODE * count;
  for (const route of [...routes].sort((one, other) => length(one) - length(other))) {
    budget -= Math.max(length(route) - 1, 0);
    if (budget < 0 || length(route) === 0) continue;
    const end = route.pop();
    for (let rank = route[0].rank + 1; rank <= end.rank; rank++) {
      const next = rank === end.rank ? end : point(rank, NODE.lane);
      if (next !== end) ranks[rank].push(next);
      route.at(-1).below.push(next);
      next.above.push(route.at(-1));
      route.push(next);
    }
  }

  for (let sweep = 0; sweep <= SWEEPS; sweep++) {
    const isDown = sweep % 2 === 0;
    for (const rank of isDown ? ranks : [...ranks].reverse()) {
      const neighbours = (it) => (sweep >= SWEEPS - 1 ? [...it.above, ...it.below] : isDown ? it.above : it.below);
      settle(rank, neighbours);
    }
  }
  const all = ranks.flat();
  const left = all.reduce((least, it) => Math.min(least, it.x - it.width / 2), Infinity) - NODE.margin;
  for (const it of all) Object.assign(it, { x: it.x - left, y: NODE.margin + NODE.height / 2 + it.rank * NODE.pitch });
  const width = all.reduce((most, it) => Math.max(most, it.x + it.width / 2), 0) + 2 * NODE.margin;
  return { nodes, routes, width, height: 2 * NODE.margin + NODE.height + (ranks.length - 1) * NODE.pitch };
}

/** Orders a rank by its neighbours' mean position, and puts each point as near to that as the others allow. */
function settle(rank, neighbours) {
  for (const it of rank) {
    const others = neighbours(it);
    it.wanted = others.length ? others.reduce((sum, other) => sum + other.x, 0) / others.length : it.x;
  }
  rank.sort((one, other) => one.wanted - other.wanted);
  // Points that would overlap are pooled, and a pool sits at the mean of its members' wishes.
  const pools = [];
  let offset = 0;
  for (const it of rank) {
    it.offset = offset + it.width / 2;
    offset += it.width + NODE.gap;
    const pool = { sum: it.wanted - it.offset, count: 1 };
    while (pools.length && pools.at(-1).sum / pools.at(-1).count > pool.sum / pool.count) {
      const before = pools.pop();
      pool.sum += before.sum;
      pool.count += before.count;
    }
    pools.push(pool);
  }
  let next = 0;
  for (const { sum, count } of pools) {
    for (const it of rank.slice(next, (next += count))) it.x = sum / count + it.offset;
  }
}
