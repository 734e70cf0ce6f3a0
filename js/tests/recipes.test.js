// Runs the code of `docs/javascript-recipes.md` against the real libraries. Each recipe is also run with the mistake
// that it avoids, to show that the mistake is real.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";
import * as arrow from "apache-arrow";
import * as THREE from "three";
import { canvas } from "./fake-browser.js";
import { randomWords } from "./kit.js";
import { kitOf } from "./node.js";
import { bigramModel } from "./onnx-model.js";

const manual = readFileSync("node_modules/upsweep/javascript-recipes.md", "utf8");
const [arrowRecipe, babylonRecipe, onnxRecipe, threeRecipe] = manual.match(/(?<=```js\n).*?(?=```)/gs);

/**
 * Imports `recipe` as a module that exports `names`. The module also exports `mistaken`, a copy of the recipe's
 * function `mistake.in` in which the text `mistake.from` is replaced by `mistake.to`.
 */
function load(file, recipe, names, mistake) {
  const [original] = recipe.match(new RegExp(`^(async )?function ${mistake.in}\\(.*?^}`, "ms"));
  const copy = original.replace(mistake.from, mistake.to);
  assert.notEqual(copy, original);
  writeFileSync(file, `${recipe}\nexport { ${names} };\nexport const mistaken = ${copy};`);
  return import(`./${file}`);
}

const numbersOf = (column) => [...column].filter((value) => value !== null);

test("the Arrow recipe drops the nulls of whole, sliced and chunked columns", async () => {
  const mistake = { in: "withoutNulls", from: "validity(chunk)", to: "chunk.nullBitmap" };
  const { withoutNulls, mistaken } = await load("arrow-recipe.js", arrowRecipe, "withoutNulls", mistake);
  const { gpu } = await kitOf("tuned");
  const columnOf = (type, from) =>
    arrow.vectorFromArray(
      Array.from(randomWords(1001), (word) => (word % 3 ? from(1 + (word % 999)) : null)),
      type,
    );
  const prices = columnOf(new arrow.Float32(), Number);
  const [full, empty] = [[1, 2, 3], [null, null]].map((values) => arrow.vectorFromArray(values, prices.type));
  const chunked = prices.slice(5, 77).concat(full, empty, prices.slice(900));
  const columns = [
    prices,
    ...[1, 7, 8, 13, 32, 1001].map((start) => prices.slice(start)),
    prices.slice(3, 500).slice(6, 17),
    chunked,
    arrow.tableFromIPC(arrow.tableToIPC(new arrow.Table({ chunked }))).getChild("chunked").slice(3),
    columnOf(new arrow.Float64(), Number).slice(11),
    columnOf(new arrow.Int64(), BigInt).slice(11),
  ];
  for (const column of columns) assert.deepEqual([...(await withoutNulls(gpu, column))], numbersOf(column));

  assert.ok(prices.toArray().includes(0) && !numbersOf(prices).includes(0));
  assert.deepEqual([...(await mistaken(gpu, prices))], numbersOf(prices));
  assert.notDeepEqual([...(await mistaken(gpu, prices.slice(13)))], numbersOf(prices.slice(13)));
});

test("the Babylon.js recipe sorts this frame's depths, and without its flush the last frame's", async () => {
  Object.assign(globalThis, { canvas });
  const mistake = { in: "sortPoints", from: "engine.flushFramebuffer();", to: "" };
  const names = "engine, count, points, order, sortPoints";
  const recipe = await load("babylon-recipe.js", babylonRecipe, names, mistake);
  const { engine, count, points, order, sortPoints, mistaken } = recipe;
  // The points lie along the x axis, at the whole numbers below `count` in a shuffled order.
  const xs = Array.from({ length: count }, (_, index) => (index * 1237) % count);
  points.update(new Float32Array(xs.flatMap((x) => [x, 0, 0, 0])));
  const drawnXs = async (sort, eyeX) => {
    engine.beginFrame();
    sort({ x: eyeX, y: 0, z: 0 });
    const read = order.read();
    engine.endFrame();
    return Array.from(new Uint32Array((await read).buffer), (index) => xs[index]);
  };
  const [rising, falling] = [xs.toSorted((a, b) => a - b), xs.toSorted((a, b) => b - a)];
  assert.deepEqual(await drawnXs(sortPoints, count), rising);
  assert.deepEqual(await drawnXs(sortPoints, -1), falling);
  assert.deepEqual(await drawnXs(mistaken, count), falling);
});

