// Notices that a device is lost. WebGPU reports no error on one: its calls go on succeeding, and do nothing.

import { UpsweepError } from "./errors.js";
import { scoped } from "./scoped.js";

/** Each device that is being watched, with the reason for its loss once that is known. */
const losses = new WeakMap<GPUDevice, GPUDeviceLostInfo | undefined>();

/** Throws if the news has arrived that `device` is lost. `confirmNotLost` starts the watch for it. */
export function refuseIfLost(device: GPUDevice): void {
  const cause = losses.get(device);
  if (!cause) return;
  const reason = cause.message || cause.reason;
  throw new UpsweepError(`the device is lost (${reason}): request another, and create an Upsweep on that`, { cause });
}

/** Rejects if `device` is lost by now, even if the news has yet to arrive. */
export async function confirmNotLost(device: GPUDevice): Promise<void> {
  if (!losses.has(device)) {
    losses.set(device, undefined);
    void device.lost.then((info) => losses.set(device, info));
  }
  // An error scope is answered after everything that the device did before, and so after `device.lost`.
  await scoped(device, () => {}).catch(() => {});
  refuseIfLost(device);
}
