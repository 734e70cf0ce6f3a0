// Downloads and instantiates the planner's WebAssembly, piece by piece.
//
// The piece `base` holds what every operation shares, and comes with this module. Each family of operations has a
// piece of its own, and so does the WGSL compiler. All pieces share one memory, and so one planner can use them all.
// `js/planner/src/piece.rs` describes the planner's side.

import { decode } from "./decode.js";
import { UpsweepError } from "./errors.js";
import init from "./generated/glue.js";
import { BASE, PIECES } from "./generated/pieces.js";

/** The exports of all the pieces so far, from which the next piece takes its imports. */
const linked: WebAssembly.ModuleImports = {};
/** The pieces that are loaded or on their way. One that fails is removed, so that a later call tries again. */
const loads = new Map<string, Promise<void>>();

function once(name: string, load: () => Promise<object>): Promise<void> {
  const loading =
    loads.get(name) ??
    load().then(
      (exports) => void Object.assign(linked, exports),
      (fault: unknown) => {
        loads.delete(name);
        throw fault;
      },
    );
  loads.set(name, loading);
  return loading;
}

/** Instantiates the piece `base`, once. Nothing in `generated/glue.js` may be called before this has resolved. */
export function loadBase(): Promise<void> {
  return once("base", () =>
    init({ module_or_path: decode(BASE) }).catch((cause: unknown) => {
      const remedy = "allow 'wasm-unsafe-eval' in the page's Content-Security-Policy";
      throw new UpsweepError(`Upsweep's WebAssembly does not load: ${remedy}`, { cause });
    }),
  );
}

/** Downloads the piece `name` and those that it needs side by side, and instantiates them in order, once. */
export function loadPiece(name: string): Promise<void> {
  return once(name, async () => {
    const [download, needs] = PIECES[name]!;
    const compiled = download().then(
      (module) => WebAssembly.compile(decode(module.default)),
      (cause: unknown) => {
        const remedy = "check the connection, and serve all the files of the package or of your bundle";
        throw new UpsweepError(`Upsweep's module ${name}.js does not download: ${remedy}`, { cause });
      },
    );
    const [module] = await Promise.all([compiled, ...needs.map(loadPiece)]);
    return (await WebAssembly.instantiate(module, { "": linked })).exports;
  });
}

/** The name of the piece without which a call into the planner has failed, if that is why it threw `fault`. */
export function missingPiece(fault: unknown): string | undefined {
  return Object(fault).missingPiece;
}
