/* tslint:disable */
/* eslint-disable */

/**
 * Lays out operations for one device.
 */
export class Planner {
    free(): void;
    [Symbol.dispose](): void;
    /**
     * Returns the blueprint of the operation with the name `operation`.
     *
     * `takes_arrays` allows typed arrays in place of buffers, as `run` does. `is_fallback` asks for the portable
     * path, after a tuned kernel has failed to compile.
     */
    blueprint(operation: any, options: any, takes_arrays: boolean, is_fallback: boolean): any;
    /**
     * Stops using the feature that the `nth` probe tests, and returns a warning that says so. Fails if no path can
     * do without the feature.
     */
    failProbe(nth: number, reason: string): string;
    /**
     * Creates a planner for a device with this `adapterInfo` and these `limits`.
     */
    constructor(info: any, limits: any, has_subgroups: boolean);
    /**
     * Checks the `results` of the `nth` probe after it has run, and returns what is wrong with them, if anything.
     */
    probeFault(nth: number, results: Uint8Array | number[]): string | undefined;
    /**
     * Returns a blueprint for each probe: a small kernel that tests a feature which some drivers get wrong. A
     * probe's only operand is a typed array for its results.
     */
    probes(): any[];
    /**
     * Returns the number of bytes of scratch that `operation` needs with these `options`.
     */
    scratchSize(operation: any, options: any): any;
    /**
     * Composes a caller's kernel with the workgroup collectives that it asks for.
     */
    shader(options: any): Source;
    /**
     * Whether operations are laid out for the tuned path.
     */
    readonly isTuned: boolean;
}

/**
 * A composed shader, with the table that maps each of its lines back to where it was written.
 */
export class Source {
    private constructor();
    free(): void;
    [Symbol.dispose](): void;
    /**
     * Turns a compiler's `message` about `line` of the composed text into an error that names the original file or
     * option, and the line there.
     */
    refusal(line: number, message: string): any;
    /**
     * The shader's WGSL text.
     */
    readonly code: string;
}

/**
 * Decodes the report in the typed array `bytes`.
 */
export function bvhReport(bytes: any): any;

/**
 * Returns the size in bytes of a report on the GPU.
 */
export function bvhReportSize(): number;

/**
 * Returns the WGSL function that turns a position in the 2-D grid of `dispatchArguments` into one workgroup index.
 */
export function workgroupIndexWgsl(): string;

export type InitInput = RequestInfo | URL | Response | BufferSource | WebAssembly.Module;

export interface InitOutput {
    readonly memory: WebAssembly.Memory;
    readonly __wbg_planner_free: (a: number, b: number) => void;
    readonly __wbg_source_free: (a: number, b: number) => void;
    readonly bvhReport: (a: any) => [number, number, number];
    readonly bvhReportSize: () => number;
    readonly planner_blueprint: (a: number, b: any, c: any, d: number, e: number) => [number, number, number];
    readonly planner_failProbe: (a: number, b: number, c: number, d: number) => [number, number, number, number];
    readonly planner_isTuned: (a: number) => number;
    readonly planner_new: (a: any, b: any, c: number) => [number, number, number];
    readonly planner_probeFault: (a: number, b: number, c: number, d: number) => [number, number];
    readonly planner_probes: (a: number) => [number, number, number, number];
    readonly planner_scratchSize: (a: number, b: any, c: any) => [number, number, number];
    readonly planner_shader: (a: number, b: any) => [number, number, number];
    readonly source_code: (a: number) => [number, number];
    readonly source_refusal: (a: number, b: number, c: number, d: number) => any;
    readonly workgroupIndexWgsl: () => [number, number];
    readonly __wbindgen_malloc: (a: number, b: number) => number;
    readonly __wbindgen_realloc: (a: number, b: number, c: number, d: number) => number;
    readonly __wbindgen_free: (a: number, b: number, c: number) => void;
    readonly __wbindgen_exn_store: (a: number) => void;
    readonly __externref_table_alloc: () => number;
    readonly __wbindgen_externrefs: WebAssembly.Table;
    readonly __externref_table_dealloc: (a: number) => void;
    readonly __externref_drop_slice: (a: number, b: number) => void;
    readonly __wbindgen_start: () => void;
}

export type SyncInitInput = BufferSource | WebAssembly.Module;

/**
 * Instantiates the given `module`, which can either be bytes or
 * a precompiled `WebAssembly.Module`.
 *
 * @param {{ module: SyncInitInput }} module - Passing `SyncInitInput` directly is deprecated.
 *
 * @returns {InitOutput}
 */
export function initSync(module: { module: SyncInitInput } | SyncInitInput): InitOutput;

/**
 * If `module_or_path` is {RequestInfo} or {URL}, makes a request and
 * for everything else, calls `WebAssembly.instantiate` directly.
 *
 * @param {{ module_or_path: InitInput | Promise<InitInput> }} module_or_path - Passing `InitInput` directly is deprecated.
 *
 * @returns {Promise<InitOutput>}
 */
export default function __wbg_init (module_or_path: { module_or_path: InitInput | Promise<InitInput> } | InitInput | Promise<InitInput>): Promise<InitOutput>;
