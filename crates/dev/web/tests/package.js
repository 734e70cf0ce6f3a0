// Tests the npm package in a browser, without a bundler.

import { expect, expectSame, Kit } from "./js/kit.js";
import { quickSmokeTests } from "./js/smoke.js";

/** Returns the package's tests as `[name, body]` pairs. `best` is the best path that the browser offers. */
export function packageTests(best) {
  let kit;
  const smokeTests = quickSmokeTests.map(([name, run]) => [
    name,
    async () => run(await (kit ??= Kit.open(navigator.gpu, best))),
  ]);
  return [...smokeTests, ["worker", sortInWorker]];
}

async function sortInWorker() {
  const worker = new Worker("worker.js", { type: "module" });
  const { data } = await new Promise((onmessage, onerror) => Object.assign(worker, { onmessage, onerror }));
  worker.terminate();
  expect(ArrayBuffer.isView(data), data);
  expectSame("the array", data, [1, 2, 3]);
}
