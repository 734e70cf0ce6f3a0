// Lets the manual's three.js example run in Node, and checks its frames.

import assert from "node:assert/strict";
import { device, screen, SIDE } from "./fake-browser.js";

export { canvas } from "./fake-browser.js";

async function middlePixel() {
  const buffer = device.createBuffer({ size: 4, usage: GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyTextureToBuffer({ texture: screen, origin: [SIDE / 2, SIDE / 2] }, { buffer }, [1, 1]);
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(GPUMapMode.READ);
  return new Uint8Array(buffer.getMappedRange().slice(0));
}

/**
 * Draws a frame from the front and one from the back, and checks that the sprites are sorted from far to near in
 * both. A sprite with a higher z is bluer, so the middle pixel must also be bluer from the front.
 */
export async function checkFrames({ renderer, camera, frame, positions, order }) {
  const blues = [];
  for (const side of [1, -1]) {
    camera.position.set(0, 0, 4 * side);
    camera.lookAt(0, 0, 0);
    frame();
    const indices = new Uint32Array(await renderer.getArrayBufferAsync(order.value));
    const points = new Float32Array(await renderer.getArrayBufferAsync(positions.value));
    const nearness = Array.from(indices, (index) => side * points[4 * index + 2]);
    assert.equal(new Set(indices).size, indices.length);
    assert.ok(nearness.every((value, index) => index === 0 || value > nearness[index - 1] - 1e-5));
    blues.push((await middlePixel())[screen.format.indexOf("b")]);
  }
  assert.ok(blues[0] > blues[1] + 50, `the blues are ${blues}`);
  console.log("both frames are right");
  process.exit();
}
