// Makes this browser behave as others do.

/** Safari refuses a constant for an `override` that the entry point does not use. This refuses all. */
export function refuseConstants() {
  const create = GPUDevice.prototype.createComputePipeline;
  GPUDevice.prototype.createComputePipeline = function (descriptor) {
    const names = Object.keys(descriptor.compute.constants ?? {});
    if (names.length > 0) console.error(`${descriptor.label} was given constants: ${names}`);
    return create.call(this, descriptor);
  };
}

async function withGetter(prototype, name, value, body) {
  const original = Object.getOwnPropertyDescriptor(prototype, name);
  Object.defineProperty(prototype, name, { ...original, get: () => value });
  try {
    return await body();
  } finally {
    Object.defineProperty(prototype, name, original);
  }
}

/** Runs `body` as on Chrome 134 to 143. */
export const withoutSubgroupId = (body) => withGetter(GPU.prototype, "wgslLanguageFeatures", new Set(), body);

/** Runs `body` with another name for the GPU's maker. */
export const withVendor = (name, body) => withGetter(GPUAdapterInfo.prototype, "vendor", name, body);

/** Runs `body` in a browser that refuses each shader whose descriptor `isRefused`. */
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
