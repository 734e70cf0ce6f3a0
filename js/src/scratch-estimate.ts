// Estimates an operation's scratch while its code has not been loaded, because `scratchSize` cannot wait for that.
//
// An estimate need not be enough: a plan that was given too little by one allocates its own scratch instead.

/** The bytes of scratch for each byte of operands, where that is more than a small share. Sorts copy their operands. */
const SHARES: Record<string, number> = { sort: 1.25, sortRecords: 1.25, argsort: 1.75 };
const SMALL_SHARE = 1 / 16;
/** The bytes for tables whose size does not follow that of the operands. */
const FIXED = 2 ** 19;

export function estimateScratch(device: GPUDevice, operation: string, options: object): number {
  const { steps } = Object(options);
  if (operation === "sequence" && Array.isArray(steps)) {
    return Math.max(0, ...steps.map((step) => estimateScratch(device, step?.[0], step?.[1])));
  }
  const operands = Object.entries(Object(options)).filter(([name]) => name !== "scratch");
  const bytes = operands.reduce((sum, [, operand]) => sum + bytesIn(operand), 0);
  const estimate = FIXED + 4 * Math.ceil((bytes * (SHARES[operation] ?? SMALL_SHARE)) / 4);
  return Math.min(estimate, device.limits.maxBufferSize / 2);
}

/** The size of an operand, or 0 for any other option. A `length` is taken to count elements of at most 8 bytes. */
function bytesIn(operand: unknown): number {
  const { buffer = operand, offset = 0, length = Infinity, size = 8 * length } = Object(operand);
  return Math.max(Math.min(Object(buffer).size - offset, size), 0) || 0;
}
