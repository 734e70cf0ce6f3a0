import { Upsweep } from "./upsweep/index.js";

async function sort() {
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  return (await Upsweep.create(device)).sortArray(new Float32Array([3, 1, 2]));
}

postMessage(await sort().catch(String));
