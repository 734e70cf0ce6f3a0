// Fakes the parts of a browser that a renderer or an inference library needs to run in Node.

import { globals } from "webgpu";
import { entry } from "./node.js";

Object.assign(globalThis, globals, { self: globalThis, requestAnimationFrame() {}, cancelAnimationFrame() {} });
Object.defineProperty(globalThis, "navigator", { value: { gpu: entry, userAgent: "" } });

// Node's WebGPU lacks `features.forEach`, which Babylon.js calls, and cannot write from shared memory, which
// onnxruntime-web does.
GPUSupportedFeatures.prototype.forEach = function (visit) {
  new Set(this.keys()).forEach(visit);
};
const { writeBuffer } = GPUQueue.prototype;
GPUQueue.prototype.writeBuffer = function (buffer, offset, data, ...range) {
  writeBuffer.call(this, buffer, offset, data.buffer instanceof SharedArrayBuffer ? data.slice() : data, ...range);
};

export const SIDE = 64;
/** The device that the canvas was configured with, and the texture that stands for the screen. */
export let device, screen;

/** A fake canvas, which renders into a plain texture. */
export const canvas = {
  width: SIDE,
  height: SIDE,
  style: {},
  addEventListener() {},
  getContext: () => ({
    configure(configuration) {
      ({ device } = configuration);
      screen = device.createTexture({ size: [SIDE, SIDE], format: configuration.format, usage: configuration.usage });
    },
    getCurrentTexture: () => screen,
  }),
};
