// `node generate.js GLUE` writes the parts of `js/src` that come from the planner. `GLUE` is the folder to which xtask
// has written the planner's WebAssembly, its pieces and wasm-bindgen's glue.
//
// - `operations.ts` declares the table of options.
// - `generated/NAME.js` holds one piece as a string, and `generated/pieces.js` lists those modules.
//
// The pieces are strings in modules, and not `.wasm` files, because only `import()` works everywhere unaided: esbuild
// copies no other file without a setting, and Deno reads none without a permission.

import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

/** The characters that no bundler escapes in a string. `decode` in `js/src/pieces.ts` needs them in this order. */
const ALPHABET = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index))
  .filter((character) => !"\"'`\\$<".includes(character))
  .join("");

/**
 * Writes bytes in the alphabet. The commonest bytes get one character each, and the others get one of the alphabet's
 * last two characters followed by any. Unlike in base64, equal runs of bytes thus give equal runs of characters, so
 * gzip and Brotli compress the text almost as well as the bytes. The `order` lists the bytes, the commonest first.
 */
function encode(bytes) {
  const frequencies = new Uint32Array(256);
  for (const byte of bytes) frequencies[byte]++;
  const order = Array.from(frequencies.keys()).sort((a, b) => frequencies[b] - frequencies[a]);
  const pairs = Array.from(ALPHABET.slice(-2), (first) => Array.from(ALPHABET, (second) => first + second));
  const codes = [...ALPHABET.slice(0, -2), ...pairs.flat()];
  const codeOf = new Map(order.map((byte, rank) => [byte, codes[rank]]));
  return { order: Buffer.from(order).toString("base64"), text: Array.from(bytes, (byte) => codeOf.get(byte)).join("") };
}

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
export const PIECES = {\n${entries.join("")}};\n`,
);
writeFileSync(
  source("generated/pieces.d.ts"),
  `export interface Encoded { order: string; text: string }
export const BASE: Encoded;
export const ALPHABET: string;
export const PIECES: Record<string, [download: () => Promise<{ default: Encoded }>, needs: string[]]>;\n`,
);
