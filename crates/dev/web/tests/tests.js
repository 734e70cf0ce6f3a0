// The test page's main script. It runs the browser tests, and posts their results to `cargo xtask test-web`.

import { compileEveryShader } from "./shaders.js";
import { refuseConstants, withoutSubgroupId, withRefusals, withVendor } from "./browser-quirks.js";
import init, { Device, smokeTestNames, testHostFunctions, testRefusedKernels } from "./upsweep_web.js";

const post = (path, body) => fetch(path, { method: "POST", body });
// `cargo xtask test-web` passes its settings in the URL. `best` is the best path that this browser and this build
// should offer, `npm` says whether the npm package is served, and `filter` and `quick` select tests.
const { best, filter, npm, quick } = Object.fromEntries(new URLSearchParams(location.search));
const isChosen = (name) => quick !== "true" || /^(tiles|once_(arg)?sort_by_|whole_(?!self_check))/.test(name);
const counts = { passed: 0, failed: 0 };

async function test(name, body) {
  if (!name.includes(filter)) return;
  const started = performance.now();
  const [outcome, text] = await body().then(
    (note) => ["passed", note ? `ok: ${note}` : "ok"],
    (error) => ["failed", `FAILED: ${error.message}`],
  );
  counts[outcome]++;
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  await post("/log", `test ${name} (${seconds} s) ... ${text}`);
}

function expect(condition, message) {
  if (!condition) throw new Error(message);
}

/** Opens a new device on the best path, and returns one of its properties. */
async function newDeviceProperty(property) {
  const device = await Device.open(false);
  const answer = device[property];
  device.close();
  return answer;
}

refuseConstants();
await init();
await test("every_shader", compileEveryShader);
expect((await newDeviceProperty("path")) === best, `the best path should be the ${best} one`);
for (const path of new Set([quick === "true" ? best : "portable", best])) {
  const device = await Device.open(path === "portable");
  expect(device.path === path, `this browser does not offer the ${path} path`);
  for (const name of smokeTestNames().filter(isChosen)) await test(`${path}::${name}`, () => device.test(name));
  device.close();
}
if (best === "tuned") {
  await test("subgroups_need_their_id", async () => {
    const path = await withoutSubgroupId(() => newDeviceProperty("path"));
    expect(path === "portable", `the path is ${path}`);
  });
  await test("the_vendor_is_read", async () => {
    const vendor = await withVendor("amd", () => newDeviceProperty("vendor"));
    expect(vendor === "Some(Amd)", `the vendor is ${vendor}`);
  });
  const isTuned = ({ code, label }) => code.includes("enable subgroups") && !label.startsWith("ups_probe");
  await test("refused_kernels_reach_no_encoder", () => withRefusals(isTuned, testRefusedKernels));
}
await test("without_compare_exchange", () =>
  withRefusals(
    ({ code }) => code.includes("atomicCompareExchangeWeak"),
    async () => {
      const device = await Device.open(true);
      for (const name of ["tiles_scatter_to_few", "tiles_histogram_65536"]) await device.test(name);
      device.close();
    },
  ));
await test("host_functions", testHostFunctions);
if (npm === "true") {
  const { packageTests } = await import("./package.js");
  for (const [name, body] of packageTests(best)) await test(`npm::${name}`, body);
  const { pageTests } = await import("./page-tests.js");
  for (const [name, body] of pageTests(best, quick === "true")) await test(`page::${name}`, body);
}
const resultPath = counts.failed === 0 && counts.passed > 0 ? "/passed" : "/failed";
await post(resultPath, `${counts.passed} passed, ${counts.failed} failed`);
