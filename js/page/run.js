// One run of the page, whose steps are recorded in a `Report`:
//
// 1. The package probes the device.
// 2. The checks compare each family of kernels with the CPU.
// 3. The benchmark times a few operations at growing lengths, and checks their results too.
// 4. The long checks take the sort routes that need millions of keys. They come last, because the times tell whether
//    the device is fast enough for them.
//
// A step that fails does not end the run, since the other steps help to find the cause.

import { CASES, measure } from "./benchmark.js";
import { CHECKS } from "./checks.js";
import { LONG_CHECKS } from "./sort-checks.js";

const SMALLEST_LOG2_N = 12;
// A case ends after a run this slow, because the next length could trip the system's GPU watchdog.
const SLOWEST_MICROSECONDS = 200_000;
const ERROR_FILTERS = ["validation", "out-of-memory", "internal"];

/**
 * Resolves to `{ value }` of `work`, or else to `{ failure }`, the text of all that went wrong. An error on the device
 * is a failure even if the result was right.
 */
async function attempt(device, work) {
  for (const filter of ERROR_FILTERS) device.pushErrorScope(filter);
  const [{ status, value, reason }] = await Promise.allSettled([work()]);
  // Some browsers reject this call once the device is lost.
  const errors = await Promise.all(ERROR_FILTERS.map(() => device.popErrorScope().catch(() => null)));
  const faults = errors.filter(Boolean).map((error) => `GPU error: ${error.message.trim()}`);
  if (status === "rejected") faults.push(reason?.message || String(reason));
  return faults.length > 0 ? { failure: faults.join("\n") } : { value };
}

const sizesFrom = (first, last) => (first === last ? `2^${first}` : `2^${first} to 2^${last}`);

export class Run {
  #device;
  #report;
  #signal;
  #onChange;

  /** `signal` ends the run after its current step. `onChange` is called whenever the run has changed `report`. */
  constructor({ device, report, signal, onChange }) {
    [this.#device, this.#report, this.#signal, this.#onChange] = [device, report, signal, onChange];
  }

  /** Runs every step on up to `2 ** largest` elements. `open` resolves to the `Upsweep` to check. */
  async all(open, largest) {
    try {
      const gpu = await this.#step({ section: "Checks", name: "the probe" }, open);
      if (gpu) {
        this.#report.facts.path = gpu.path;
        for (const [name, check] of Object.entries(CHECKS)) {
          await this.#step({ section: "Checks", name }, () => check(gpu));
        }
        const reach = {};
        for (const name in CASES) reach[name] = await this.#time(gpu, name, largest);
        await this.#checkLongSorts(gpu, largest, reach.sort_pairs_u32);
      }
      this.#report.current = undefined;
    } catch (error) {
      if (error !== this.#signal.reason) throw error;
    }
  }

  /** Runs `work` as one step. Resolves to its value, or to `undefined` if it failed. */
  async #step(step, work) {
    this.#report.current = step.name;
    this.#signal.throwIfAborted();
    this.#onChange();
    const { value, failure } = await attempt(this.#device, work);
    // On a lost device every result is wrong, which says nothing about the kernels.
    if (this.#report.loss) this.#signal.throwIfAborted();
    this.#report.steps.push({ ...step, failure });
    return value;
  }

  /** Times the case `name` at growing lengths. Resolves to the base-2 logarithm of the last length that it tried. */
  async #time(gpu, name, largest) {
    const [section, { label }] = ["Times, with every result checked", CASES[name]];
    for (let log2_n = SMALLEST_LOG2_N; log2_n <= largest; log2_n += 2) {
      const step = { section, name: `${label} at 2^${log2_n}`, label, log2_n };
      await this.#step(step, () => measure(this.#device, gpu, name, 2 ** log2_n, (us) => (step.us = us)));
      // If the step failed before it had a time, nothing shows that a longer input is safe.
      if (log2_n < largest && !(step.us <= SLOWEST_MICROSECONDS)) {
        const skip = step.us ? "too slow on this GPU" : "a shorter input did not run";
        this.#report.steps.push({ section, name: `${label} at ${sizesFrom(log2_n + 2, largest)}`, skip });
        return log2_n;
      }
    }
    return largest;
  }

  /** Runs the long checks whose size the visitor has allowed, and the timed sorts have reached. */
  async #checkLongSorts(gpu, largest, reached) {
    for (const [name, { log2_n, check }] of Object.entries(LONG_CHECKS)) {
      const step = { section: "Checks of long sorts", name };
      if (log2_n > largest) this.#report.steps.push({ ...step, skip: `needs a run up to 2^${log2_n}` });
      else if (log2_n > reached) this.#report.steps.push({ ...step, skip: `the timed sorts ended at 2^${reached}` });
      else await this.#step(step, () => check(gpu));
    }
  }
}
