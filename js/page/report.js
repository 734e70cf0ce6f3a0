// The report that a visitor copies: the device, the outcome of every step, and a verdict. The text is complete at any
// moment, so a copy that is taken while a kernel hangs still names that kernel's step.

/** A list in a verdict names this many steps at most. The report's own lines have the rest. */
const MOST_NAMED = 3;

const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function duration(us) {
  const [value, unit] = us < 1000 ? [us, "µs"] : [us / 1000, "ms"];
  return `${Number(value.toPrecision(3))} ${unit}`;
}

function lineOf({ name, us, failure, skip }) {
  if (failure) return `FAILED ${name}: ${failure}`;
  if (skip) return `skipped ${name}: ${skip}`;
  return us ? `ok  ${name.padEnd(18)}${duration(us).padStart(9)}` : `ok  ${name}`;
}

export class Report {
  /** What is known about the browser, the device and the run's settings, by name. */
  facts = {};
  /**
   * The finished steps of the latest run. Each has a `section` and a `name`. It also has a `failure` or the reason for
   * a `skip`, unless it passed. A timing also has its `label`, its `log2_n` and its microseconds, `us`.
   */
  steps = [];
  /** The name of the step that is running, or that was running when the run was cut short. */
  current;
  /** Whether the visitor has stopped the latest run. */
  isStopped = false;
  /** Why the page cannot run anything, if it could not start. */
  obstacle;
  /** The browser's reason for losing the device, once it has. */
  loss;
  /** The errors that belong to no step, such as the picture's. They outlast a run. */
  errors = new Set();
  /** The package's warnings, such as that a tuned kernel did not compile. It gives some only once, so they last too. */
  warnings = new Set();

  /** Forgets the previous run. */
  restart() {
    Object.assign(this, { steps: [], current: undefined, isStopped: false });
  }

  get timings() {
    return this.steps.filter((step) => step.us && !step.failure);
  }

  get hasFailed() {
    return Boolean(this.loss) || this.errors.size > 0 || this.steps.some((step) => step.failure);
  }

  /** The outcome in a few sentences, of which the first is the verdict itself, in capitals. */
  get verdict() {
    if (this.obstacle) return `NOT RUN. ${this.obstacle}.`;
    const failed = this.steps.filter((step) => step.failure).map((step) => step.name);
    const skipped = this.steps.filter((step) => step.skip).map((step) => step.name);
    const passed = this.steps.length - failed.length - skipped.length;
    const more = failed.length > MOST_NAMED ? `, and ${failed.length - MOST_NAMED} more` : "";
    const sentences = [
      this.#outcome(skipped.length > 0),
      this.loss && "The device was lost",
      this.current && `${this.loss || this.isStopped ? "The run ended at" : "Still running"}: ${this.current}`,
      failed.length > 0 && `These failed: ${failed.slice(0, MOST_NAMED).join("; ")}${more}`,
      this.errors.size > 0 && `The page met ${counted(this.errors.size, "other error")}`,
      passed > 0 && `${counted(passed, "result")} agreed with the CPU`,
      skipped.length > 0 && `These were skipped: ${skipped.join("; ")}`,
      this.warnings.size > 0 && `The package gave ${counted(this.warnings.size, "warning")}`,
    ];
    return `${sentences.filter(Boolean).join(". ")}.`;
  }

  #outcome(hasSkipped) {
    if (this.hasFailed) return "FAILED";
    if (this.current) return this.isStopped ? "STOPPED" : "UNFINISHED";
    if (this.steps.length === 0) return "NOT RUN";
    return hasSkipped || this.warnings.size > 0 ? "PASSED IN PART" : "PASSED";
  }

  /** The report's lines. The last one is the verdict. */
  get lines() {
    const sections = { "Upsweep on your GPU": Object.entries(this.facts).map(([name, fact]) => `${name}: ${fact}`) };
    for (const step of this.steps) (sections[step.section] ??= []).push(lineOf(step));
    sections.Warnings = [...this.warnings];
    sections["Other errors"] = [...this.errors, ...(this.loss ? [`device lost: ${this.loss}`] : [])];
    const filled = Object.entries(sections).filter(([, lines]) => lines.length > 0);
    return [...filled.flatMap(([title, lines]) => [`## ${title}`, ...lines, ""]), `Verdict: ${this.verdict}`];
  }
}
