// `node embed.js WASM MODULE` writes a JavaScript module that holds the WebAssembly, gzipped and in base64. The
// package ships that module because a separate `.wasm` file would need a setting in bundlers and a permission in
// Deno.

import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const [wasm, module] = process.argv.slice(2);
const packed = gzipSync(readFileSync(wasm), { level: 9 });
writeFileSync(module, `export default "${packed.toString("base64")}";\n`);
