// The values of `GPUBufferUsage`, `GPUMapMode` and `GPUShaderStage` that this package uses. Node lacks those globals.

export const MAP_READ = 0x1;
export const COPY_SRC = 0x4;
export const COPY_DST = 0x8;
export const STORAGE = 0x80;
/** `COPY_SRC`, `COPY_DST`, `INDEX`, `VERTEX`, `UNIFORM`, `STORAGE` and `INDIRECT`. */
export const ARRAY_USAGE = 0x1fc;
export const READ_MODE = 0x1;
export const COMPUTE_STAGE = 0x4;
