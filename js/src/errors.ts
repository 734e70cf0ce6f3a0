// The package's error class, and the helpers that build its messages.

/** The error with which every call of this package fails. Its message says what is wrong and how to mend it. */
export class UpsweepError extends Error {
  // The package is minified, and consoles show the name of the class.
  static override readonly name = "UpsweepError";
  override readonly name = "UpsweepError";
  /** The name of the option or argument that is at fault, if a single one is. */
  readonly argument: string | undefined;

  constructor(message: string, details: { argument?: string | undefined; cause?: unknown } = {}) {
    super(message, "cause" in details ? { cause: details.cause } : {});
    this.argument = details.argument;
  }
}

/**
 * Builds the error for a wrong `argument`. The message is the argument's name followed by `complaint`, which should
 * end with the remedy, as in "is 3: make it even".
 */
export function refusal(argument: string, complaint: string, cause?: unknown): UpsweepError {
  return new UpsweepError(`\`${argument}\` ${complaint}`, cause === undefined ? { argument } : { argument, cause });
}

/** Describes a caller's value for an error message, in words that can follow "is". */
export function describe(value: unknown): string {
  if (value === undefined) return "missing";
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "function") return value.name ? `the function ${value.name}` : "a function";
  if (typeof value === "object" && value !== null) return `of the type ${value.constructor?.name ?? "object"}`;
  return String(value);
}

/** Converts anything that the planner or WebGPU threw or reported into an `UpsweepError`. */
export function upsweepError(fault: unknown): UpsweepError {
  if (fault instanceof UpsweepError) return fault;
  // The planner throws `{ argument, refusal }`, where `refusal` is the whole message. WebGPU's errors have a
  // `message`.
  const { argument, refusal: text, message } = Object(fault) as Record<string, string | undefined>;
  if (text !== undefined) return new UpsweepError(text, { argument });
  return new UpsweepError(`the device refused the work: ${message}`, { cause: fault });
}

/** Makes a call into the WebAssembly planner, and rethrows any failure as an `UpsweepError`. */
export function callPlanner<T>(call: () => T): T {
  try {
    return call();
  } catch (fault) {
    throw upsweepError(fault);
  }
}
