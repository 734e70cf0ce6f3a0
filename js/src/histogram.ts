// `histogramArray`, which bins as NumPy does. The operation's own bins are all open at the top.

import { classOf, room } from "./arrays.js";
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
): Promise<Uint32Array> {
  classOf("input", input);
  const floats = floatsOf(input, options.type);
  const { top, ...binning } = typeof bins === "number" ? evenBins(bins, options.range, floats) : listedBins(bins, floats);
  const counts = new Uint32Array(room(typeof bins === "number" ? bins : bins?.length - 1, 2 ** 30));
  // The last bin also holds the values on its upper edge, which the operation leaves out.
  const onTop = top === undefined ? 0 : occurrences(floats ?? (input as Int32Array), top);
  await engine.run("histogram", { ...options, ...binning, input, counts });
  counts[counts.length - 1]! += onTop;
  return counts;
}

/** The options that give the operation its bins, and the upper edge of the last. Wrong ones pass to the planner. */
interface Binning {
  bins: Bins;
  range?: Range;
  top?: number | undefined;
}

function evenBins(bins: number, given: Range | undefined, floats: ArrayLike<number> | undefined): Binning {
  const wanted = given === undefined ? floats && extentOf(floats) : given;
  // Without a range each integer is its own bin, as in NumPy's `bincount`.
  if (wanted === undefined) return { bins };
  const range = wanted?.length === 2 && wanted[0] === wanted[1] ? around(wanted[0]) : wanted;
  // For floats, the operation and NumPy both round even edges to the nearest `f32`.
  return { bins, range, top: floats && typeof range?.[1] === "number" ? Math.fround(range[1]) : range?.[1] };
}

function listedBins(edges: ArrayLike<number>, floats: ArrayLike<number> | undefined): Binning {
  if (!Array.isArray(edges) && !ArrayBuffer.isView(edges)) return { bins: edges };
  // NumPy compares floats with listed edges exactly, which for an `f32` is the same as rounding the edges up.
  return { bins: floats ? Array.from(edges, ceilToF32) : edges, top: edges[edges.length - 1] };
}

/** The lowest and the highest finite value, or NumPy's range for no values. */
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

/** NumPy's range for one value, but wider where an `f32` could not tell its ends from that value. */
function around(value: number): Range {
  const margin = Math.max(0.5, Math.abs(value) * 2 ** -22);
  return [value - margin, value + margin];
}

function ceilToF32(edge: number): number {
  if (typeof edge !== "number") return edge;
  const nearest = Float32Array.of(edge);
  if (nearest[0]! < edge) new Int32Array(nearest.buffer)[0]! += edge > 0 ? 1 : -1;
  return nearest[0]!;
}

function occurrences(values: ArrayLike<number>, wanted: number): number {
  let count = 0;
  for (let index = 0; index < values.length; index++) if (values[index] === wanted) count++;
  return count;
}
