// `node page.js FOLDER SCRIPT` stands in for a browser, for `loading.test.js`. It loads SCRIPT, calls the `start` that
// the script defines, and prints the result with the files under FOLDER that the JavaScript engine has been given.

import { readFileSync } from "node:fs";
import { Session } from "node:inspector";
import { fileURLToPath, pathToFileURL } from "node:url";
import { runInThisContext } from "node:vm";
import { create } from "webgpu";

const [folder, script] = process.argv.slice(2).map((path) => pathToFileURL(path).href);

// Vite's bundles ask whether modules can be preloaded, and webpack's load their chunks through script elements.
globalThis.self = globalThis;
globalThis.document = {
  currentScript: { tagName: "SCRIPT", src: script },
  createElement: () => ({ relList: { supports: () => true }, setAttribute() {} }),
  getElementsByTagName: () => [],
  head: {
    appendChild(element) {
      runInThisContext(readFileSync(new URL(element.src), "utf8"), { filename: element.src });
      element.onload({ type: "load" });
    },
  },
};

const [session, files] = [new Session(), []];
session.connect();
session.on("Debugger.scriptParsed", ({ params: { url } }) => url.startsWith(folder) && files.push(fileURLToPath(url)));
session.post("Debugger.enable");

globalThis.webgpu = create([]);
await import(script);
const result = Array.from(await globalThis.start(await globalThis.webgpu.requestAdapter()));
console.log(JSON.stringify({ result, files }));
// Dawn would keep the process alive.
process.exit();
