// Patches WebGPU's prototypes, so that this browser shows the quirks and the failures of others.

/**
 * Fails the test run if any pipeline is given constants. Upsweep must pass none, because Safari refuses a constant
 * for an `override` that the entry point does not use.
 */
export function refuseConstants() {
  const create = GPUDevice.prototype.createComputePipeline;
  GPUDevice.prototype.createComputePipeline = function (descriptor) {
    const names = Object.keys(descriptor.compute.constants ?? {});
    if (names.length > 0) console.error(`${descriptor.label} was given constants: ${names}`);
    return create.call(this, descriptor);
  };
}

/** Runs `body` while the getter `name` of `prototype` returns `value`. */
async function withGetter(prototype, name, value, body) {
  const original = Object.getOwnPropertyDescriptor(prototype, name);
  Object.defineProperty(prototype, name, { ...original, get: () => value });
  try {
    return await body();
  } finally {
    Object.defineProperty(prototype, name, original);
  }
}

/** Runs `body` as on Chrome 134 to 143, which has subgroups but not the WGSL language feature `subgroup_id`. */
export const withoutSubgroupId = (body) => withGetter(GPU.prototype, "wgslLanguageFeatures", new Set(), body);

/** Runs `body` while the adapter reports `name` as its vendor. */
export const withVendor = (name, body) => withGetter(GPUAdapterInfo.prototype, "vendor", name, body);

/** Runs `body` while every shader module whose descriptor meets `isRefused` fails to compile. */
export async function withRefusals(isRefused, body) {
  const create = GPUDevice.prototype.createShaderModule;
  GPUDevice.prototype.createShaderModule = function (descriptor) {
    return create.call(this, isRefused(descriptor) ? { ...descriptor, code: "refused" } : descriptor);
  };
  try {
    return await body();
  } finally {
    GPUDevice.prototype.createShaderModule = create;
  }
}
