// The typed-array helpers must give what plain JavaScript or NumPy gives, or else reject.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Upsweep } from "upsweep";
import { arrayOf, valueOf } from "./elements.js";
import { randomWords } from "./kit.js";
import { kitOf, refused } from "./node.js";

const { gpu, device } = await kitOf("tuned");

/** The arguments that each helper takes between its array and its options. */
const HELPERS = {
  sortArray: [],
  argsortArray: [],
  scanArray: [],
  reduceArray: [],
  topKArray: [1],
  histogramArray: [2],
};

test("the table has every helper that takes options", () => {
  const all = Object.getOwnPropertyNames(Upsweep.prototype).filter((name) => name.endsWith("Array"));
  assert.deepEqual(new Set([...Object.keys(HELPERS), "selectArray"]), new Set(all));
});

test("options that are not an object are refused, and the message shows them", async () => {
  const array = Float32Array.of(3, 1, 2);
  const calls = Object.entries(HELPERS).map(
    ([name, rest]) =>
      (options) =>
        gpu[name](array, ...rest, options),
  );
  for (const [wrong, shown] of [
    [[(x, y) => y - x][0], "a function"],
    [Math.max, "the function max"],
    ["max", '"max"'],
    [0, "0"],
    [true, "true"],
    [[0, 10], "of the type Array"],
    [new Map(), "of the type Map"],
    [array, "of the type Float32Array"],
  ]) {
    for (const call of [...calls, (options) => Upsweep.create(device, options)]) {
      await refused(call(wrong), "options", RegExp(`^\`options\` is ${shown}: make it an object`));
    }
    if (wrong !== array && wrong !== "max")
      await refused(gpu.selectArray(array, wrong), "by", RegExp(`^\`by\` is ${shown}: make it WGSL`));
  }
  for (const call of calls) await refused(call({ output: array }), "output", /not an option here/);
  await refused(gpu.run("scatterNd", Math.max), "options", /make it an object/);
  await refused(gpu.reduceArray(array, { operator: Math.max }), "operator", /Function/);
  await refused(gpu.topKArray(array, Math.max), "k", /Function/);
  await refused(gpu.histogramArray(array, Math.max), "bins", /Function/);
  await refused(gpu.histogramArray(array, 2, { range: 10 }), "range", /is 10/);
});

test("a helper refuses a class that it would misread", async () => {
  for (const name of ["sortArray", "argsortArray", "scanArray", "topKArray", "histogramArray"]) {
    const argument = name.includes("sort") ? "keys" : "input";
    await refused(
      gpu[name](Float32Array.of(1, -2), ...HELPERS[name], { type: "u32" }),
      argument,
      /is a Float32Array, but `type` is "u32"/,
    );
    await refused(
      gpu[name](new DataView(new ArrayBuffer(8)), ...HELPERS[name]),
      argument,
      /DataView: make it a typed array/,
    );
  }
  await refused(gpu.selectArray(Uint32Array.of(1, 2), Uint16Array.of(1)), "by", /has a length of 1: make it 2/);
  await refused(gpu.reduceArray(Uint8Array.of(1), "max"), "options", /is "max".*\{ operator: "max" \}/);
  await refused(gpu.scanArray(Uint8Array.of(1), { initial: 256 }), "initial", /is 256.*Uint8Array/);
});

const NARROW = [Uint8Array, Uint8ClampedArray, Int8Array, Uint16Array, Int16Array];
for (const Class of [...NARROW, Uint32Array, Int32Array, Float32Array, BigUint64Array, BigInt64Array, Float64Array]) {
  test(`every helper takes a ${Class.name}`, async () => {
    const element = Class.name.startsWith("Big") ? BigInt : Number;
    const of = (...values) => Class.from(values, element);
    const low = Class.name.includes("Uint") ? 1 : -1;
    const input = of(9, low, 0, 4, 7);
    assert.deepEqual(await gpu.sortArray(input), input.toSorted());
    assert.deepEqual([...(await gpu.argsortArray(input))], low < 0 ? [1, 2, 3, 4, 0] : [2, 1, 3, 4, 0]);
    assert.deepEqual(await gpu.scanArray(input), of(0, 9, 9 + low, 9 + low, 13 + low));
    assert.equal(await gpu.reduceArray(input), element(20 + low));
    assert.equal(await gpu.reduceArray(input, { operator: "min" }), element(Math.min(low, 0)));
    assert.deepEqual(await gpu.selectArray(input, input), of(9, low, 4, 7));
    assert.deepEqual(await gpu.topKArray(input, 2), { values: of(9, 7), indices: Uint32Array.of(0, 4) });
    assert.deepEqual([...(await gpu.histogramArray(input, 2, { range: [-1, 9] }))], [2, 3]);
    assert.deepEqual([...(await gpu.histogramArray(input, [4, 5, 9]))], [1, 2]);
  });
}

