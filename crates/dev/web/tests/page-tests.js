// Tests the web page of `js/page`, above all what it reports when something goes wrong.
//
// The tests that need a device share one visit, so that each kernel is compiled once. Only the first of them runs every
// check, and on the real clock.

import { expect, Kit } from "./js/kit.js";
import { LONG_CHECKS } from "./sort-checks.js";
import { Visit } from "./visit.js";

const IDLE_CONTROLS = "points sorted run largest portable copy";

/** Returns the page's tests as `[name, body]` pairs. `best` is the best path that the browser offers. */
export function pageTests(best, isQuick) {
  let shared;
  const onSharedVisit = ([name, body]) => [
    name,
    async () => {
      const visit = await (shared ??= Visit.open());
      // The picture would take the software driver's time from the test.
      if (name !== "slider") visit.element("points").value = "10";
      await body(visit, best).finally(() => visit.restore());
    },
  ];
  const withDevice = {
    slider,
    whole_run: wholeRun,
    wrong_sort: wrongSort,
    gpu_error: gpuError,
    slow_adapter: slowAdapter,
    stop,
    refused_copy: refusedCopy,
    // The last two leave their mark on every later report of the visit.
    error_outside_a_step: errorOutsideAStep,
    lost_device: lostDevice,
  };
  // The page would find a software driver too slow for its long checks, so they are called directly.
  let kit;
  const longChecks = Object.entries(isQuick ? {} : LONG_CHECKS).map(([name, { check }]) => [
    name.replaceAll(/\W/g, "_"),
    async () => void (await check((await (kit ??= Kit.open(navigator.gpu, best))).gpu)),
  ]);
  const withoutDevice = { no_webgpu: noWebGpu, no_adapter: noAdapter };
  return [...Object.entries(withoutDevice), ...Object.entries(withDevice).map(onSharedVisit), ...longChecks];
}

function expectMatches(text, ...patterns) {
  for (const pattern of patterns) expect(pattern.test(text), `${pattern} is not in:\n${text}`);
}

function expectControls(visit, ids) {
  expect(visit.usableControls === ids, `the usable controls are: ${visit.usableControls}`);
}

function expectKernels(visit, names) {
  for (const name of names.split(" ")) expect(visit.kernels.has(`ups_${name}`), `no check uses ups_${name}`);
}

/** Leaves out all checks but the scan's, and makes each timed batch seem to take `milliseconds`. */
async function shorten(visit, milliseconds = 200) {
  const { CHECKS } = await visit.import("checks.js");
  for (const name of Object.keys(CHECKS)) if (name !== "scan") visit.replace(CHECKS, name, undefined);
  let now = 0;
  visit.replace(visit.page.performance, "now", () => (now += milliseconds));
}

/** Calls `interfere` with the data of each `writeBuffer` during the step `name`, and writes what it returns. */
function duringStep(visit, name, interfere) {
  const { queue } = visit.device;
  const write = queue.writeBuffer.bind(queue);
  visit.replace(queue, "writeBuffer", (buffer, offset, data, ...rest) =>
    write(buffer, offset, (visit.text("status") === `Running ${name}…` && interfere(data)) || data, ...rest),
  );
}

/** Expects a notice in the picture's place, within the screen, and no control that would do nothing. */
function expectNotice(visit, ...patterns) {
  const { top, bottom, height } = visit.element("notice").getBoundingClientRect();
  expect(height > 0 && top > -1 && bottom < visit.page.innerHeight + 1, `the notice spans ${top} to ${bottom} px`);
  expect(!visit.element("picture").checkVisibility(), "the picture is still there");
  expectMatches(visit.text("notice"), ...patterns);
  expectControls(visit, "reload copy");
}

async function noWebGpu() {
  const visit = await Visit.open((page) => delete page.Navigator.prototype.gpu);
  expectNotice(visit, /has no WebGPU/, /Open this page in/);
  expectMatches(await visit.copy(), /^browser: Mozilla/m, /Verdict: NOT RUN. This browser has no WebGPU/);
  visit.close();
}

async function noAdapter() {
  const visit = await Visit.open((page) => (page.GPU.prototype.requestAdapter = async () => null));
  expectNotice(visit, /offers no GPU/, /graphics acceleration/);
  expectMatches(await visit.copy(), /Verdict: NOT RUN. .*offers no GPU/);
  visit.close();
}

async function slider(visit) {
  const isTimed = (count) => new RegExp(`^${count} points sorted.* in \\d.* ms$`).test(visit.text("time"));
  const move = (value) => {
    visit.element("points").value = value;
    visit.element("points").dispatchEvent(new visit.page.Event("input", { bubbles: true }));
  };
  // Both of the picture's stopwatches are made to read `milliseconds`.
  let [milliseconds, now] = [1000, 0];
  visit.replace(visit.page.performance, "now", () => (now += milliseconds));
  visit.replace(visit.page, "BigInt64Array", function () {
    return [0n, BigInt(milliseconds * 1e6)];
  });
  move(11);
  await visit.until(() => isTimed("2,048"));
  milliseconds = 3;
  move(10);
  await visit.until(() => isTimed("1,024"));
  expectMatches(visit.text("time"), / in 3.00 ms$/);
}

