// Charts that can be dragged. They only place what they are sent, and the tables do all that they do.

const scale = (low, high, from, to) => {
  const span = high - low || 1;
  const place = (value) => from + ((value - low) / span) * (to - from);
  place.inverse = (at) => low + ((at - from) / (to - from)) * span;
  return place;
};
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const nearest = (items, distance) => items.reduce((a, b) => (distance(b) < distance(a) ? b : a));

function pointIn(event) {
  const svg = event.target.closest("svg");
  return new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
}

// `follow` turns the pointer's place into what is shown while it is held, and `drop` gets the last.
function dragging(app, follow, drop) {
  return (down) => {
    const svg = down.target.closest("svg");
    const toChart = svg.getScreenCTM().inverse();
    const holding = new AbortController();
    const listen = (name, handler) => addEventListener(name, handler, { signal: holding.signal });
    down.preventDefault();
    listen("pointermove", ({ clientX, clientY }) => {
      if (!app.local.drag && Math.hypot(clientX - down.clientX, clientY - down.clientY) < 3) return;
      app.set({ drag: follow(new DOMPoint(clientX, clientY).matrixTransform(toChart)) });
    });
    for (const name of ["pointerup", "pointercancel"]) {
      listen(name, async () => {
        holding.abort();
        if (app.local.drag && name === "pointerup") await drop(app.local.drag);
        app.set({ drag: null });
      });
    }
  };
}

const BINS = { width: 320, height: 150, top: 18, foot: 128, slot: 40 };

// Ranges are as wide as their share of the rows. The other bins stand beside them.
function binChart(app, column, place) {
  const { axis, step, least } = app.view.model;
  const drag = app.local.drag?.place === place ? app.local.drag : null;
  const bins = column.bins.map((bin, at) => ({ ...bin, at, ...(drag?.at === at && drag.changes) }));
  const lined = bins.filter((bin) => "x" in bin);
  const apart = bins.filter((bin) => !("x" in bin));
  const slot = lined.length ? Math.min(BINS.slot, 140 / apart.length) : (BINS.width - 8) / apart.length;
  const lineEnd = BINS.width - 4 - slot * apart.length;
  const x = scale(0, 1, 4, lineEnd - 8);
  const y = scale(axis.low, Math.max(axis.high, axis.low + 5 * step), BINS.foot, BINS.top);
  lined.forEach((bin, at) => Object.assign(bin, { from: x(bin.x), to: x(lined[at + 1]?.x ?? 1) }));
  apart.forEach((bin, at) => Object.assign(bin, { from: lineEnd + at * slot, to: lineEnd + (at + 1) * slot }));
  const edit = (name, details) => app.send("column", { place, edit: name, ...details });
  const stopNear = (stops, point) => nearest(stops, (stop) => Math.abs(x(stop.x) - point.x));

  const dragPoints = (bin) => dragging(app, (point) => {
    const steps = Math.round(y.inverse(clamp(point.y, 0, BINS.height)) / step);
    const points = Number(Math.max(step * steps, (least ?? -Infinity) + step).toPrecision(12));
    return { place, at: bin.at, changes: { points, pointsText: String(points) } };
  }, ({ changes }) => changes.points !== column.bins[bin.at].points && edit("points", { bin: bin.at, text: changes.pointsText }));

  const dragCut = (bin, at) => dragging(app, (point) => {
    const [low, high] = [lined[at - 1]?.x ?? -1, lined[at + 1]?.x ?? 2];
    const stops = [{ text: bin.cut, x: bin.x }, ...column.stops.filter((s) => low < s.x && s.x < high)];
    const stop = stopNear(stops, point);
    return { place, at: bin.at, changes: { cut: stop.text, x: stop.x } };
  }, ({ changes }) => changes.cut !== column.bins[bin.at].cut && edit("cut", { bin: bin.at, text: changes.cut }));

  const splitAt = (bin) => (event) => {
    const stops = column.stops?.filter((stop) => bin.from < x(stop.x) && x(stop.x) < bin.to) ?? [];
    const text = "x" in bin && stops.length ? stopNear(stops, pointIn(event)).text : undefined;
    if (bin.canSplit) edit("split", { bin: bin.at, text });
  };

  const middle = (bin) => (bin.role === "knot" ? bin.from : (bin.from + bin.to) / 2);
  const labelX = (at) => clamp(at, 16, BINS.width - 16);
  const shapes = bins.map((bin) => {
    const top = y(bin.points);
    const box = { x: bin.from + 1, width: Math.max(bin.to - bin.from - 2, 1) };
    const handle = { class: "points", onpointerdown: dragPoints(bin) };
    const hint = h("title", null, `${bin.text}: drag up or down`);
    return h("g", { class: `bin ${bin.role}`, ondblclick: splitAt(bin) },
      h("rect", { class: "area", ...box, y: 0, height: BINS.foot }),
      bin.role === "knot"
        ? h("circle", { ...handle, cx: bin.from, cy: top, r: 5 }, hint)
        : [
            h("rect", { class: "bar", ...box, y: Math.min(top, y(axis.base)), height: Math.abs(top - y(axis.base)) }),
            h("rect", { ...handle, ...box, y: top - 1.5, height: 3 }, hint),
          ],
      (bin.to - bin.from > 6 * bin.pointsText.length || drag?.at === bin.at) &&
        h("text", { class: "number", x: labelX(middle(bin)), y: Math.max(top - 6, 9) }, bin.pointsText));
  });

  let labelEnd = -Infinity;
  const cuts = lined.map((bin, at) => {
    if (bin.cut == null) return null;
    const reach = 3 * bin.cut.length + 2;
    const hasRoom = bin.from - reach > labelEnd && bin.from + reach < lineEnd + 8;
    if (hasRoom) labelEnd = bin.from + reach;
    const ondblclick = () => edit("merge", { bin: bin.at });
    return h("g", { class: "cut", onpointerdown: dragCut(bin, at), ondblclick },
      h("title", null, `${bin.cut}: drag to move, double-click to remove`),
      h("line", { x1: bin.from, x2: bin.from, y1: bin.role === "knot" ? y(bin.points) + 6 : 4, y2: BINS.foot }),
      h("rect", { x: bin.from - 3, y: BINS.foot - 3, width: 6, height: 11, rx: 2 }),
      (hasRoom || drag?.at === bin.at) && h("text", { x: labelX(bin.from), y: BINS.height - 3 }, bin.cut));
  });

  const names = apart.map((bin) => {
    const [text, room] = [bin.values?.join(", ") ?? bin.text, Math.floor(slot / 5.7)];
    const short = text.length > room ? `${text.slice(0, Math.max(room - 1, 1))}…` : text;
    return h("text", { x: middle(bin), y: BINS.height - 3 }, short);
  });
  const knots = lined.filter((bin) => bin.role === "knot");
  const curve = knots.length > 0 && [{ ...knots[0], from: x(0) }, ...knots, { ...knots.at(-1), from: x(1) }];
  const viewBox = `0 0 ${BINS.width} ${BINS.height}`;
  return h("svg", { class: "chart bins", viewBox, role: "img", "aria-label": `Points of ${column.title}` },
    h("line", { class: "axis", x1: 0, x2: BINS.width, y1: y(axis.base), y2: y(axis.base) }),
    h("g", null, curve && h("polyline", { class: "now", points: curve.map((k) => `${k.from},${y(k.points)}`).join(" ") })),
    h("g", null, shapes), h("g", null, cuts), h("g", null, names));
}

