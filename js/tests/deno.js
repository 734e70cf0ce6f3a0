import { Kit } from "./kit.js";
import { shortTour } from "./tour.js";

const kit = await Kit.open(navigator.gpu, "portable");
for (const [, run] of shortTour) await run(kit);
console.log("the tour passed");