test("the onnxruntime-web recipe draws from the vocabulary, and with the whole buffer from beyond it", async () => {
  // Otherwise Node spends half a minute optimizing the library's WebAssembly, and does not exit until it has finished.
  setFlagsFromString("--liftoff-only");
  const ort = await import("onnxruntime-web/webgpu");
  // Node can neither fetch a file nor start the library's web workers.
  ort.env.wasm.wasmBinary = readFileSync("node_modules/onnxruntime-web/dist/ort-wasm-simd-threaded.asyncify.wasm");
  ort.env.wasm.numThreads = 1;
  // Each id has one likely token. Its logit is far below zero, as logits often are, so the pool's zeros outweigh it.
  const [vocabulary, likely] = [300, [17, 299, 0]];
  const table = new Float32Array(likely.length * vocabulary).fill(-100);
  likely.forEach((token, id) => (table[id * vocabulary + token] = -50));
  globalThis.model = bigramModel(table, vocabulary);

  const mistake = { in: "nextToken", from: /logits: \{.*\}/, to: "logits: logits.gpuBuffer" };
  const { nextToken, mistaken } = await load("onnx-recipe.js", onnxRecipe, "nextToken", mistake);
  const feeds = (...ids) => ({ ids: new ort.Tensor("int32", ids, [1, ids.length]) });
  const stray = await mistaken(feeds(0));
  assert.ok(stray >= vocabulary && stray !== 0xffffffff, `the token is ${stray}`);
  for (const ids of [[0], [1], [1, 0, 2], [2, 1]]) assert.equal(await nextToken(feeds(...ids)), likely[ids.at(-1)]);
});

test("the three.js recipe hits what three.js's own raycaster does, and without the offset bounds the normals", async () => {
  const mistake = { in: "primitivesOf", from: "4 * offset", to: "0" };
  const recipe = await load("three-recipe.js", threeRecipe, "raycaster, primitivesOf", mistake);
  const { raycaster, primitivesOf, mistaken } = recipe;
  const { gpu } = await kitOf("tuned");
  const indexed = new THREE.TorusKnotGeometry(1, 0.3, 50, 9);
  const interleaved = indexed.clone();
  const { position, normal } = indexed.attributes;
  const records = Array.from({ length: position.count }, (_, at) =>
    [normal, position].flatMap((it) => [it.getX(at), it.getY(at), it.getZ(at)]),
  );
  const data = new THREE.InterleavedBuffer(new Float32Array(records.flat()), 6);
  interleaved.setAttribute("position", new THREE.InterleavedBufferAttribute(data, 3, 3));
  const wide = indexed.clone().setIndex(new THREE.Uint32BufferAttribute(indexed.index.array, 1));
  const quantised = indexed.clone();
  const shorts = Int16Array.from(position.array, (it) => 16_000 * it);
  quantised.setAttribute("position", new THREE.BufferAttribute(shorts, 3, true));
  const rays = Array.from({ length: 100 }, (_, at) => {
    const origin = new THREE.Vector3(Math.sin(at), Math.cos(3 * at), 5);
    return new THREE.Ray(origin, new THREE.Vector3(0.01, 0.02, -1).normalize());
  });
  for (const geometry of [indexed, interleaved, wide, quantised, indexed.toNonIndexed()]) {
    const mesh = new THREE.Mesh(geometry, new THREE.MeshBasicMaterial({ side: THREE.DoubleSide }));
    const expected = rays.map((ray) => new THREE.Raycaster(ray.origin, ray.direction).intersectObject(mesh)[0]);
    const hits = await (await raycaster(gpu, geometry))(rays);
    assert.ok(hits.filter(Boolean).length > 20 && hits.includes(undefined));
    assert.deepEqual(
      hits.map((it) => it?.faceIndex),
      expected.map((it) => it?.faceIndex),
    );
    assert.ok(hits.every((it, at) => !it || Math.abs(it.distance - expected[at].distance) < 1e-4));
  }

  const lowerCornerBy = async (make) => {
    const nodes = new Float32Array(16 * (indexed.index.count / 3));
    await gpu.run("buildBvh", { primitives: await make(gpu, interleaved), nodes });
    return [...nodes.subarray(0, 3)];
  };
  const corner = [...new THREE.Box3().setFromBufferAttribute(position).min];
  assert.deepEqual(await lowerCornerBy(primitivesOf), corner);
  assert.notDeepEqual(await lowerCornerBy(mistaken), corner);
});
