// Detects that a device is lost. WebGPU raises no error on a lost device: its calls keep succeeding and do nothing.
// Without these checks, callers would get stale results or a misleading error.

import { UpsweepError } from "./errors.js";
import { withErrorScopes } from "./error-scopes.js";

/** Each device that is being watched, with the reason for its loss once that is known. */
const losses = new WeakMap<GPUDevice, GPUDeviceLostInfo | undefined>();

/** Throws if `device.lost` is known to have resolved. The first call of `confirmNotLost` starts watching it. */
export function refuseIfLost(device: GPUDevice): void {
  const cause = losses.get(device);
  if (!cause) return;
  const reason = cause.message || cause.reason;
  throw new UpsweepError(`the device is lost (${reason}): request a new device, and create an Upsweep on it`, {
    cause,
  });
}

/**
 * Rejects if `device` has been lost, even if `device.lost` has not resolved yet. It costs a round trip to the device.
 */
export async function confirmNotLost(device: GPUDevice): Promise<void> {
  if (!losses.has(device)) {
    losses.set(device, undefined);
    void device.lost.then((info) => losses.set(device, info));
  }
  // An error scope resolves after everything that the device did before it, and so after `device.lost`.
  await withErrorScopes(device, () => {}).catch(() => {});
  refuseIfLost(device);
}
