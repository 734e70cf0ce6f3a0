// `run` must take each operand's type from the class of its typed array, or else refuse that array by name. It must
// never misread one. These tests try every class for every operand in `operands.js`.

import assert from "node:assert/strict";
import { test } from "node:test";
import { UpsweepError } from "upsweep";
import { kitOf, operationNames, refused } from "./node.js";
import { FIXED, SHIFTABLE } from "./operands.js";
import { SPATIAL } from "./spatial-cases.js";

const CLASSES = [
  Uint8Array,
  Uint8ClampedArray,
  Int8Array,
  Uint16Array,
  Int16Array,
  Uint32Array,
  Int32Array,
  Float32Array,
  BigUint64Array,
  BigInt64Array,
  Float64Array,
];
const TYPES = ["type", "valueType", "keyType", "weightType", "indexType"];

const { gpu } = await kitOf("portable");
const words = (length) => new Uint32Array(length);
const arrayOf = (Class, numbers) => Class.from(numbers, Class.name.startsWith("Big") ? BigInt : Number);

/**
 * Runs an entry of `operands.js`, with the operands `names` held in `Class`. Resolves to true if every result is
 * right, and to false if the call is refused with an error that names that class and one of those operands. Anything
 * else fails the test.
 *
 * `writesTypes` also gives the usual types as options. `shift` is added to the values of those operands.
 */
async function isAccepted(entry, names, Class, { writesTypes = false, shift = 0 } = {}) {
  const [operation, given, operands] = entry;
  const usualType = operation === "sample" ? "f32" : "u32";
  const [options, checks] = [{ ...given }, []];
  for (const [name, { kind, values, expected, shape }] of Object.entries(operands)) {
    const isChanged = names.includes(name);
    const moved = (numbers) => numbers.map((number) => number + (isChanged ? shift : 0));
    const usual = name === "logits" ? Float32Array : Uint32Array;
    const buffer = arrayOf(isChanged ? Class : usual, moved(values));
    options[name] = shape ? { buffer, shape } : buffer;
    if (writesTypes && TYPES.includes(kind)) options[kind] = usualType;
    checks.push(() =>
      assert.deepEqual(Array.from(buffer, Number), moved(expected), `${name}, with ${names} in a ${Class.name}`),
    );
  }
  const error = await gpu.run(operation, options).catch((it) => it);
  if (!error) {
    for (const check of checks) check();
    return true;
  }
  assert.ok(error instanceof UpsweepError, error.stack);
  assert.ok(
    names.some((name) => error.message.includes(`\`${name}\` is a`)) && error.message.includes(Class.name),
    `${Class.name}: ${error.message}`,
  );
  return false;
}

/** The classes that the manual promises for operands of this kind. An operation may accept more. */
function promised(operation, kind) {
  const special = { sample: [Float32Array], keyRanges: [Uint32Array, BigUint64Array], histogram: CLASSES };
  return (
    {
      index: [Uint32Array, Int32Array],
      flag: [Uint32Array, Int32Array, Float32Array, ...(operation === "scan" ? [] : [Uint8Array, Int8Array])],
      indexType: [Uint32Array, Int32Array, BigInt64Array],
      weightType: [Uint32Array, Int32Array, Float32Array],
      type: special[operation],
    }[kind] ?? CLASSES.slice(5)
  );
}

for (const entry of [...SHIFTABLE, ...FIXED]) {
  const [operation, , operands] = entry;
  const names = Object.keys(operands);
  test(`${operation} of ${names.join(", ")}`, async () => {
    for (const kind of TYPES) {
      const ofKind = names.filter((name) => operands[name].kind === kind);
      for (const Class of ofKind.length > 0 ? CLASSES : []) {
        // Negative numbers expose an operation that reads a signed class as unsigned, or floats as integers.
        const shift = SHIFTABLE.includes(entry) && kind !== "indexType" && !Class.name.includes("Uint") ? -4 : 0;
        const accepted = await isAccepted(entry, ofKind, Class, { shift });
        assert.ok(accepted || !promised(operation, kind).includes(Class), `${ofKind} in a ${Class.name} is refused`);
      }
    }
    for (const name of names) {
      const { kind } = operands[name];
      // Skip the unsigned byte classes for records. They are accepted as the structs' raw bytes, not as numbers.
      for (const Class of name === "records" ? CLASSES.slice(2) : CLASSES) {
        const accepted = await isAccepted(entry, [name], Class, { writesTypes: true });
        assert.ok(
          accepted || TYPES.includes(kind) || !promised(operation, kind).includes(Class),
          `${name} in a ${Class.name} is refused`,
        );
      }
    }
  });
}

test("the table has every operation that reads numbers", async () => {
  const listed = [...SHIFTABLE, ...FIXED].map(([operation]) => operation);
  assert.deepEqual(
    new Set([...listed, "inspectBvh", "transform", "kernel", "sequence", "fillWithZeros", ...SPATIAL]),
    await operationNames(gpu),
  );
});

test("64-bit values and keys are moved whole", async () => {
  const [values, output] = [Float64Array.of(10.1, 20.2), new Float64Array(2)];
  await gpu.run("gather", { values, indices: Uint32Array.of(1, 0), output });
  assert.deepEqual(output, Float64Array.of(20.2, 10.1));
  await gpu.run("sort", { type: "u32", keys: Uint32Array.of(9, 3), values });
  assert.deepEqual(values, Float64Array.of(20.2, 10.1));
  const input = Uint32Array.of(1, 2, 3);
  await gpu.run("scan", { type: "u32", input, keys: BigInt64Array.of(1n, 1n, 2n ** 32n + 1n), inclusive: true });
  assert.deepEqual(input, Uint32Array.of(1, 3, 3));
});

