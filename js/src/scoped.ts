import { refusal, upsweepError } from "./errors.js";

/**
 * The result of `work`, unless the device objects. The error scopes open and close in one turn of the event
 * loop, so they neither catch the caller's errors nor leak ours. `argument` is what it allocates memory for.
 */
export async function scoped<T>(device: GPUDevice, work: () => T, argument = "scratch"): Promise<T> {
  device.pushErrorScope("validation");
  device.pushErrorScope("internal");
  device.pushErrorScope("out-of-memory");
  const outcome = new Promise<T>((resolve) => resolve(work()));
  const thrown = outcome.then(() => null, (fault: unknown) => fault);
  const scopes = [device.popErrorScope(), device.popErrorScope(), device.popErrorScope()];
  const [memory, ...others] = await Promise.all(scopes.map((scope) => scope.catch((fault: unknown) => fault)));
  const fault = await thrown;
  // A failed allocation makes every later use of the buffer invalid, so it is the cause. A buffer that is
  // mapped at creation fails with a `RangeError`.
  if (memory || fault instanceof RangeError) {
    const remedy = "destroy buffers and plans, share scratch between plans, or shorten the input";
    throw refusal(argument, `does not fit the device's memory: ${remedy}`, memory ?? fault);
  }
  const objection = fault ?? others.find(Boolean);
  if (objection) throw upsweepError(objection);
  return outcome;
}