async function wholeRun(visit, best) {
  visit.start(14);
  const report = await visit.copy();
  const { CHECKS } = await visit.import("checks.js");
  expectMatches(
    report,
    /^version: \d/m,
    new RegExp(`^path: ${best}$`, "m"),
    ...Object.keys(CHECKS).map((name) => new RegExp(`^ok  ${name}$`, "m")),
    /^ok  sort pairs at 2\^12 +[\d.]+ [µm]s$/m,
    /^skipped 64-bit sort by CDF: needs a run up to 2\^22$/m,
    /Verdict: PASSED IN PART. \d+ results agreed with the CPU. These were skipped: [^.]*\.\n/,
  );
  expectKernels(visit, "sort_few_rows sort_lines sort_segments unordered_pass onesweep sort_group");
  expectControls(visit, IDLE_CONTROLS);

  const dots = [...visit.element("plot").querySelectorAll("circle")].filter((dot) => dot.cy.baseVal.value > 0);
  // A busy machine may be too slow for the second length, so the number of times varies.
  const times = report.match(/^ok .* [µm]s$/gm);
  expect(times.length >= 3 && dots.length === times.length, `${dots.length} dots for ${times.length} times`);
  for (const label of visit.element("plot").querySelectorAll("text")) {
    expect(label.getBoundingClientRect().height >= 12, `the label ${label.textContent} is too small to read`);
  }
  const { scrollWidth, clientWidth } = visit.page.document.documentElement;
  expect(scrollWidth <= clientWidth, `the page is ${scrollWidth} px wide`);
}

async function wrongSort(visit) {
  await shorten(visit);
  duringStep(visit, "sort keys at 2^12", (data) => data.length === 2 ** 12 && data.with(5, 0));
  visit.start(14);
  expectMatches(
    await visit.copy(),
    /^FAILED sort keys at 2\^12: wrong result: output element 0 of 4096 is 0, not \d+$/m,
    /^ok  sort keys at 2\^14/m,
    /Verdict: FAILED. These failed: sort keys at 2\^12\. /,
  );
  expectMatches(visit.text("status"), /^FAILED.*sort keys at 2\^12.*file it as a bug/);
}

async function gpuError(visit) {
  await shorten(visit);
  duringStep(visit, "scan at 2^14", () => void visit.device.createBuffer({ size: 4, usage: 0 }));
  visit.start(14);
  expectMatches(await visit.copy(), /^FAILED scan at 2\^14: GPU error: .*usage/im, /Verdict: FAILED.*scan at 2\^14/);
}

async function slowAdapter(visit) {
  await shorten(visit, 300);
  visit.start(24);
  const verdict = /PASSED IN PART.*skipped: scan at 2\^14 to 2\^24; sort keys at 2\^14 to 2\^24; sort pairs at/;
  expectMatches(
    await visit.copy(),
    /^skipped sort keys at 2\^14 to 2\^24: too slow on this GPU$/m,
    /^skipped 32-bit sort by top bits: the timed sorts ended at 2\^12$/m,
    verdict,
  );
  expectMatches(visit.text("status"), verdict);
}

async function stop(visit) {
  await shorten(visit);
  visit.start(24);
  expectControls(visit, "stop copy");
  expectMatches(visit.text("report"), /Verdict: UNFINISHED. Still running: the probe.\n$/);
  duringStep(visit, "scan at 2^12", () => visit.element("stop").click());
  expectMatches(await visit.copy(), /^ok  scan at 2\^12/m, /Verdict: STOPPED. The run ended at: scan at 2\^14/);
  expectControls(visit, IDLE_CONTROLS);
}

async function refusedCopy(visit) {
  visit.start(14);
  visit.element("stop").click();
  await visit.copy();
  visit.replace(visit.page.navigator.clipboard, "writeText", () => Promise.reject(new Error("not allowed")));
  visit.element("copy").click();
  await visit.until(() => visit.text("copied").includes("by hand"));
  expectMatches(visit.page.getSelection().toString(), /Verdict: STOPPED/);
}

async function errorOutsideAStep(visit) {
  visit.page.console.warn("a kernel takes the portable path");
  visit.device.createBuffer({ size: 4, usage: 0 });
  await visit.until(() => visit.text("report").includes("GPU error"));
  const verdict = /Verdict: FAILED.*1 other error.*1 warning/;
  expectMatches(await visit.copy(), /^a kernel takes the portable path$/m, /^GPU error: .*usage/im, verdict);
}

/** Loses the device during a run, reloads, and loses the new device while the page is idle. */
async function lostDevice(visit) {
  await shorten(visit);
  duringStep(visit, "scan at 2^14", () => visit.device.destroy());
  visit.start(14);
  const report = await visit.copy();
  expectNotice(visit, /device was lost/, /reload/);
  expectMatches(report, /^ok  scan at 2\^12/m, /Verdict: FAILED. The device was lost. The run ended at: scan at 2\^14/);
  expect(!/^FAILED/m.test(report), `the loss is blamed on a kernel:\n${report}`);

  visit.restore();
  visit.device = undefined;
  await visit.reload();
  await visit.until(() => visit.device && visit.text("time").includes("sorted"));
  expectControls(visit, IDLE_CONTROLS.replace(" copy", ""));
  visit.device.destroy();
  await visit.until(() => visit.state === "failed");
  expectNotice(visit, /device was lost/);
  expectMatches(await visit.copy(), /Verdict: FAILED. The device was lost.\n/);
  visit.close();
}
