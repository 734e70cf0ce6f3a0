// An operation's code is downloaded when it is first used. These tests measure what a first argsort loads, in a plain
// page and through each bundler, and check that a first call behaves like any later one.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { kitOf, refused } from "./node.js";

/** The most bytes, gzipped, that may be loaded from `import` to the result of a first argsort. */
const LIMIT = 135_000;

const tool = (folder, name, ...rest) => execFileSync(resolve(`node_modules/.bin/${name}`), rest, { cwd: folder });

/** Writes a project whose module `src/index.js` imports the package as `from`, and runs `body`. */
function project(folder, from, body = "gpu.argsortArray(Float32Array.of(3, 1, 2))") {
  mkdirSync(`${folder}/src`, { recursive: true });
  writeFileSync(`${folder}/index.html`, '<script type="module" src="src/index.js"></script>');
  writeFileSync(
    `${folder}/src/index.js`,
    `import { Upsweep, requirements } from "${from}";
    globalThis.start = async (adapter) => {
      const gpu = await Upsweep.create(await adapter.requestDevice(requirements(adapter)));
      return ${body};
    };`,
  );
  return folder;
}

/** Runs the script `entry` with `page.js`. Returns the result, and the files under `folder` that were loaded for it. */
function visit(folder, entry) {
  const printed = execFileSync(process.execPath, ["page.js", resolve(folder), resolve(entry)], { encoding: "utf8" });
  return JSON.parse(printed.trim().split("\n").at(-1));
}

