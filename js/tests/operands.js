// A small call of every operation, for `classes.test.js`. The operands are small whole numbers, which a typed array
// of any class can hold.
//
// An entry is `[operation, options, operands]`. An operand has its initial `values`, the values `expected` after the
// call, and a `kind`: the option that names its type, or else "index" or "flag".

/** Returns a constructor of inputs of this `kind`. An input is expected to stay unchanged, unless it says otherwise. */
const operand =
  (kind) =>
  (values, expected = values) => ({ kind, values, expected });
/** Returns a constructor of outputs of this `kind`, which hold 77 before the call. */
const result = (kind) => (expected) => ({ kind, values: expected.map(() => 77), expected });
const [key, value, runKey, weight, tuple, index, flag] = [
  "type",
  "valueType",
  "keyType",
  "weightType",
  "indexType",
  "index",
  "flag",
].map(operand);
const [keyOut, valueOut, runKeyOut, weightOut, indexOut] = ["type", "valueType", "keyType", "weightType", "index"].map(
  result,
);
const shaped = (shape, rest) => ({ ...rest, shape });

const keys = key([5, 1, 3, 9]);
const runs = key([7, 7, 1, 1]);
const flags = flag([0, 1, 0, 1]);
const sorted = key([1, 3, 3, 9]);

/** The entries whose results stay right when one number is added to every key and value. */
export const SHIFTABLE = [
  [
    "sort",
    {},
    { keys, output: keyOut([1, 3, 5, 9]), values: value([1, 2, 3, 4]), outputValues: valueOut([2, 3, 1, 4]) },
  ],
  ["argsort", {}, { keys, indices: indexOut([1, 2, 0, 3]), count: index([4]) }],
  ["sortRecords", {}, { records: key([5, 6, 1, 2], [1, 2, 5, 6]) }],
  ["gather", {}, { values: keys, indices: index([1, 0, 3, 3]), output: keyOut([1, 5, 9, 9]) }],
  ["scan", { operator: "max", inclusive: true }, { input: keys, output: keyOut([5, 5, 5, 9]), total: keyOut([9]) }],
  ["scan", { operator: "max", inclusive: true }, { input: key([5, 1, 3, 2], [5, 1, 3, 2]), heads: flag([0, 1, 0, 1]) }],
  [
    "scan",
    { operator: "max", inclusive: true },
    { input: key([5, 1, 3, 2], [5, 5, 3, 3]), keys: runKey([1, 1, 4, 4]) },
  ],
  [
    "reduce",
    { operator: "max" },
    { input: keys, total: keyOut([5, 9]), keys: runKey([1, 1, 4, 4]), unique: runKeyOut([1, 4]), runs: indexOut([2]) },
  ],
  ["reduce", { operator: "max" }, { input: keys, total: keyOut([5, 9]), segments: index([0, 2, 4]) }],
  ["argmin", {}, { input: keys, output: indexOut([1, 0]), ranges: index([0, 2, 2, 4]) }],
  ["argmax", {}, { input: keys, output: indexOut([0, 1]), starts: index([0, 2]), ends: index([2, 4]) }],
  ["minMax", {}, { input: keys, output: keyOut([1, 9]) }],
  ["select", {}, { values: keys, flags, output: keyOut([1, 9]), indices: indexOut([1, 3]), kept: indexOut([2]) }],
  ["partition", {}, { values: keys, flags, output: keyOut([1, 9, 5, 3]), kept: indexOut([2]) }],
  ["selectIndices", {}, { flags, output: indexOut([1, 3]), kept: indexOut([2]) }],
  ["unique", {}, { values: runs, output: keyOut([7, 1]), kept: indexOut([2]) }],
  ["runLengths", {}, { values: runs, output: keyOut([7, 1]), lengths: indexOut([2, 2]), kept: indexOut([2]) }],
  ["runNumbers", {}, { values: runs, output: indexOut([0, 0, 1, 1]), kept: indexOut([2]) }],
  [
    "expand",
    {},
    {
      counts: index([2, 0, 1, 1]),
      owners: indexOut([0, 0, 2, 3]),
      ranks: indexOut([0, 1, 0, 0]),
      total: indexOut([4]),
    },
  ],
  ["dispatchArguments", { elementsPerWorkgroup: 4 }, { count: index([9]), arguments: indexOut([3, 1, 1]) }],
  ["topK", { k: 2 }, { input: keys, values: keyOut([9, 5]), indices: indexOut([3, 0]) }],
  ["kthSmallest", { k: 2 }, { input: keys, values: keyOut([3]) }],
  ["kthLargest", { k: 2 }, { input: keys, values: keyOut([5]) }],
  ["median", {}, { input: keys, values: keyOut([3]) }],
  ["quantiles", { fractions: [0, 1] }, { input: keys, values: keyOut([1, 9]) }],
  [
    "sample",
    { settings: Float32Array.of(1, 0, 1, 0) },
    { logits: key([1, 99, 1, 1]), randoms: index([7]), tokens: indexOut([1]) },
  ],
  ["lowerBounds", {}, { keys: sorted, probes: key([3, 4]), places: indexOut([1, 3]), keyCount: index([4]) }],
  ["upperBounds", {}, { keys: sorted, probes: key([3, 2]), places: indexOut([3, 1]) }],
  [
    "merge",
    {},
    {
      a: key([1, 5]),
      b: key([2, 9]),
      output: keyOut([1, 2, 5, 9]),
      bCount: index([2]),
      aValues: value([1, 2]),
      bValues: value([3, 4]),
      outputValues: valueOut([1, 3, 2, 4]),
    },
  ],
  ["group", {}, { keys: runs, ids: indexOut([0, 0, 1, 1]), groups: indexOut([2]), unique: keyOut([7, 1]) }],
  ["groupTotals", { groups: 2 }, { ids: index([0, 0, 1, 1]), values: keys, maxima: keyOut([5, 9]) }],
  ...["innerJoin", "leftJoin"].map((join) => [
    join,
    {},
    { left: key([3, 5]), right: keys, leftRows: indexOut([0, 1]), rightRows: indexOut([2, 0]), total: indexOut([2]) },
  ]),
  ["argsortTable", {}, { keys, indices: indexOut([1, 2, 0, 3]) }],
  [
    "scatterNd",
    { reduction: "max" },
    {
      data: shaped([4], keys),
      indices: shaped([2, 1], tuple([1, 3])),
      updates: shaped([2], key([4, 2])),
      output: keyOut([5, 4, 3, 9]),
    },
  ],
  ["gatherNd", {}, { data: shaped([4], keys), indices: shaped([2, 1], tuple([1, 3])), output: keyOut([1, 9]) }],
];

/** The entries whose results would change if a number were added to every key and value. */
export const FIXED = [
  ["keyRanges", {}, { keys: key([0, 0, 1, 1]), ranges: indexOut([0, 2, 2, 4]) }],
  ["histogram", { bins: [0, 4, 10] }, { input: keys, counts: indexOut([2, 2]) }],
  ["histogram", { bins: [0, 4, 10] }, { input: keys, weights: weight([1, 2, 3, 4]), counts: weightOut([5, 5]) }],
];
