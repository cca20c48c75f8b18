// A town has routes and no coordinates. Each place gets a cell of a grid, so that distance follows the number of hops.

const MOST_TO_ARRANGE = 200; // arranging takes quadratic time, so a larger town is drawn in plain rows

function hopsFrom(graph, start) {
  const hops = new Map([[start, 0]]);
  for (const [name, count] of hops) for (const next of graph.get(name)) if (!hops.has(next)) hops.set(next, count + 1);
  return hops;
}

/** Position the places by stress minimisation. It starts from a fixed spiral, so a town always looks the same. */
function arranged(graph) {
  const names = [...graph.keys()];
  const points = names.map((_, index) => [Math.cos(index * 2.4), Math.sin(index * 2.4)].map((v) => v * Math.sqrt(index)));
  const pairs = names.flatMap((name, one) => {
    const hops = hopsFrom(graph, name);
    const apart = Math.max(Math.sqrt(names.length), ...hops.values());
    return names.slice(0, one).map((other, index) => [points[one], points[index], hops.get(other) ?? apart]);
  });
  for (let step = names.length ** 2; step > 0.02; step *= 0.88) {
    for (const [one, other, hops] of pairs) {
      const [x, y] = [one[0] - other[0], one[1] - other[1]];
      const length = Math.hypot(x, y) || 1;
      const pull = (Math.min(1, step / hops ** 2) * (length - hops)) / length / 2;
      one[0] -= x * pull; one[1] -= y * pull; other[0] += x * pull; other[1] += y * pull;
    }
  }
  // Turn it so that its longest span lies across the page.
  const span = ([one, other]) => Math.hypot(one[0] - other[0], one[1] - other[1]);
  const [end, start] = pairs.reduce((far, pair) => (span(pair) > span(far) ? pair : far), [points[0], points[0]]);
  const angle = Math.atan2(end[1] - start[1], end[0] - start[0]);
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const turned = (x, y) => [x * cos + y * sin, y * cos - x * sin];
  return points.map(([x, y]) => turned(x - start[0], y - start[1]));
}

function nearestFree(taken, [x, y]) {
  for (let reach = 1; ; reach++) {
    const free = [];
    for (let column = Math.round(x) - reach; column <= Math.round(x) + reach; column++) {
      for (let row = Math.round(y) - reach; row <= Math.round(y) + reach; row++) {
        if (!taken.has(`${column} ${row}`)) free.push([column, row]);
      }
    }
    const away = ([column, row]) => Math.hypot(column - x, row - y);
    if (free.length) return free.reduce((best, cell) => (away(cell) < away(best) ? cell : best));
  }
}

/** A [column, row] for each place of `graph`, in its order, counted from 1. No row or column is empty. */
function cellsOf(graph) {
  const side = Math.ceil(Math.sqrt(graph.size));
  if (graph.size > MOST_TO_ARRANGE) return [...graph.keys()].map((_, at) => [(at % side) + 1, Math.floor(at / side) + 1]);
  const taken = new Set();
  const cells = arranged(graph).map((point) => {
    const cell = nearestFree(taken, point);
    taken.add(cell.join(" "));
    return cell;
  });
  const used = [0, 1].map((axis) => [...new Set(cells.map((cell) => cell[axis]))].sort((a, b) => a - b));
  return cells.map((cell) => cell.map((value, axis) => used[axis].indexOf(value) + 1));
}
