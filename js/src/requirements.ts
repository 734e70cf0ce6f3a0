import { refusal } from "./errors.js";

/** The limits that `requirements` sets to the best values that the adapter offers. */
const RAISED = [
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxComputeWorkgroupStorageSize",
  "maxComputeInvocationsPerWorkgroup",
  "maxComputeWorkgroupSizeX",
  "minStorageBufferOffsetAlignment",
] as const;

/**
 * Returns the features and limits to pass to `adapter.requestDevice` for the faster, tuned path and for the largest
 * inputs. It asks only for what `adapter` offers. A device without them still gives correct results.
 */
export function requirements(adapter: GPUAdapter): {
  requiredFeatures: GPUFeatureName[];
  requiredLimits: Record<string, number>;
} {
  if (typeof adapter?.requestDevice !== "function") {
    throw refusal("adapter", "is not a GPUAdapter: `requestAdapter` gives null where there is no usable GPU");
  }
  return {
    requiredFeatures: adapter.features.has("subgroups") ? ["subgroups"] : [],
    requiredLimits: Object.fromEntries(RAISED.map((limit) => [limit, adapter.limits[limit]])),
  };
}
