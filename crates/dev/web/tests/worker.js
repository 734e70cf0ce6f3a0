// A worker that sorts an array with the npm package, and posts the result or the error to `package.js`.

import { Upsweep } from "./upsweep/index.js";

async function sort() {
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  return (await Upsweep.create(device)).sortArray(new Float32Array([3, 1, 2]));
}

postMessage(await sort().catch(String));
