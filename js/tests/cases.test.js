// Runs every case file in the folder `cases`, which `cargo xtask npm --test` fills, on the paths that the environment
// variable PATHS lists.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { runCase } from "./cases.js";
import { parseLine } from "./elements.js";
import { kitOf } from "./node.js";

const files = readdirSync("cases");
assert.ok(files.length > 0, "there are no cases");

for (const path of process.env.PATHS.split(",")) {
  for (const file of files) {
    test(`${path}: ${file}`, async (context) => {
      const [kit, failures] = [await kitOf(path), []];
      const cases = readFileSync(`cases/${file}`, "utf8").trim().split("\n").map(parseLine);
      for (const fields of cases) {
        await runCase(kit, fields).catch((error) => failures.push(`${fields.name}: ${error.message}`));
      }
      context.diagnostic(`${cases.length - failures.length} passed, ${failures.length} failed, 0 skipped`);
      assert.deepEqual(failures, []);
    });
  }
}
