// Runs the self-check and the benchmark, and shows them.

import { plot } from "./plot.js";
import init, { Device } from "./upsweep_web.js";

const CASES = { scan_u32: "scan", sort_keys_u32: "sort keys", sort_pairs_u32: "sort pairs" };
const SMALLEST = 12;
// After a run this slow, the next length could trip the system's GPU watchdog.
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

async function benchmark(device, largest) {
  const impl = device.path === "tuned" ? "upsweep" : "upsweep_portable";
  const series = [];
  for (const [name, label] of Object.entries(CASES)) {
    const points = [];
    series.push({ label, points });
    for (let log2_n = SMALLEST; log2_n <= largest; log2_n += 2) {
      setStatus("running", `Timing ${label} on 2^${log2_n} elements…`);
      const us = Number((await device.measure(name, log2_n)).toPrecision(3));
      points.push({ log2_n, us });
      report(JSON.stringify({ case: name, log2_n, impl, us }));
      element("speed").hidden = false;
      plot(element("plot"), series);
      if (us > SLOWEST_MICROSECONDS) break;
    }
  }
}

async function run(adapter) {
  element("report").replaceChildren();
  element("speed").hidden = true;
  setStatus("running", "Compiling kernels and checking them…");
  const device = await Device.open(element("portable").checked);
  try {
    const verdict = await device.selfCheck();
    const { vendor, architecture } = adapter.info;
    report(`${verdict.report}\nGPU: ${vendor} ${architecture}\nbrowser: ${navigator.userAgent}\n`);
    if (!verdict.passed) throw new Error("The self-check failed. Please file the report as a bug.");
    await benchmark(device, Number(element("largest").value));
    setStatus("done", `Done. Every result on the ${device.path} path agrees with the CPU.`);
  } finally {
    device.close();
  }
}

async function start() {
  const adapter = await navigator.gpu?.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) {
    const cause = isSecureContext ? "This browser offers no WebGPU" : "WebGPU needs HTTPS or localhost";
    throw new Error(`${cause}, so there is nothing to run on.`);
  }
  await init();
  element("form").onsubmit = async (event) => {
    event.preventDefault();
    element("run").disabled = true;
    await run(adapter).catch(fail);
    element("run").disabled = false;
  };
  element("copy").onclick = () => navigator.clipboard.writeText(element("report").textContent);
  element("run").disabled = false;
  setStatus("ready", "Ready.");
}

function fail(error) {
  setStatus("failed", error.message);
}

// A panic in Rust ends no promise.
addEventListener("error", fail);
start().catch(fail);
