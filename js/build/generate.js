// `node generate.js GLUE` writes the parts of `js/src` that come from the planner. `GLUE` is the folder to which xtask
// has written the planner's WebAssembly, its pieces and wasm-bindgen's glue.
//
// - `operations.ts` declares the table of options.
// - `generated/NAME.js` holds one piece as strings, and `generated/pieces.js` lists those modules.
//
// The pieces are strings in modules, and not `.wasm` files, because only `import()` works everywhere unaided: esbuild
// copies no other file without a setting, and Deno reads none without a permission.

import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { ALPHABET, encode, KINDS } from "./encode.js";

const glue = (name) => join(process.argv[2], name);
const source = (name) => fileURLToPath(new URL(`../src/${name}`, import.meta.url));

rmSync(source("generated"), { recursive: true, force: true });
mkdirSync(source("generated"));
copyFileSync(glue("upsweep_planner.js"), source("generated/glue.js"));
copyFileSync(glue("upsweep_planner.d.ts"), source("generated/glue.d.ts"));

const planner = await import(pathToFileURL(source("generated/glue.js")));
planner.initSync({ module: readFileSync(glue("upsweep_planner_bg.wasm")) });
writeFileSync(source("operations.ts"), planner.build_typescript());

const entries = Object.entries(JSON.parse(readFileSync(glue("pieces.json")))).flatMap(([name, needs]) => {
  const encoded = JSON.stringify(encode(readFileSync(glue(`${name}.wasm`))));
  writeFileSync(source(`generated/${name}.js`), `export default ${encoded};\n`);
  // Every piece needs `base`, which is part of the main module.
  return name === "base" ? [] : `  ${name}: [() => import("./${name}.js"), ${JSON.stringify(needs.slice(1))}],\n`;
});
writeFileSync(
  source("generated/pieces.js"),
  `export { default as BASE } from "./base.js";
export const ALPHABET = "${ALPHABET}";
export const ${Object.entries(KINDS).map((it) => it.join(" = ")).join(", ")};
export const PIECES = {\n${entries.join("")}};\n`,
);
writeFileSync(
  source("generated/pieces.d.ts"),
  `import type { Encoded } from "../decode.js";
export const BASE: Encoded;
export const ALPHABET: string;
export const ${Object.keys(KINDS).join(": number, ")}: number;
export const PIECES: Record<string, [download: () => Promise<{ default: Encoded }>, needs: string[]]>;\n`,
);
