// Tests how the operations on a BVH take their options. The conformance cases test their results in depth.

import assert from "node:assert/strict";
import { test } from "node:test";
import { blank } from "./kit.js";
import { kitOf, refused } from "./node.js";

const { gpu } = await kitOf("portable");
const words = (length) => blank(Uint32Array, length);
const NONE = 0xffffffff;
// Points on the x axis, as `vec4f`. The third is not finite.
const points = Float32Array.of(0, 0, 0, 9, 7, 0, 0, 9, NaN, 0, 0, 9, 2, 0, 0, 9);

test("a sequence builds a temporary tree over an array's live points, and queries it", async () => {
  const cloud = await gpu.withCapacity({ bytes: 16 }, 4);
  const [nodes, offsets] = [gpu.temporary({ bytes: 32 }, 8), gpu.temporary("u32", 5)];
  const [indices, owners] = await Promise.all([9, 9].map((length) => gpu.withCapacity("u32", length)));
  const [leftOut, neighbours, distances] = [words(1), words(8), new Float32Array(8)];
  await gpu.run("sequence", {
    steps: [
      ["select", { type: { bytes: 16 }, values: points, flags: Uint32Array.of(1, 0, 1, 1), output: cloud }],
      ["buildBvh", { primitives: { points: cloud }, nodes, leftOut }],
      ["withinRadius", { nodes, points: cloud, radius: 1, offsets, indices, owners }],
      ["nearest", { nodes, points, stride: 16, k: 2, maxDistance: 5, indices: neighbours, distances }],
    ],
  });
  assert.deepEqual([...leftOut, ...(await gpu.read(indices)), ...(await gpu.read(owners))], [1, 0, 2, 0, 2]);
  assert.deepEqual([...neighbours], [0, 2, 2, NONE, NONE, NONE, 2, 0]);
  assert.deepEqual([...distances], [0, 2, 5, Infinity, Infinity, Infinity, 0, 2]);
});

test("padded boxes, a count, and a total that is clamped or not", async () => {
  const boxes = Float32Array.from([0, 0.5, 1, 0].flatMap((at) => [at, at, at, NaN, at + 1, at + 1, at + 1, NaN]));
  const tree = { primitives: { boxes, padded: true }, nodes: words(64), count: 3 };
  await gpu.run("buildBvh", tree);
  const [offsets, indices, total] = [5, 1, 1].map(words);
  await gpu.run("overlappingPairs", { ...tree, offsets, indices, total });
  assert.deepEqual([...offsets, ...indices, ...total], [0, 0, 1, 3, 3, 0, 3]);
  await gpu.run("overlappingPairs", { ...tree, offsets, indices, total, clamped: true });
  assert.deepEqual([...total], [1]);
});

test("the walks serve a kernel of the caller's own", async () => {
  const nodes = words(64);
  await gpu.run("buildBvh", { primitives: { points, stride: 16 }, nodes });
  const walks = await gpu.bvhWalks({
    walks: [
      { kind: "ray", prefix: "along", nodes: "nodes", test: "hit" },
      { kind: "point", prefix: "near", nodes: "nodes", test: "gap" },
      { kind: "overlap", prefix: "inside", nodes: "nodes", test: "mark" },
    ],
  });
  const kernel = `
    @group(0) @binding(0) var<storage> nodes: array<UpsBvhNode>;
    @group(0) @binding(1) var<storage> points: array<vec4f>;
    @group(0) @binding(2) var<storage, read_write> seen: array<u32>;
    fn hit(primitive: u32, ray: UpsBvhRay) -> f32 { return points[primitive].x - ray.origin.x; }
    fn gap(primitive: u32, point: vec3f) -> f32 { let to = points[primitive].xyz - point; return dot(to, to); }
    fn mark(primitive: u32) -> bool { seen[2] |= 1u << primitive; return true; }
    @compute @workgroup_size(1)
    fn main() {
      seen[0] = along_closest(UpsBvhRay(vec3f(1, 0, 0), 0, vec3f(1, 0, 0), 99)).primitive;
      seen[1] = near_closest(vec3f(6, 1, 0), 99).primitive;
      seen[2] = 0;
      inside_visit(vec3f(-1), vec3f(3));
    }`;
  const seen = words(3);
  await gpu.run("kernel", { kernel: kernel + walks, threads: 1, bindings: { nodes, points, seen } });
  assert.deepEqual([...seen], [3, 1, 0b1001]);
  const walk = { kind: "ray", prefix: "a b", nodes: "nodes", test: "hit" };
  await refused(gpu.bvhWalks({ walks: [walk] }), "prefix", /not a name/);
});

test("a wrong option is refused by its name", async () => {
  const build = (primitives, nodes = words(160)) => gpu.run("buildBvh", { primitives, nodes });
  await refused(build({}), "primitives", /`vertices`, `boxes` or `points`/);
  await refused(build({ points, boxes: points }), "primitives", /choose one/);
  await refused(build({ points: Float64Array.from(points) }), "points", /Float32Array/);
  await refused(build({ vertices: points, indices: points }), "indices", /Uint32Array/);
  await refused(build({ vertices: points, indices: Uint16Array.of(0, 1) }), "primitives", /three for each/);
  await refused(build({ points, stride: 3 }), "points", /at least 12/);
  await refused(build({ points, stride: 16, fieldOffset: 8 }), "primitives", /make them fit/);
  await refused(build({ points, stride: 16 }, words(8)), "nodes", /8/);
  const rays = { nodes: words(16), rays: new Float32Array(8), hits: words(4) };
  await refused(gpu.run("closestHits", { ...rays, triangles: { points } }), "triangles", /give triangles/);
  const integers = { ...rays, triangles: { vertices: points }, rays: words(8) };
  await refused(gpu.run("closestHits", integers), "rays", /Float32Array/);
});
