// Plots elements per second against length, both on logarithmic axes.

const compact = new Intl.NumberFormat("en", { notation: "compact" });
const colourOf = (index) => `color: var(--series-${index})`;

/**
 * Draws `timings`, each `{ label, log2_n, us }`, into `svg`, and names their series in `legend`. One unit is one CSS
 * pixel, so that the text is as large on a phone as on a desktop. Call this again when the size of `svg` changes.
 */
export function plot(svg, legend, timings) {
  const add = (name, attributes, text = "") => {
    const element = document.createElementNS(svg.namespaceURI, name);
    Object.entries(attributes).forEach(([key, value]) => element.setAttribute(key, value));
    element.textContent = text;
    svg.append(element);
  };
  svg.replaceChildren();
  legend.replaceChildren();
  if (timings.length === 0) return;

  const { width, height } = svg.getBoundingClientRect();
  const [left, right, top, bottom] = [48, width - 20, 36, height - 44];
  const decade = ({ log2_n, us }) => Math.log10((2 ** log2_n / us) * 1e6);
  const lengths = [...new Set(timings.map((it) => it.log2_n))];
  const [first, last] = [Math.min(...lengths), Math.max(...lengths)];
  const low = Math.floor(Math.min(...timings.map(decade)));
  const high = Math.floor(Math.max(...timings.map(decade))) + 1;
  const x = (log2_n) => left + ((right - left) * (log2_n - first)) / (last - first || 1);
  const y = (value) => bottom - ((bottom - top) * (value - low)) / (high - low);

  add("text", { x: 0, y: 14 }, "elements per second");
  add("text", { x: (left + right) / 2, y: height - 4, "text-anchor": "middle" }, "elements");
  for (let value = low; value <= high; value++) {
    add("line", { class: "grid", x1: left, x2: right, y1: y(value), y2: y(value) });
    add("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, compact.format(10 ** value));
  }
  for (const log2_n of lengths) {
    add("text", { x: x(log2_n), y: bottom + 20, "text-anchor": "middle" }, `2^${log2_n}`);
  }
  [...new Set(timings.map((it) => it.label))].forEach((label, index) => {
    const style = colourOf(index);
    const places = timings.filter((it) => it.label === label).map((it) => [x(it.log2_n), y(decade(it))]);
    add("polyline", { points: places.join(" "), style });
    places.forEach(([cx, cy]) => add("circle", { cx, cy, r: 3.5, style }));
    legend.append(Object.assign(document.createElement("span"), { textContent: `● ${label}`, style }));
  });
}
