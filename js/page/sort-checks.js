// The page's checks of the sort, one for each route. The package has no way to force a route, so each input has the
// length and the distribution that make the sort choose it. `docs/algorithms.md` says how the sort chooses, and
// `crates/radix-sort/src/buckets/tuning.rs` has the thresholds.

import { compare, garbage, indicesOf, LENGTH, randomWords } from "./data.js";

/** These lengths are just above the highest threshold that any device has for the sampled routes. */
const [LONG_64_BIT, LONG_32_BIT] = [2_000_003, 3 * 2 ** 22 + 3];

/**
 * Throws unless `order` is the stable sort of each segment of `keys`. Within a segment, the pairs of a key and its
 * index must rise strictly, which also shows that no index repeats. This is far quicker than sorting on the CPU.
 */
function checkOrder(keys, order, offsets) {
  for (let segment = 1; segment < offsets.length; segment++) {
    const [start, end] = [offsets[segment - 1], offsets[segment]];
    for (let at = start; at < end; at++) {
      const [before, index] = [order[at - 1], order[at]];
      const rises = at === start || keys[before] < keys[index] || (keys[before] === keys[index] && before < index);
      if (!rises || index < start || index >= end) {
        throw new Error(`wrong result: value ${at} of ${keys.length} is ${index}, which is out of order`);
      }
    }
  }
}

/** Sorts `keys` with their indices as values, checks both outputs, and resolves to the sorted keys. */
async function sortPairs(gpu, keys, options = {}, offsets = [0, keys.length]) {
  const [output, order] = [garbage(keys.length, keys.constructor), garbage(keys.length)];
  await gpu.run("sort", { keys, values: indicesOf(keys), output, outputValues: order, ...options });
  checkOrder(keys, order, offsets);
  compare(
    output,
    keys.map((_, at) => keys[order[at]]),
  );
  return output;
}

/** Sorts `keys` both with values and without, since those take different kernels. */
async function sortBothWays(gpu, keys) {
  const expected = await sortPairs(gpu, keys);
  await gpu.run("sort", { keys });
  compare(keys, expected);
}

/** Random keys in which only the bits of `mask` vary. They repeat, which tests that the sort is stable. */
const masked = (mask, length = LENGTH) => randomWords(length).map((word) => word & mask);

function sortRows(gpu, rows, count) {
  const offsets = Array.from({ length: count + 1 }, (_, row) => row * rows);
  return sortPairs(gpu, masked(0x8301_0043, rows * count), { rows }, offsets);
}

export const SORT_CHECKS = {
  "sort of a few short rows": (gpu) => sortRows(gpu, 301, 50),
  "sort of rows": (gpu) => sortRows(gpu, 3001, 20),
  "sort of segments"(gpu) {
    // The sort treats tiny, short and long segments differently.
    const segments = Uint32Array.of(0, 0, 1, 8, 100, 1000, 3500, 3507, 30_011);
    return sortPairs(gpu, masked(0x8301_0043, segments.at(-1)), { segments }, segments);
  },
  // The top digit of these keys has too few values for buckets.
  "sort by digits": (gpu) => sortPairs(gpu, masked(0x830f_f0c3)),
  "sort by the top digit": (gpu) => sortPairs(gpu, masked(0xff01_80c3)),
};

/** The checks that need millions of keys. Each is as much work as sorting at most `2 ** log2_n` pairs of words. */
export const LONG_CHECKS = {
  "64-bit sort by top bits": {
    log2_n: 22,
    check: (gpu) => sortBothWays(gpu, new BigUint64Array(randomWords(2 * LONG_64_BIT).buffer)),
  },
  "64-bit sort by CDF": {
    log2_n: 22,
    check(gpu) {
      // Timestamps share their top bits. The group that holds the two zeros goes to the kernel for long groups.
      const [words, keys] = [randomWords(LONG_64_BIT), new Float64Array(LONG_64_BIT)];
      words.forEach((word, index) => (keys[index] = 1.7e12 + word));
      keys.set([0, -0], 1000);
      return sortBothWays(gpu, keys);
    },
  },
  "32-bit sort by top bits": { log2_n: 24, check: (gpu) => sortBothWays(gpu, randomWords(LONG_32_BIT)) },
};
