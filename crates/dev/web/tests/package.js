// Tests the npm package in a browser, without a bundler, and the demo page in `js/page` that uses it.

import { expect, expectSame, Kit } from "./js/kit.js";
import { quickSmokeTests } from "./js/smoke.js";

/** Returns the package's tests as `[name, body]` pairs. `best` is the best path that the browser offers. */
export function packageTests(best) {
  let kit;
  const smokeTests = quickSmokeTests.map(([name, run]) => [
    name,
    async () => run(await (kit ??= Kit.open(navigator.gpu, best))),
  ]);
  return [...smokeTests, ["worker", sortInWorker], ["page", () => visitPage(best)]];
}

async function sortInWorker() {
  const worker = new Worker("worker.js", { type: "module" });
  const { data } = await new Promise((onmessage, onerror) => Object.assign(worker, { onmessage, onerror }));
  worker.terminate();
  expect(ArrayBuffer.isView(data), data);
  expectSame("the array", data, [1, 2, 3]);
}

/**
 * Loads the demo page in a frame, and uses it as a visitor would: moves the slider, and runs the checks and the
 * benchmark.
 */
async function visitPage(best) {
  const frame = document.body.appendChild(document.createElement("iframe"));
  await new Promise((loaded) => Object.assign(frame, { onload: loaded, src: "/", width: 800, height: 900 }));
  const element = (id) => frame.contentDocument.getElementById(id);
  const status = element("status");
  const until = async (isReached) => {
    while (!isReached()) {
      expect(status.dataset.state !== "failed", `${status.textContent}\n${element("report").textContent}`);
      await new Promise((resume) => setTimeout(resume, 100));
    }
  };
  await until(() => status.dataset.state === "ready");
  element("points").value = "13";
  await until(() => /^8,192 points sorted.* in \d.* ms$/.test(element("time").value));
  element("largest").value = "14";
  element("run").click();
  await until(() => status.dataset.state === "done");

  const report = element("report").textContent;
  expect(report.includes("scatter: ok") && report.includes(`path: ${best}`), report);
  const figures = report
    .split("\n")
    .filter((line) => line.startsWith("{"))
    .map((line) => JSON.parse(line));
  expect(new Set(figures.map((it) => it.case)).size === 3 && figures.every((it) => it.us > 0), report);
  const dots = [...element("plot").querySelectorAll("circle")].filter((dot) => dot.cy.baseVal.value > 0);
  expect(dots.length === figures.length, `${dots.length} dots for ${figures.length} figures`);
  frame.remove();
}
