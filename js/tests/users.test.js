// Tests the package as its users meet it: the manual's programs, the types, and other runtimes.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";

const [firstProgram, frame, arrays, sequence] = readFileSync("node_modules/upsweep/javascript.md", "utf8").match(
  /(?<=```js\n).*?(?=```)/gs,
);

const run = (program, ...rest) =>
  execFileSync(program, rest, { encoding: "utf8", env: { ...process.env, NO_COLOR: "1" } });
const tool = (name, ...rest) => run(`node_modules/.bin/${name}`, ...rest);

/** Writes `source` to the file `name`, runs it in Node, and returns what it prints. */
function printed(name, source) {
  writeFileSync(name, source);
  return run(process.execPath, name).trim();
}

test("the package has no dependencies", () => {
  const manifest = JSON.parse(readFileSync("node_modules/upsweep/package.json"));
  assert.deepEqual(
    Object.keys(manifest).filter((key) => /dependencies/i.test(key)),
    [],
  );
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

test("the manual's arrays and sequence give what it says", () => {
  const source = firstProgram.replace(/console.log.*/, () => `${arrays}\n${sequence}`);
  assert.equal(printed("arrays.js", source), "Float32Array(2) [ 0.25, 0.5 ]\nFloat32Array(2) [ 0.25, 0.0625 ]");
});

for (const [version, folder] of [
  ["7", "typescript"],
  ["5.9", "typescript-5"],
]) {
  test(`in TypeScript ${version}, the types accept correct calls and refuse wrong ones`, () => {
    // TypeScript 5.9 lacks WebGPU's types.
    const types = folder === "typescript" ? "" : "@webgpu/types";
    const flags = ["--noEmit", "--strict", "--target", "es2022", "--module", "nodenext", "--types", types];
    run(process.execPath, `node_modules/${folder}/bin/tsc`, ...flags, "types.ts");
  });
}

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
