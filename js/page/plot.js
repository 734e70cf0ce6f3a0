// Plots elements per second against length, both on logarithmic axes.

const [WIDTH, HEIGHT] = [720, 360];
const [LEFT, RIGHT, TOP, BOTTOM] = [60, WIDTH - 100, 36, HEIGHT - 44];
const COLOURS = ["#0072b2", "#d55e00", "#009e73"];

/** Draws `series`, each `{ label, points: [{ log2_n, us }] }`, into `svg`. */
export function plot(svg, series) {
  const add = (name, attributes, text = "") => {
    const element = document.createElementNS(svg.namespaceURI, name);
    Object.entries(attributes).forEach(([key, value]) => element.setAttribute(key, value));
    element.textContent = text;
    svg.append(element);
  };
  const decade = ({ log2_n, us }) => Math.log10((2 ** log2_n / us) * 1e6);
  const all = series.flatMap(({ points }) => points);
  const lengths = [...new Set(all.map((point) => point.log2_n))];
  const [first, last] = [Math.min(...lengths), Math.max(...lengths)];
  const low = Math.floor(Math.min(...all.map(decade)));
  const high = Math.floor(Math.max(...all.map(decade))) + 1;
  const x = (log2_n) => LEFT + ((RIGHT - LEFT) * (log2_n - first)) / (last - first || 1);
  const y = (value) => BOTTOM - ((BOTTOM - TOP) * (value - low)) / (high - low);
  const compact = new Intl.NumberFormat("en", { notation: "compact" });

  svg.replaceChildren();
  svg.setAttribute("viewBox", `0 0 ${WIDTH} ${HEIGHT}`);
  add("text", { x: 0, y: 14 }, "elements per second");
  add("text", { x: (LEFT + RIGHT) / 2, y: HEIGHT - 4, "text-anchor": "middle" }, "elements");
  for (let value = low; value <= high; value++) {
    add("line", { class: "grid", x1: LEFT, x2: RIGHT, y1: y(value), y2: y(value) });
    add("text", { x: LEFT - 10, y: y(value) + 4, "text-anchor": "end" }, compact.format(10 ** value));
  }
  for (const log2_n of lengths) {
    add("text", { x: x(log2_n), y: BOTTOM + 20, "text-anchor": "middle" }, `2^${log2_n}`);
  }
  series.forEach(({ label, points }, index) => {
    const colour = COLOURS[index % COLOURS.length];
    const places = points.map((point) => [x(point.log2_n), y(decade(point))]);
    add("polyline", { points: places.join(" "), stroke: colour });
    places.forEach(([cx, cy]) => add("circle", { cx, cy, r: 3.5, fill: colour }));
    add("text", { x: RIGHT + 16, y: TOP + 4 + 20 * index, fill: colour }, label);
  });
}
