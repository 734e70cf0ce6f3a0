/** Why a call failed. Its message names the argument and the remedy. */
export class UpsweepError extends Error {
  override readonly name = "UpsweepError";
  /** The option or the argument at fault, if there is one. */
  readonly argument: string | undefined;

  constructor(message: string, details: { argument?: string | undefined; cause?: unknown } = {}) {
    super(message, "cause" in details ? { cause: details.cause } : {});
    this.argument = details.argument;
  }
}

/** An error about `argument`. `complaint` follows its name, and ends in the remedy. */
export function refusal(argument: string, complaint: string, cause?: unknown): UpsweepError {
  return new UpsweepError(`\`${argument}\` ${complaint}`, cause === undefined ? { argument } : { argument, cause });
}

/** A caller's value as a message shows it. */
export function shown(value: unknown): string {
  if (value === undefined) return "missing";
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "function") return value.name ? `the function ${value.name}` : "a function";
  if (typeof value === "object" && value !== null) return `of the type ${value.constructor?.name ?? "object"}`;
  return String(value);
}

/** Whatever the planner or WebGPU threw or reported, as an `UpsweepError`. */
export function upsweepError(fault: unknown): UpsweepError {
  if (fault instanceof UpsweepError) return fault;
  const { argument, refusal: text, message } = Object(fault) as Record<string, string | undefined>;
  if (text !== undefined) return new UpsweepError(text, { argument });
  return new UpsweepError(`the device refused the work: ${message}`, { cause: fault });
}

/** The result of a call into the planner. */
export function checked<T>(call: () => T): T {
  try {
    return call();
  } catch (fault) {
    throw upsweepError(fault);
  }
}
