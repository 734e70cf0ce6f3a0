import { refusal } from "./errors.js";

const RAISED = [
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxComputeWorkgroupStorageSize",
  "maxComputeInvocationsPerWorkgroup",
  "maxComputeWorkgroupSizeX",
  "minStorageBufferOffsetAlignment",
] as const;

/**
 * What to give `adapter.requestDevice` for the tuned path and the largest inputs, as far as `adapter` has
 * them. None of it is needed for a correct result.
 */
export function requirements(adapter: GPUAdapter): {
  requiredFeatures: GPUFeatureName[];
  requiredLimits: Record<string, number>;
} {
  if (typeof adapter?.requestDevice !== "function") {
    throw refusal("adapter", "is no GPUAdapter: `requestAdapter` gives null where there is no usable GPU");
  }
  return {
    requiredFeatures: adapter.features.has("subgroups") ? ["subgroups"] : [],
    requiredLimits: Object.fromEntries(RAISED.map((limit) => [limit, adapter.limits[limit]])),
  };
}
