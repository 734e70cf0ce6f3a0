// Tests the package as its users meet it: the manual's first two programs, the types, a bundler and other runtimes.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

const [firstProgram, frame] = readFileSync("javascript.md", "utf8").match(/(?<=```js\n).*?(?=```)/gs);

const run = (program, ...rest) =>
  execFileSync(program, rest, { encoding: "utf8", env: { ...process.env, NO_COLOR: "1" } });
const tool = (name, ...rest) => run(`node_modules/.bin/${name}`, ...rest);

/** Writes `source` to the file `name`, runs it in Node, and returns what it prints. */
function printed(name, source) {
  writeFileSync(name, source);
  return run(process.execPath, name).trim();
}

test("the package has no dependencies", (context) => {
  const manifest = JSON.parse(readFileSync("node_modules/upsweep/package.json"));
  assert.deepEqual(
    Object.keys(manifest).filter((key) => /dependencies/i.test(key)),
    [],
  );
  const files = readdirSync("node_modules/upsweep").map((file) => readFileSync(`node_modules/upsweep/${file}`));
  context.diagnostic(`${files.reduce((sum, file) => sum + gzipSync(file).length, 0)} bytes gzipped, file by file`);
});

test("the manual's first program prints a sorted array", () => {
  assert.equal(printed("first.js", firstProgram), "Float32Array(3) [ 1, 2, 3 ]");
});

test("the manual's frame draws three.js's sprites from back to front", () => {
  const source = `import { canvas, checkFrames } from "./three.js";
    ${frame}
    await checkFrames({ renderer, camera, frame, positions, order });`;
  assert.equal(printed("frame.js", source), "both frames are right");
});

test("the types accept correct calls and refuse wrong ones", () => {
  tool("tsc", "--noEmit", "--strict", "--target", "es2022", "--module", "nodenext", "--types", "", "types.ts");
});

test("Vite bundles the package with no configuration", () => {
  mkdirSync("app", { recursive: true });
  writeFileSync("app/index.html", '<script type="module" src="main.js"></script>');
  writeFileSync("app/main.js", `import { Upsweep } from "upsweep";\nglobalThis.Upsweep = Upsweep;`);
  tool("vite", "build", "app", "--logLevel", "error");
  const [bundle, ...others] = readdirSync("app/dist/assets");
  assert.deepEqual(others, []);
  const page = "globalThis.document = { createElement: () => ({ relList: { supports: () => true } }) };";
  const program = firstProgram.replace(
    /import .* from "upsweep";/,
    `import { requirements } from "upsweep";\n${page}\nawait import("./app/dist/assets/${bundle}");`,
  );
  assert.equal(printed("bundled.js", program), "Float32Array(3) [ 1, 2, 3 ]");
});

test("the package runs in a worker", () => {
  writeFileSync("worker.js", firstProgram);
  const source = 'import { Worker } from "node:worker_threads";\nnew Worker("./worker.js");';
  assert.equal(printed("parent.js", source), "Float32Array(3) [ 1, 2, 3 ]");
});

test("the package runs in Deno, with no permission", () => {
  assert.equal(
    tool("deno", "run", "--unstable-webgpu", "--no-prompt", "--cached-only", "deno.js").trim(),
    "the smoke tests passed",
  );
});
