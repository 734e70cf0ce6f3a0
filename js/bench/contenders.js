// The libraries that `main.js` and `first-result.js` compare. Each runs on a device of its own, opened as that
// library would open it.
//
// A contender has a `device`, `begin()` to get an encoder, `submit(encoder)`, and a function for each case that it
// supports. That function uploads the inputs, and returns `record(encoder)` and `outputs()`, which lists the buffers
// to check.

import { GPUCommandGraph, GPUScan, GPUSort } from "@luma.gl/gpgpu/gpu-core";
import { webgpuAdapter } from "@luma.gl/webgpu";
import * as pc from "playcanvas";
import { requirements, Upsweep } from "upsweep";
import { upload } from "./data.js";

/** The `device`, `begin` and `submit` of a library that records into an ordinary WebGPU encoder. */
const withPlainEncoder = (device) => ({
  device,
  begin: () => device.createCommandEncoder(),
  submit: (encoder) => device.queue.submit([encoder.finish()]),
});

/** Uploads each of `inputs`, and makes a blank buffer of the same size for each name in `outputs`. */
function buffersFor(device, inputs, outputs) {
  const buffers = Object.fromEntries(Object.entries(inputs).map(([name, words]) => [name, upload(device, words)]));
  const [{ size, usage }] = Object.values(buffers);
  for (const name of outputs) buffers[name] = device.createBuffer({ size, usage });
  return buffers;
}

async function upsweep(portable) {
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  const wanted = portable ? { requiredFeatures: [] } : requirements(adapter);
  const device = await adapter.requestDevice({
    ...wanted,
    requiredFeatures: [...wanted.requiredFeatures, "timestamp-query"],
  });
  const gpu = await Upsweep.create(device);
  const prepare = async (operation, inputs, outputs) => {
    const buffers = buffersFor(device, inputs, outputs);
    const plan = await gpu[operation]({ type: "u32", ...buffers });
    return { record: (encoder) => plan.record(encoder), outputs: () => outputs.map((name) => buffers[name]) };
  };
  return {
    ...withPlainEncoder(device),
    scan_u32: ({ keys }) => prepare("scan", { input: keys }, ["output"]),
    sort_pairs_u32: ({ keys, values }) => prepare("sort", { keys, values }, ["output", "outputValues"]),
    argsort_u32: ({ keys }) => prepare("argsort", { keys }, ["indices"]),
  };
}

async function playcanvas(kind) {
  const context = { configure() {}, unconfigure() {} };
  const canvas = {
    id: "",
    width: 1,
    height: 1,
    getContext: () => context,
    getBoundingClientRect: () => ({ width: 1, height: 1 }),
  };
  const graphics = new pc.WebgpuGraphicsDevice(canvas);
  await graphics.initWebGpu();
  const storage = (words) => {
    const buffer = new pc.StorageBuffer(graphics, words.byteLength, pc.BUFFERUSAGE_COPY_SRC | pc.BUFFERUSAGE_COPY_DST);
    buffer.write(0, words);
    return buffer;
  };
  const prepare = (keyWords, valueWords) => {
    const [sorter, keys, values] = [
      new pc.ComputeRadixSort(graphics, { kind }),
      storage(keyWords),
      valueWords && storage(valueWords),
    ];
    return {
      // Without values, PlayCanvas generates the indices itself, and may skip writing the keys in its last pass.
      record: () => sorter.sort(keys, keyWords.length, 32, values, !values),
      outputs: () => [...(values ? [sorter.sortedKeys] : []), sorter.sortedIndices].map((it) => it.impl.buffer),
    };
  };
  return {
    device: graphics.wgpu,
    begin: () => graphics.getCommandEncoder(),
    submit: () => graphics.submit(),
    sort_pairs_u32: ({ keys, values }) => prepare(keys, values),
    argsort_u32: ({ keys }) => prepare(keys),
  };
}

async function luma() {
  const graphics = await webgpuAdapter.create({
    featureLevel: "max",
    powerPreference: "high-performance",
    debug: false,
  });
  const device = graphics.handle;
  let commands;
  const prepare = (Operation, inputs, outputs) => {
    const [graph, handles] = [new GPUCommandGraph(graphics), buffersFor(device, inputs, outputs)];
    const views = Object.entries(handles).map(([id, handle]) => {
      const { size: byteLength, usage } = handle;
      const buffer = graph.importBuffer(
        { id, byteLength, usage },
        graphics.createBuffer({ handle, byteLength, usage }),
      );
      return [id, graph.createDataView(buffer, { format: "uint32", length: byteLength / 4 })];
    });
    new Operation(Object.fromEntries(views)).addToGraph(graph);
    const compiled = graph.compile();
    return { record: () => compiled.encode(commands, {}), outputs: () => outputs.map((name) => handles[name]) };
  };
  return {
    device,
    begin: () => (commands = graphics.createCommandEncoder({})).handle,
    submit: () => graphics.submit(commands.finish()),
    scan_u32: ({ keys }) => prepare(GPUScan, { input: keys }, ["output"]),
    sort_pairs_u32: ({ keys, values }) => prepare(GPUSort, { keys, values }, ["outputKeys", "outputValues"]),
  };
}

export const CONTENDERS = {
  upsweep: () => upsweep(false),
  upsweep_portable: () => upsweep(true),
  playcanvas: () => playcanvas(pc.RADIX_SORT_AUTO),
  playcanvas_portable: () => playcanvas(pc.RADIX_SORT_PORTABLE),
  luma,
};
