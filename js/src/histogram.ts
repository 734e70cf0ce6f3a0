// Implements `histogramArray`, which bins as NumPy does, on top of the `histogram` operation.
//
// The two differ in two ways, which this file makes up for on the CPU. NumPy's last bin includes its upper edge,
// whereas none of the operation's bins do. And NumPy finds the range of the values if the caller gives none.

import { classOf, safeLength } from "./arrays.js";
import type { Engine } from "./engine.js";
import { floatsOf } from "./floats.js";
import type { HelperOptions } from "./helper-options.js";
import type { NumberArray } from "./operands.js";

type Range = readonly [number, number];
type Bins = number | ArrayLike<number>;

export async function histogramArray(
  engine: Engine,
  input: NumberArray,
  bins: Bins,
  options: HelperOptions<"histogram">,
): Promise<Uint32Array<ArrayBuffer>> {
  classOf("input", input);
  const floats = floatsOf(input, options.type);
  const { top, ...binning } =
    typeof bins === "number" ? evenBins(bins, options.range, floats) : listedBins(bins, floats);
  const counts = new Uint32Array(safeLength(typeof bins === "number" ? bins : bins?.length - 1, 2 ** 30));
  // The last bin also holds the values on its upper edge, which the operation leaves out.
  const onTop = top === undefined ? 0 : occurrences(floats ?? (input as Int32Array), top);
  await engine.run("histogram", { ...options, ...binning, input, counts });
  counts[counts.length - 1]! += onTop;
  return counts;
}

/** The options that define the operation's bins. Invalid values are passed on unchanged, for the planner to report. */
interface Binning {
  bins: Bins;
  range?: Range;
  /** The upper edge of the last bin, if values that equal it have to be added to that bin. */
  top?: number | undefined;
}

/** The binning for a number of bins of equal width. `floats` is the input, if that holds floats. */
function evenBins(bins: number, given: Range | undefined, floats: ArrayLike<number> | undefined): Binning {
  const wanted = given === undefined ? floats && extentOf(floats) : given;
  // Without a range each integer is its own bin, as in NumPy's `bincount`.
  if (wanted === undefined) return { bins };
  const range = wanted?.length === 2 && wanted[0] === wanted[1] ? around(wanted[0]) : wanted;
  // For floats, the operation and NumPy both round even edges to the nearest `f32`.
  return { bins, range, top: floats && typeof range?.[1] === "number" ? Math.fround(range[1]) : range?.[1] };
}

/** The binning for a list of edges. `floats` is the input, if that holds floats. */
function listedBins(edges: ArrayLike<number>, floats: ArrayLike<number> | undefined): Binning {
  if (!Array.isArray(edges) && !ArrayBuffer.isView(edges)) return { bins: edges };
  // NumPy compares values with listed edges in double precision. Rounding each edge up to an `f32` gives the GPU's
  // `f32` comparisons the same outcomes.
  return { bins: floats ? Array.from(edges, ceilToF32) : edges, top: edges[edges.length - 1] };
}

/** The lowest and the highest finite value, or NumPy's default of `[0, 1]` if there is none. */
function extentOf(values: ArrayLike<number>): Range {
  let [low, high] = [Infinity, -Infinity];
  for (let index = 0; index < values.length; index++) {
    const value = values[index]!;
    if (!Number.isFinite(value)) continue;
    if (value < low) low = value;
    if (value > high) high = value;
  }
  return low <= high ? [low, high] : [0, 1];
}

/**
 * The range to use when both ends would be `value`. NumPy adds 0.5 on each side. The margin here is wider where 0.5
 * would be lost in rounding to `f32`.
 */
function around(value: number): Range {
  const margin = Math.max(0.5, Math.abs(value) * 2 ** -22);
  return [value - margin, value + margin];
}

/** The smallest `f32` that is not below `edge`. */
function ceilToF32(edge: number): number {
  if (typeof edge !== "number") return edge;
  const nearest = Float32Array.of(edge);
  // Stepping a float's bits by one gives its neighbour.
  if (nearest[0]! < edge) new Int32Array(nearest.buffer)[0]! += edge > 0 ? 1 : -1;
  return nearest[0]!;
}

function occurrences(values: ArrayLike<number>, wanted: number): number {
  let count = 0;
  for (let index = 0; index < values.length; index++) if (values[index] === wanted) count++;
  return count;
}
