// Runs a conformance case whose `op` is `spatial`. `crates/dev/cases/src/spatial.rs` documents the fields.

import { arrayOf } from "./elements.js";
import { blank, expect, expectSame } from "./kit.js";

/** The operations on a BVH, which the cases and `spatial.test.js` run. */
export const SPATIAL =
  "buildBvh refitBvh closestHits anyHits closestPoints nearest withinRadius overlaps overlappingPairs".split(" ");

const floats = (values) => arrayOf("f32", values);
const words = (length) => blank(Uint32Array, length);
const everyNth = (array, step, first) => array.filter((_, index) => index % step === first);
const isNear = (found, expected) =>
  found === expected || (expected < Infinity && Math.abs(found - expected) <= 1e-4 * (1 + expected));

/** Turns lists into sorted entries of a query and a primitive. */
function entriesOf(offsets, indices) {
  const listOf = (start, query) => Array.from(indices.slice(start, offsets[query + 1]), (it) => `${query} ${it}`);
  return Array.from(offsets.slice(0, -1), listOf).flat().toSorted();
}

async function checkLists(gpu, operation, options, queries, expected) {
  const [offsets, indices, total] = [queries + 1, expected.length, 1].map(words);
  await gpu.run(operation, { ...options, offsets, indices, total });
  expectSame("the total", total, [expected.length]);
  expectSame("the entries", entriesOf(offsets, indices), expected);
}

const QUERIES = {
  async rays(gpu, { nodes, primitives: triangles }, { rays: numbers, expected }) {
    const rayAt = (_, at) => [...numbers.slice(6 * at, 6 * at + 3), 0, ...numbers.slice(6 * at + 3, 6 * at + 6), "inf"];
    const [rays, hits] = [floats(expected.flatMap(rayAt)), blank(Float32Array, 4 * expected.length)];
    await gpu.run("closestHits", { nodes, triangles, rays, hits });
    expectSame("t", everyNth(hits, 4, 0), floats(expected), isNear);
    await gpu.run("anyHits", { nodes, triangles, rays, hits: hits.fill(NaN) });
    const isNoCloser = (any, closest) => any >= 0.999 * closest && Number.isFinite(any) === Number.isFinite(closest);
    expectSame("any t", everyNth(hits, 4, 0), floats(expected), isNoCloser);
  },

  async closest(gpu, { nodes, primitives: triangles }, { points, expected }) {
    const closest = blank(Float32Array, 8 * expected.length);
    await gpu.run("closestPoints", { nodes, triangles, points: floats(points), closest });
    expectSame("the distances", everyNth(closest, 8, 3), floats(expected), isNear);
  },

  async nearest(gpu, { nodes }, { points, k, expected }) {
    const neighbours = words(expected.length);
    await gpu.run("nearest", { nodes, points: floats(points), k, indices: neighbours });
    expectSame("the neighbours", neighbours, expected);
  },

  radius(gpu, { nodes }, { points, radius, offsets, expected }) {
    const options = { nodes, points: floats(points), radius };
    return checkLists(gpu, "withinRadius", options, points.length / 3, entriesOf(offsets, expected));
  },

  overlap(gpu, { nodes }, { boxes, offsets, expected }) {
    const options = { nodes, regions: { boxes: floats(boxes) } };
    return checkLists(gpu, "overlaps", options, boxes.length / 6, entriesOf(offsets, expected));
  },

  pairs(gpu, tree, { primitives, expected }) {
    const entries = everyNth(expected, 2, 0).map((lower, at) => `${expected[2 * at + 1]} ${lower}`);
    return checkLists(gpu, "overlappingPairs", tree, primitives.length / 6, entries.toSorted());
  },
};

export async function spatial({ gpu }, fields) {
  const [name, numbers] = { triangles: ["vertices", 9], boxes: ["boxes", 6], points: ["points", 3] }[fields.kind];
  const nodes = words(16 * Math.max(fields.primitives.length / numbers, 1));
  const treeOf = (coordinates) => ({ nodes, primitives: { [name]: floats(coordinates) } });
  await gpu.run("buildBvh", treeOf(fields.built_on ?? fields.primitives));
  if (fields.built_on) await gpu.run("refitBvh", treeOf(fields.primitives));

  // The header is the second node, and its fourth word is the number of leaves.
  const [report, count] = [blank(Uint8Array, gpu.bvhReportSize), 2 * nodes[11]];
  await gpu.run("inspectBvh", { format: "upsweep", tree: nodes, count, report });
  const { faults, leaves } = gpu.bvhReport(report);
  expect(faults.length === 0 && 2 * leaves === count, `the tree has ${leaves} leaves, and ${faults.length} faults`);
  await QUERIES[fields.query](gpu, treeOf(fields.primitives), fields);
}