const PLOT = { width: 360, height: 240, left: 58, right: 340, top: 12, foot: 202 };

// A square of equal scales, with its diagonal. `ticks` are values with their texts.
function plot(ticks, [across, up], attributes, marks) {
  const [low, high] = [ticks[0][0], ticks.at(-1)[0]];
  const [x, y] = [scale(low, high, PLOT.left, PLOT.right), scale(low, high, PLOT.foot, PLOT.top)];
  const grid = ticks.map(([value, text]) => [
    h("line", { class: "grid", x1: x(value), x2: x(value), y1: PLOT.top, y2: PLOT.foot }),
    h("line", { class: "grid", x1: PLOT.left, x2: PLOT.right, y1: y(value), y2: y(value) }),
    h("text", { x: x(value), y: PLOT.foot + 15 }, text),
    h("text", { class: "left", x: PLOT.left - 6, y: y(value) + 3 }, text),
  ]);
  const viewBox = `0 0 ${PLOT.width} ${PLOT.height}`;
  return h("svg", { class: "chart", viewBox, role: "img", "aria-label": `${up} by ${across}`, ...attributes?.(x) },
    h("g", null, grid),
    h("line", { class: "diagonal", x1: x(low), y1: y(low), x2: x(high), y2: y(high) }),
    h("text", { x: (PLOT.left + PLOT.right) / 2, y: PLOT.height - 5 }, across),
    h("text", { transform: `translate(10 ${PLOT.foot / 2}) rotate(-90)` }, up),
    h("g", null, marks(x, y, (points) => points.map((p) => `${x(p.x)},${y(p.y)}`).join(" "))));
}
