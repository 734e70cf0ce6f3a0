export { UpsweepError } from "./errors.js";
export type * from "./operands.js";
export type * from "./operations.js";
export type * from "./collectives.js";
export type { BvhReport } from "./bvh-report.js";
export type { Plan } from "./plan.js";
export { requirements } from "./requirements.js";
export { Upsweep } from "./upsweep.js";
