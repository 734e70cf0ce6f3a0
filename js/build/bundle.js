// `node bundle.js FOLDER` bundles `js/src` into the package's `index.js`, beside one file for each piece of the
// WebAssembly. A page without a bundler then needs one request to start, and not one for each source file.

import { fileURLToPath } from "node:url";
import { build } from "esbuild";

await build({
  entryPoints: [fileURLToPath(new URL("../src/index.ts", import.meta.url))],
  outdir: process.argv[2],
  chunkNames: "[name]",
  format: "esm",
  target: "es2022",
  bundle: true,
  splitting: true,
  minify: true,
});