test("a flag of -0 is not set", async () => {
  for (const place of [(flags) => flags, (buffer) => ({ buffer, length: 4 })]) {
    const [output, kept] = [words(2), words(1)];
    await gpu.run("selectIndices", { flags: place(Float32Array.of(-0, 0.5, 0, -1)), output, kept });
    assert.deepEqual([...output, ...kept], [1, 3, 2]);
  }
  const input = Uint32Array.of(1, 2, 3);
  await gpu.run("scan", { input, heads: Float32Array.of(0, -0, 1), inclusive: true });
  assert.deepEqual(input, Uint32Array.of(1, 3, 3));
});

test("an array may stand for another type where that cannot change the result", async () => {
  const raw = (array) => new DataView(array.buffer);
  const swap = (options) => ["gather", { ...options, indices: Uint32Array.of(1, 0) }];
  for (const [make, array, expected] of [
    [(keys) => ["sort", { type: "f32", keys: raw(keys) }], Float32Array.of(1, -2), [-2, 1]],
    [(keys) => ["sort", { type: "f16", keys }], Uint16Array.of(0x3c00, 0xc000), [0xc000, 0x3c00]],
    [(keys) => ["sort", { type: "u64", keys }], Uint32Array.of(1, 9, 7, 2), [7, 2, 1, 9]],
    [
      (records) => ["sortRecords", { type: "f32", valueType: "u32", records }],
      Float32Array.of(1, 5, -2, 6),
      [-2, 6, 1, 5],
    ],
    [
      (records) => ["sortRecords", { type: "u32", records }],
      Uint8Array.of(9, 0, 0, 0, 1, 1, 1, 1, 4, 0, 0, 0, 2, 2, 2, 2),
      [4, 0, 0, 0, 2, 2, 2, 2, 9, 0, 0, 0, 1, 1, 1, 1],
    ],
    [(output) => swap({ type: "u32", values: output.slice(), output }), Float32Array.of(0.5, -2), [-2, 0.5]],
    [
      (output) => swap({ type: { bytes: 4 }, values: output.slice(), output }),
      Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8),
      [5, 6, 7, 8, 1, 2, 3, 4],
    ],
    [
      (output) => ["selectIndices", { flags: Uint8Array.of(0b1010), bitFlags: true, output, kept: words(1) }],
      words(2),
      [1, 3],
    ],
    [
      (total) => [
        "reduce",
        { input: Int32Array.of(-1, 4), map: "fn map(x: i32) -> f32 { return f32(x) / 2; }", total },
      ],
      new Float32Array(1),
      [1.5],
    ],
  ]) {
    await gpu.run(...make(array));
    assert.deepEqual([...array], expected);
  }
});

test("a class that contradicts an option is refused", async () => {
  const [floats, outputs] = [Float32Array.of(1, 2), { output: words(2), kept: words(1) }];
  const predicate = "fn predicate(x: u32) -> bool { return x > 1; }";
  for (const [operation, options, argument, pattern] of [
    ["sort", { type: "u32", keys: floats }, "keys", /is a Float32Array, but `type` is "u32": make it a Uint32Array/],
    ["scan", { type: "u64", input: words(2) }, "input", /is a Uint32Array, but `type` is "u64"/],
    [
      "scan",
      { input: floats, initial: Uint32Array.of(1) },
      "initial",
      /is a Uint32Array: make it a number, or a Float32Array/,
    ],
    [
      "scan",
      { type: "f32", inputType: "u32", input: words(2), map: "fn map(x: u32) -> f32 { return 1; }" },
      "input",
      /is a Uint32Array/,
    ],
    [
      "selectIndices",
      { type: "u32", values: floats, predicate, ...outputs },
      "values",
      /is a Float32Array, but `type`/,
    ],
    [
      "selectIndices",
      { flags: words(2), byteFlags: true, ...outputs },
      "flags",
      /is a Uint32Array: make it a Uint8Array/,
    ],
    ["selectIndices", { flags: new Uint8Array(4), byteFlags: false, ...outputs }, "flags", /is a Uint8Array/],
    [
      "argmax",
      { input: floats, output: words(2), i64Indices: true },
      "output",
      /is a Uint32Array: make it a BigUint64Array/,
    ],
    [
      "histogram",
      { input: floats, bins: { buffer: Uint32Array.of(0, 5) }, counts: words(1) },
      "bins",
      /make it a Float32Array/,
    ],
    ["unique", { values: words(2), predicate, ...outputs }, "predicate", /not an option here/],
  ]) {
    await refused(gpu.run(operation, options), argument, pattern);
  }
});

test("a sampler's settings and random numbers are read correctly, or refused", async () => {
  const logits = Float32Array.of(0.8, 1, 0.9, 0);
  const draw = async (settings, randoms = Uint32Array.of(0xffffffff)) => {
    const tokens = words(1);
    await gpu.run("sample", { logits, settings, randoms, tokens });
    return tokens[0];
  };
  const settings = Float32Array.of(1, 0, 1, 0);
  assert.equal(await draw(settings), 3);
  new Uint32Array(settings.buffer)[1] = 1;
  for (const View of [Float32Array, Uint32Array, Uint8Array, DataView])
    assert.equal(await draw(new View(settings.buffer)), 1);
  await refused(
    draw(Float32Array.of(1, 1, 1, 0)),
    "settings",
    /is a Float32Array with 1 at index 1, where the type is `u32`/,
  );
  await refused(
    draw(Uint32Array.of(1, 1, 1, 0)),
    "settings",
    /is a Uint32Array with 1 at index 0, where the type is `f32`/,
  );
  await refused(draw(Float64Array.of(1, 0, 1, 0)), "settings", /is a Float64Array/);
  await refused(draw(settings, Float32Array.of(0.99)), "randoms", /is a Float32Array: make it a Uint32Array/);
});
