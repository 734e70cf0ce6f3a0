// The demo page's main script. It starts the animated picture, and runs the checks and the benchmark on request.

import { requirements, Upsweep } from "upsweep";
import { CASES, measure } from "./benchmark.js";
import { CHECKS } from "./checks.js";
import { createPicture } from "./picture.js";
import { plot } from "./plot.js";

const SMALLEST_LOG2_N = 12;
// The benchmark stops after a run this slow, because the next length could trip the system's GPU watchdog.
const SLOWEST_MICROSECONDS = 200_000;

const element = (id) => document.getElementById(id);

function setStatus(state, text) {
  element("status").dataset.state = state;
  element("status").textContent = text;
}

function report(line) {
  element("results").hidden = false;
  element("report").append(`${line}\n`);
}

async function check(gpu) {
  let hasPassed = true;
  for (const [name, test] of Object.entries(CHECKS)) {
    setStatus("running", `Checking ${name}…`);
    const result = await test(gpu).then(
      () => "ok",
      (error) => error.message,
    );
    report(`${name}: ${result}`);
    hasPassed &&= result === "ok";
  }
  if (!hasPassed) throw new Error("A check failed. Please file the report as a bug.");
}

async function benchmark(device, gpu, largest) {
  const impl = gpu.path === "tuned" ? "upsweep" : "upsweep_portable";
  const series = [];
  for (const [name, { label }] of Object.entries(CASES)) {
    const points = [];
    series.push({ label, points });
    for (let log2_n = SMALLEST_LOG2_N; log2_n <= largest; log2_n += 2) {
      setStatus("running", `Timing ${label} on 2^${log2_n} elements…`);
      const us = Number((await measure(device, gpu, name, 2 ** log2_n)).toPrecision(3));
      points.push({ log2_n, us });
      report(JSON.stringify({ case: name, log2_n, impl, us }));
      element("speed").hidden = false;
      plot(element("plot"), series);
      if (us > SLOWEST_MICROSECONDS) break;
    }
  }
}

async function run(adapter, device) {
  setStatus("running", "Compiling kernels…");
  element("report").replaceChildren();
  element("speed").hidden = true;
  const gpu = await Upsweep.create(device, { portable: element("portable").checked });
  try {
    report(
      `GPU: ${adapter.info.vendor} ${adapter.info.architecture}\nbrowser: ${navigator.userAgent}\npath: ${gpu.path}`,
    );
    await check(gpu);
    await benchmark(device, gpu, Number(element("largest").value));
    setStatus("done", `Done. Every result on the ${gpu.path} path agrees with the CPU.`);
  } finally {
    gpu.destroy();
  }
}

async function animate(device) {
  const drawFrame = await createPicture(device, await Upsweep.create(device), element("picture"));
  const times = [];
  for (;;) {
    const now = await new Promise(requestAnimationFrame);
    // Pause the animation during the benchmark, which it would slow down.
    if (element("status").dataset.state === "running") continue;
    const [count, isSorted] = [2 ** element("points").value, element("sorted").checked];
    const { time, isSortAlone } = await drawFrame({ count, isSorted, angle: now / 4000 });
    // Show the mean of the last 30 frames, because browsers round each single time.
    if (times.push(time) > 30) times.shift();
    const milliseconds = times.reduce((sum, it) => sum + it) / times.length;
    const what = isSortAlone ? "sorted in" : "sorted and drawn in";
    element("time").value =
      `${count.toLocaleString("en")} points ${isSorted ? `${what} ${milliseconds.toFixed(2)} ms` : "unsorted"}`;
  }
}

async function start() {
  const adapter = await navigator.gpu?.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) {
    const cause = isSecureContext ? "This browser offers no WebGPU" : "WebGPU needs HTTPS or localhost";
    throw new Error(`${cause}, so there is nothing to run on.`);
  }
  // With more points, a software driver would take seconds for each frame.
  if (adapter.info.isFallbackAdapter) element("points").value = "12";
  const wanted = requirements(adapter);
  if (adapter.features.has("timestamp-query")) wanted.requiredFeatures.push("timestamp-query");
  const device = await adapter.requestDevice(wanted);
  device.addEventListener("uncapturederror", ({ error }) => fail(error));
  element("form").onsubmit = async (event) => {
    event.preventDefault();
    element("run").disabled = true;
    await run(adapter, device).catch(fail);
    element("run").disabled = false;
  };
  element("copy").onclick = () => navigator.clipboard.writeText(element("report").textContent);
  element("run").disabled = false;
  setStatus("ready", "Ready.");
  await animate(device);
}

function fail(error) {
  setStatus("failed", error.message);
}

start().catch(fail);