test("narrow integers keep their class, and a minimum or a maximum starts from its limit", async () => {
  assert.deepEqual(await gpu.scanArray(Int8Array.of(5, -9), { operator: "min" }), Int8Array.of(127, 5));
  assert.equal(await gpu.reduceArray(new Int16Array(), { operator: "max" }), -32768);
  const isNegative = "fn predicate(x: i32) -> bool { return x < 0; }";
  assert.deepEqual(await gpu.selectArray(Int8Array.of(5, -9, -1), isNegative), Int8Array.of(-9, -1));
  assert.equal(valueOf("f16", await gpu.reduceArray(arrayOf("f16", [1.5, 2]), { type: "f16" })), 3.5);
});

/** Random floats among which are both zeros, both infinities, and NaNs of both signs. */
function awkwardFloats(Class, length) {
  const pool = [1, NaN, 0, -0, Infinity, -2.5, -Infinity];
  const floats = Class.from(randomWords(length), (word) => pool[word % pool.length]);
  const bytes = new Uint8Array(floats.buffer);
  floats.forEach((float, index) => {
    if (Number.isNaN(float) && index % 2) bytes[(index + 1) * Class.BYTES_PER_ELEMENT - 1] ^= 0x80;
  });
  return floats;
}

test("`sortArray` gives what `toSorted` gives", async () => {
  const zero = Number("0");
  assert.deepEqual([...(await gpu.sortArray(Float32Array.of(1, zero / zero)))], [1, NaN]);
  for (const floats of [
    awkwardFloats(Float32Array, 60),
    awkwardFloats(Float32Array, 20_010),
    awkwardFloats(Float64Array, 60),
  ]) {
    const bytes = new Uint8Array(floats.buffer).slice();
    assert.deepEqual([...(await gpu.sortArray(floats))], Array.from(floats.toSorted()));
    assert.deepEqual(
      [...(await gpu.sortArray(floats, { descending: true }))],
      Array.from(floats.toSorted().toReversed()),
    );
    assert.deepEqual(new Uint8Array(floats.buffer), bytes);
  }
  const floats = awkwardFloats(Float32Array, 60);
  assert.deepEqual(
    [...(await gpu.sortArray(floats, { rows: 30 }))],
    [...floats.slice(0, 30).sort(), ...floats.slice(30).sort()],
  );
  for (const type of ["f16", "bf16"]) {
    const halves = arrayOf(type, [...floats]).map((bits, index) => (bits === 0x7fff && index % 2 ? 0xffff : bits));
    assert.deepEqual(
      Array.from(await gpu.sortArray(halves, { type }), (bits) => valueOf(type, bits)),
      Array.from(floats.toSorted()),
    );
  }
});

/** Some classes of integers, each with its lowest and its highest value. */
const INTEGERS = [
  [Uint8Array, 0n, 255n],
  [Int16Array, -32768n, 32767n],
  [Uint32Array, 0n, 2n ** 32n - 1n],
  [Int32Array, -(2n ** 31n), 2n ** 31n - 1n],
  [BigUint64Array, 0n, 2n ** 64n - 1n],
  [BigInt64Array, -(2n ** 63n), 2n ** 63n - 1n],
];
const COMBINE = { sum: (a, b) => a + b, product: (a, b) => a * b };

/** A reference scan of `values` in `BigInt`s, which do not wrap. */
function exactScan(values, { operator, initial, inclusive, reverse, rows, axis }) {
  const [outer, length, inner] = axis ?? [values.length / (rows ?? values.length), rows ?? values.length, 1];
  const prefixes = [];
  for (let line = 0; line < outer * inner; line++) {
    let running = BigInt(initial ?? (operator === "sum" ? 0 : 1));
    for (let step = 0; step < length; step++) {
      const index = (Math.floor(line / inner) * length + (reverse ? length - 1 - step : step)) * inner + (line % inner);
      const next = COMBINE[operator](running, values[index]);
      prefixes[index] = inclusive ? next : running;
      running = next;
    }
  }
  return prefixes;
}

