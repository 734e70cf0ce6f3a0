// Opens the page's device, or explains why there is none, and describes the browser and the device for the report.

const LIMITS = {
  maxBufferSize: "buffer size",
  maxStorageBufferBindingSize: "binding size",
  maxStorageBuffersPerShaderStage: "storage buffers",
  maxComputeInvocationsPerWorkgroup: "workgroup threads",
  maxComputeWorkgroupStorageSize: "workgroup memory",
  maxComputeWorkgroupsPerDimension: "workgroups",
  minStorageBufferOffsetAlignment: "offset alignment",
};

/** A reason why the page cannot run, with what the visitor can do about it. */
export class Obstacle extends Error {
  constructor(message, remedy) {
    super(message);
    this.remedy = remedy;
  }
}

/** Resolves to the adapter, or rejects with an `Obstacle`. */
export async function findAdapter() {
  if (!isSecureContext) {
    throw new Obstacle("WebGPU needs a secure page", "Open this page over HTTPS, or from localhost.");
  }
  if (!navigator.gpu) {
    const remedy = "Open this page in a current Chrome, Edge, Safari or Firefox. Some systems need WebGPU turned on.";
    throw new Obstacle("This browser has no WebGPU", remedy);
  }
  const request = () => navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  // Chromium can answer its very first request with null, although it has a GPU.
  const adapter = (await request()) ?? (await request());
  if (!adapter) {
    const remedy =
      "Turn on graphics acceleration in the browser's settings, update your graphics driver, and restart the " +
      "browser. Chrome gives its reason at chrome://gpu, and Firefox at about:support.";
    throw new Obstacle("This browser has WebGPU, but offers no GPU", remedy);
  }
  return adapter;
}

/** Resolves to a device with what Upsweep's `requirements` asks for, and with timestamps if the adapter has them. */
export function openDevice(adapter, requirements) {
  const wanted = requirements(adapter);
  if (adapter.features.has("timestamp-query")) wanted.requiredFeatures.push("timestamp-query");
  return adapter.requestDevice(wanted);
}

/** Resolves to the version of the npm package that is served beside the page. */
export const packageVersion = () =>
  fetch("upsweep/package.json")
    .then(async (response) => (await response.json()).version)
    .catch(() => "unknown");

const listed = (names) => [...(names ?? [])].toSorted().join(", ") || "none";

/** Returns the facts about `adapter` that bear on Upsweep, by their names in the report. Browsers hide some of them. */
export function describeAdapter({ info = {}, features }) {
  const name = [info.vendor, info.architecture, info.device, info.description].filter(Boolean).join(", ");
  return {
    GPU: `${name || "unknown"}${info.isFallbackAdapter ? " (software)" : ""}`,
    subgroups: features.has("subgroups") ? `${info.subgroupMinSize} to ${info.subgroupMaxSize} lanes` : "none",
    "WGSL has subgroup_id": navigator.gpu.wgslLanguageFeatures?.has("subgroup_id") ? "yes" : "no",
  };
}

/** Returns the features and the limits of `device`, by their names in the report. */
export const describeDevice = ({ features, limits }) => ({
  features: listed(features),
  ...Object.fromEntries(Object.entries(LIMITS).map(([limit, name]) => [name, limits[limit]])),
});
