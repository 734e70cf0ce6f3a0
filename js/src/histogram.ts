// Implements `histogramArray`, which bins as NumPy does, on top of the `histogram` operation.
//
// Unlike the operation by default, NumPy closes the last bin, finds the range of floats if the caller gives none, and
// compares with listed edges in double precision.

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
  // The operation compares narrower floats with edges that it has rounded to `f32`, and all else with the exact ones.
  const isRounded = floats !== undefined && input.BYTES_PER_ELEMENT < 8;
  const binning = typeof bins === "number" ? evenBins(bins, options.range, floats) : { bins };
  const counts = new Uint32Array(safeLength(typeof bins === "number" ? bins : bins?.length - 1, 2 ** 30));
  if (!isRounded || (!Array.isArray(bins) && !ArrayBuffer.isView(bins))) {
    const closed = typeof bins !== "number" || "range" in binning;
    await engine.run("histogram", { ...options, ...binning, closed, input, counts });
    return counts;
  }
  // NumPy compares values with listed edges in double precision. Rounding each edge up to an `f32` gives the GPU's
  // comparisons the same outcomes, except at the closed upper edge, whose values are therefore counted here.
  const edges = bins as ArrayLike<number>;
  const onTop = occurrences(floats, edges[edges.length - 1]!);
  await engine.run("histogram", { ...options, bins: Array.from(edges, ceilToF32), input, counts });
  counts[counts.length - 1]! += onTop;
  return counts;
}

/**
 * The options for a number of bins of equal width. `floats` is the input, if that holds floats. Invalid values are
 * passed on unchanged, for the planner to report.
 */
function evenBins(bins: number, given: Range | "auto" | undefined, floats: ArrayLike<number> | undefined): object {
  const wanted = given === undefined ? floats && extentOf(floats) : given;
  // Without a range each integer is its own bin, as in NumPy's `bincount`.
  if (wanted === undefined) return { bins };
  return {
    bins,
    range: wanted !== "auto" && wanted?.length === 2 && wanted[0] === wanted[1] ? around(wanted[0]) : wanted,
  };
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
