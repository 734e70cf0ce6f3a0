import { refusal, upsweepError } from "./errors.js";

/**
 * Runs `work`, and resolves to its result. Rejects with an `UpsweepError` if `work` throws or causes a WebGPU error.
 * An allocation that fails is blamed on `argument`.
 *
 * The error scopes are pushed and popped synchronously, in one turn of the event loop. So they never catch the
 * application's errors, and the application's scopes never catch ours.
 */
export async function withErrorScopes<T>(device: GPUDevice, work: () => T, argument = "scratch"): Promise<T> {
  device.pushErrorScope("validation");
  device.pushErrorScope("internal");
  device.pushErrorScope("out-of-memory");
  const outcome = new Promise<T>((resolve) => resolve(work()));
  const thrown = outcome.then(
    () => null,
    (fault: unknown) => fault,
  );
  const scopes = [device.popErrorScope(), device.popErrorScope(), device.popErrorScope()];
  const [memory, ...others] = await Promise.all(scopes.map((scope) => scope.catch((fault: unknown) => fault)));
  const fault = await thrown;
  // Report a failed allocation first: it makes every later use of the buffer invalid, so it is the cause of any other
  // error. For a buffer that is mapped at creation, the failure is a thrown `RangeError`.
  if (memory || fault instanceof RangeError) {
    const remedy = "destroy buffers and plans, share scratch between plans, or shorten the input";
    throw refusal(argument, `does not fit the device's memory: ${remedy}`, memory ?? fault);
  }
  const firstError = fault ?? others.find(Boolean);
  if (firstError) throw upsweepError(firstError);
  return outcome;
}