for (const [Class, low, high] of INTEGERS) {
  const element = Class.BYTES_PER_ELEMENT === 8 ? BigInt : Number;
  const fits = (value) => low <= value && value <= high;
  const inputs = [
    [high, 1n, 1n, 1n],
    [1n, 1n, 2n, high],
    [high, 0n, high, 0n],
    [high, high, 0n, 2n],
    [low, low, high, 3n],
    [low, 1n, 0n, 0n],
    [2n, 3n, 4n, 5n],
  ];

  test(`\`reduceArray\` of a ${Class.name} does not wrap`, async () => {
    const many = [...new Class(randomWords(40_006).buffer)].map(BigInt);
    for (const values of [...inputs, [], many]) {
      for (const initial of [undefined, element(high), Class.of(element(low))]) {
        const total = (operator) => gpu.reduceArray(Class.from(values, element), { operator, initial });
        const start = initial?.[0] ?? initial;
        assert.equal(await total(undefined), element(values.reduce(COMBINE.sum, BigInt(start ?? 0))));
        if (values === many) continue;
        const product = values.reduce(COMBINE.product, BigInt(start ?? 1));
        if (fits(product)) assert.equal(await total("product"), element(product));
        else await refused(total("product"), "input", RegExp(`reaches a product of .* overflows the ${Class.name}`));
      }
    }
  });

  test(`\`scanArray\` of a ${Class.name} is refused exactly when a result would wrap`, async () => {
    const variants = [{}, { reverse: true }, { rows: 2 }, { axis: [1, 2, 2] }, { initial: element(2) }];
    for (const operator of ["sum", "product"]) {
      for (const options of variants.flatMap((it) =>
        [false, true].map((inclusive) => ({ ...it, operator, inclusive })),
      )) {
        for (const values of inputs) {
          const [scanned, expected] = [gpu.scanArray(Class.from(values, element), options), exactScan(values, options)];
          if (expected.every(fits)) assert.deepEqual(await scanned, Class.from(expected, element));
          else await refused(scanned, "input", RegExp(`reaches a ${operator} of .* overflows the ${Class.name}`));
        }
      }
    }
  });
}

test("`reduceArray` adds more integers than one binding holds", async () => {
  const portable = await kitOf("portable");
  const input = new Int32Array(portable.device.limits.maxStorageBufferBindingSize / 4 + 9).fill(-2e8);
  assert.equal(await portable.gpu.reduceArray(input), -2e8 * input.length);
});

test("the helpers read their input at once", async () => {
  const input = Int32Array.of(2e9, 2e9);
  const results = Promise.all([gpu.reduceArray(input), gpu.scanArray(input), gpu.histogramArray(input, [0, 2e9])]);
  input.fill(0);
  assert.deepEqual(await results, [4e9, Int32Array.of(0, 2e9), Uint32Array.of(2)]);
});

test("`histogramArray` agrees with NumPy", async () => {
  const floats = (...values) => Float32Array.from(values);
  // Where NumPy raises an error, for a range that is not finite or too narrow, the counts follow the manual.
  for (const [input, bins, options, expected] of [
    [floats(0, 5, 10), 2, { range: [0, 10] }, [1, 2]],
    [floats(0, 5, 10), 2, {}, [1, 2]],
    [floats(0, 5, 10), [0, 5, 10], {}, [1, 2]],
    [floats(-1, 0, 5, 10, 10.000001, NaN), 2, { range: [0, 10] }, [1, 2]],
    [floats(-3, NaN, -1, Infinity, -2.5, -Infinity), 2, {}, [2, 1]],
    [floats(-1, -0, 0), 2, { range: [-1, 0] }, [1, 2]],
    [floats(0.1, 0.7), 3, { range: [0.1, 0.7] }, [1, 0, 1]],
    [floats(0.1, 0.7, -0.1), [-0.1, 0.1, 0.7, 1], {}, [0, 2, 0]],
    [floats(-Infinity, 0, Infinity), [-Infinity, 0, Infinity], {}, [1, 2]],
    [floats(-3e38, 1e38, 3e38), 2, {}, [1, 2]],
    [floats(7, 7), 3, {}, [0, 2, 0]],
    [floats(1e30), 2, {}, [0, 1]],
    [floats(), 2, {}, [0, 0]],
    [arrayOf("f16", [-2, 5, 10]), 2, { type: "f16" }, [1, 2]],
    [arrayOf("bf16", [-2, 5, 10]), 2, { type: "bf16" }, [1, 2]],
    [Int32Array.of(0, 5, 10, 11), 2, { range: [0, 10] }, [1, 2]],
    [Uint32Array.of(0, 2 ** 32 - 1), Float64Array.of(0, 9, 2 ** 32 - 1), {}, [1, 1]],
    [Uint8Array.of(0, 128, 255), 2, { range: [0, 255] }, [1, 2]],
  ]) {
    assert.deepEqual([...(await gpu.histogramArray(input, bins, options))], expected, `${input} in ${bins}`);
  }
});

test("without a range, each integer is its own bin", async () => {
  assert.deepEqual([...(await gpu.histogramArray(Int32Array.of(1, 1, 2, 3, -1), 3))], [0, 2, 1]);
});