/** Each setting builds a project with no configuration, and returns the folder to serve and its first script. */
const SETTINGS = {
  "a plain page"() {
    const folder = project("plain", "./upsweep/index.js");
    cpSync("node_modules/upsweep", `${folder}/src/upsweep`, { recursive: true });
    return [folder, `${folder}/src/index.js`];
  },
  Vite() {
    const folder = project("with-vite", "upsweep");
    tool(folder, "vite", "build", "--logLevel", "error");
    const [entry] = readFileSync(`${folder}/dist/index.html`, "utf8").match(/assets\/[^"]*\.js/);
    return [`${folder}/dist`, `${folder}/dist/${entry}`];
  },
  async webpack() {
    const folder = resolve(project("with-webpack", "upsweep"));
    const { default: webpack } = await import("webpack");
    const statistics = await promisify(webpack)({
      mode: "production",
      context: folder,
      output: { path: `${folder}/dist` },
    });
    assert.deepEqual(statistics.compilation.errors, []);
    return [`${folder}/dist`, `${folder}/dist/main.js`];
  },
  esbuild() {
    const folder = project("with-esbuild", "upsweep");
    tool(
      folder,
      "esbuild",
      "src/index.js",
      "--bundle",
      "--minify",
      "--splitting",
      "--format=esm",
      "--outdir=dist",
      "--log-level=error",
    );
    return [`${folder}/dist`, `${folder}/dist/index.js`];
  },
};

for (const [name, build] of Object.entries(SETTINGS)) {
  test(`a first argsort loads at most ${LIMIT / 1000} KB with ${name}`, async (context) => {
    const { result, files } = visit(...(await build()));
    assert.deepEqual(result, [1, 2, 0]);
    assert.ok(files.length >= 2, `only ${files} was seen to load`);
    const total = (compress) => files.reduce((sum, file) => sum + compress(readFileSync(file)).length, 0);
    const [gzipped, names] = [total(gzipSync), files.map((file) => basename(file)).join(", ")];
    context.diagnostic(`${name}: ${gzipped} bytes with gzip and ${total(brotliCompressSync)} with Brotli, in ${names}`);
    assert.ok(gzipped <= LIMIT, `${gzipped} bytes`);
  });
}

test("esbuild without code splitting makes one file that works", () => {
  const folder = project("in-one-file", "upsweep");
  tool(folder, "esbuild", "src/index.js", "--bundle", "--outdir=dist", "--log-level=error");
  assert.deepEqual(visit(`${folder}/dist`, `${folder}/dist/index.js`).result, [1, 2, 0]);
});

test("Vite bundles a worker that uses the package", () => {
  const folder = project("with-worker", "upsweep");
  writeFileSync(`${folder}/index.html`, '<script type="module" src="main.js"></script>');
  writeFileSync(`${folder}/main.js`, 'new Worker(new URL("./src/index.js", import.meta.url), { type: "module" });');
  tool(folder, "vite", "build", "--logLevel", "error");
});

test("the WGSL compiler is loaded only for a caller's own WGSL", () => {
  const loadsCompiler = (body) => {
    const folder = project("plain", "./upsweep/index.js", body);
    return visit(folder, `${folder}/src/index.js`).files.some((file) => basename(file) === "wgsl.js");
  };
  const steps = '[["scan", { input }], ["sort", { keys: input }]]';
  const sequence = `((input) => gpu.run("sequence", { steps: ${steps} }).then(() => input))(Uint32Array.of(1, 2))`;
  assert.equal(loadsCompiler(sequence), false);
  assert.equal(
    loadsCompiler('gpu.selectArray(Uint32Array.of(1), "fn predicate(x: u32) -> bool { return true; }")'),
    true,
  );
});

test("the code of the rarer sorts is loaded for them, and for `load` and `warmUp`", () => {
  const loadsThem = (body) => {
    const folder = project("plain", "./upsweep/index.js", body);
    return visit(folder, `${folder}/src/index.js`).files.some((file) => basename(file) === "special_sort.js");
  };
  assert.equal(loadsThem("gpu.sortArray(Uint32Array.of(2, 1))"), false);
  assert.equal(loadsThem("gpu.sortArray(Uint8Array.of(2, 1))"), true);
  assert.equal(loadsThem('gpu.load("sort").then(() => [])'), true);
  assert.equal(loadsThem('gpu.warmUp("sort", { type: "u32", keys: gpu.temporary("u32", 2) }).then(() => [])'), true);
});

test("a module that does not download is an error that says so", () => {
  const folder = project(
    "incomplete",
    "./upsweep/index.js",
    "gpu.sortArray(Uint32Array.of(1)).catch((it) => [it.name, it.message])",
  );
  cpSync("node_modules/upsweep", `${folder}/src/upsweep`, { recursive: true, filter: (it) => !it.endsWith("sort.js") });
  assert.match(visit(folder, `${folder}/src/index.js`).result.join(), /^UpsweepError,.*sort.js does not download/);
});

// Each of the tests below is the first in this process to use its operation.

test("a first call reads its options and its arrays at once, and fills the caller's arrays", async () => {
  const { gpu } = await kitOf("portable");
  const [input, output] = [Uint32Array.of(3, 1, 2), new Uint32Array(3)];
  const options = { input: { buffer: input, length: 3 }, output, map: "fn map(x: u32) -> u32 { return 2 * x; }" };
  const done = gpu.run("scan", options);
  input.fill(0);
  Object.assign(options, { inclusive: true }).input.length = 1;
  await done;
  assert.deepEqual([...input, ...output], [0, 0, 0, 0, 6, 8]);
});

test("`scratchSize` estimates until the operation is loaded, and a plan works with any estimate", async () => {
  const kit = await kitOf("portable");
  const { gpu, device } = kit;
  const [keys, other] = [0, 1].map(() => device.createBuffer({ size: 2 ** 22, usage: 0x84 }));
  const calls = [
    ["sort", { type: "u32", keys }],
    ["sort", { type: "u32", keys, values: other }],
    ["argsort", { type: "f32", keys, indices: other }],
  ];
  const estimates = calls.map((call) => gpu.scratchSize(...call));
  await gpu.load("sort", "argsort");
  for (const [index, call] of calls.entries()) {
    const share = estimates[index] / gpu.scratchSize(...call);
    assert.ok(share >= 1 && share < 2, `the estimate is ${share} times the need`);
  }

  const options = { type: "f32", input: kit.buffer(Float32Array.of(0, 1)), weights: kit.buffer(Float32Array.of(2, 3)) };
  Object.assign(options, { weightType: "f32", bins: 2, counts: kit.buffer(new Float32Array(2)) });
  gpu.scratchSize("histogram", options);
  const plan = await gpu.histogram({ ...options, scratch: kit.buffer(new Uint32Array(1)) });
  kit.submit((encoder) => plan.record(encoder));
  assert.deepEqual([...(await kit.read(options.counts, Float32Array))], [2, 3]);
  await refused(gpu.load("shuffle"), "operation", /one of "sort"/);
});

test("`bvhReport` says how to get its decoder", async () => {
  const { gpu } = await kitOf("portable");
  assert.throws(() => gpu.bvhReport(new Uint8Array(gpu.bvhReportSize)), { message: /load\("inspectBvh"\)/ });
});
