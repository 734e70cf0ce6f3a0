// Runs the quick smoke tests in Deno. `users.test.js` starts it.

import { Kit } from "./kit.js";
import { quickSmokeTests } from "./smoke.js";

const kit = await Kit.open(navigator.gpu, "portable");
for (const [, run] of quickSmokeTests) await run(kit);
console.log("the smoke tests passed");
