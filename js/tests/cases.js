// Runs one conformance case through the npm package. The structs in `crates/dev/cases` document each kind's fields.

import { arrayOf, classOf, valueOf } from "./elements.js";
import { blank, expect, expectSame } from "./kit.js";
import { spatial } from "./spatial-cases.js";

const u32 = (values) => values && Uint32Array.from(values);
/** An output of `length` words that holds garbage. */
const words = (length) => blank(Uint32Array, length);
const blankOf = (type, length) => blank(classOf(type), length);
const pick = (array, indices) => array.constructor.from(indices, (index) => array[index]);
/** A copy of `rest` whose first elements are replaced by `start`. */
const overlay = (start, rest) => rest.map((value, index) => (index < start.length ? start[index] : value));
const product = (sides) => sides.reduce((a, b) => a * b, 1);
/** The forms of a case's count to run with: as a number and on the GPU, or else no count. */
const countForms = (count) => (count == null ? [undefined] : [count, u32([count])]);

/** A column of a case's table, for `run`. Its nulls go into a bitmap. */
function columnOf({ dtype: type, data, valid }) {
  const bitmap = new Uint8Array(Math.ceil(data.length / 8));
  valid?.forEach((isValid, row) => (bitmap[row >> 3] |= isValid << (row & 7)));
  return { of: { buffer: arrayOf(type, data), type }, valid: valid && { of: bitmap, bits: { length: data.length } } };
}

/** Runs an operation on lists of columns, which `Kit.check` cannot place, and checks its outputs of words. */
async function checkTable(kit, operation, options, expected) {
  const outputs = Object.entries(expected).map(([name, values]) => [name, words(values.length)]);
  await kit.gpu.run(operation, { ...options, ...Object.fromEntries(outputs) });
  for (const [name, actual] of outputs) expectSame(name, actual, expected[name]);
}

/**
 * A check for `Kit.check` that compares a result with `values`. All NaNs are equal, and `isNear` may allow rounding.
 */
function equals(type, values, isNear = () => false) {
  const decoded = (array) => Array.from(array, (element) => valueOf(type, element));
  const expected = decoded(Array.isArray(values) ? arrayOf(type, values) : values);
  return (actual) => expectSame("the result", decoded(actual), expected, (a, b) => Object.is(a, b) || isNear(a, b));
}

/** The function that runs each kind of case, by the case's `op`. */
const KINDS = {
  async sort(kit, { key: type, keys: bits, order, count, descending, numeric, row_len, offsets, ...rest }) {
    const keys = arrayOf(type.replace(/^\D+/, "u"), bits);
    const tags = u32(bits.map((_, index) => ~index));
    const moved = (array) => overlay(pick(array, order), array);
    for (const live of countForms(count)) {
      const options = {
        type,
        keys,
        count: live,
        descending,
        numeric: Boolean(numeric),
        bits: rest.bits,
        rows: row_len,
        segments: u32(offsets),
      };
      await kit.check("sort", { ...options, values: tags }, { keys: moved(keys), values: moved(tags) });
      await kit.check("argsort", { ...options, indices: tags }, { indices: overlay(order, tags) });
    }
  },

  async scan(kit, { dtype: type, operator, inclusive, reverse, count, heads, shape, ...values }) {
    const initial = values.initial == null ? undefined : valueOf(type, arrayOf(type, [values.initial])[0]);
    const [input, hasTotal] = [arrayOf(type, values.input), values.total != null];
    for (const live of countForms(count)) {
      const total = hasTotal ? blankOf(type, 1) : undefined;
      const options = {
        type,
        operator,
        input,
        inclusive,
        reverse,
        initial,
        total,
        count: live,
        heads: u32(heads),
        axis: shape,
      };
      const expected = {
        input: equals(type, values.expected),
        ...(hasTotal && { total: equals(type, [values.total]) }),
      };
      await kit.check("scan", options, expected);
    }
  },

  async scatter_nd(kit, { dtype: type, reduction, expected, error, ...it }) {
    const tensor = (name, of) => ({ buffer: arrayOf(of, it[name]), shape: it[`${name}_shape`] });
    const operands = {
      data: tensor("data", type),
      indices: tensor("indices", "i64"),
      updates: tensor("updates", type),
    };
    const options = { type, indexType: "i64", reduction, ordered: true, status: words(2), ...operands };
    if (!error) return kit.check("scatterNd", options, { data: equals(type, expected), status: u32([0, -1]) });
    if (error === "index_out_of_range") {
      return kit.check("scatterNd", options, {
        data: () => {},
        status: ([bad]) => expect(bad > 0 && bad <= it.indices.length, "no tuple is bad"),
      });
    }
    const refusal = await kit.check("scatterNd", options, {}).catch((fault) => fault);
    const pattern = {
      shape_mismatch: /it must/,
      index_depth_exceeds_rank: /cannot index/,
      rank_zero: /at least one axis/,
    }[error];
    expect(refusal?.name === "UpsweepError" && pattern.test(refusal.message), `${refusal}, instead of ${error}`);
  },

  reduce_segments(kit, { dtype: type, operator, input, offsets, expected }) {
    const options = {
      type,
      operator,
      input: arrayOf(type, input),
      segments: u32(offsets),
      total: blankOf(type, expected.length),
    };
    return kit.check("reduce", options, { total: equals(type, expected) });
  },

  reduce_by_key(kit, { dtype: type, operator, input, keys, unique, expected }) {
    const outputs = { total: blankOf(type, expected.length), unique: words(unique.length), runs: words(1) };
    const options = { type, operator, input: arrayOf(type, input), keys: u32(keys), ...outputs };
    return kit.check("reduce", options, { total: equals(type, expected), unique, runs: [unique.length] });
  },

  async select(kit, { dtype: type, input, predicate: expression, indices }) {
    const [values, predicate] = [arrayOf(type, input), `fn predicate(x: ${type}) -> bool { return ${expression}; }`];
    const mask = new Uint32Array(Math.ceil(input.length / 32));
    for (const index of indices) mask[index >> 5] |= 1 << index;
    const rest = input.map((_, index) => index).filter((index) => !((mask[index >> 5] >>> index) & 1));
    for (const [operation, criterion, order] of [
      ["select", { predicate }, indices],
      ["partition", { flags: { buffer: mask, length: input.length }, bitFlags: true }, [...indices, ...rest]],
    ]) {
      const options = {
        type,
        values,
        ...criterion,
        output: blankOf(type, order.length),
        indices: words(order.length),
        kept: words(1),
      };
      await kit.check(operation, options, { output: pick(values, order), indices: order, kept: [indices.length] });
    }
  },

  expand(kit, { counts: sizes, owner, rank }) {
    const options = { counts: u32(sizes), owners: words(owner.length), ranks: words(owner.length), total: words(1) };
    return kit.check("expand", options, { owners: owner, ranks: rank, total: [owner.length] });
  },

  histogram: (kit, { dtype: type, input, bins, range, expected }) =>
    kit.check(
      "histogram",
      { type, input: arrayOf(type, input), bins, range, counts: words(expected.length) },
      { counts: expected },
    ),

  async search(kit, { dtype: type, sorted, probes, lower, upper }) {
    const options = {
      type,
      numeric: true,
      keys: arrayOf(type, sorted),
      probes: arrayOf(type, probes),
      places: words(probes.length),
    };
    await kit.check("lowerBounds", options, { places: lower });
    await kit.check("upperBounds", options, { places: upper });
  },

  merge(kit, { dtype: type, a, b, order }) {
    const [aValues, bValues] = [u32(a.keys()), u32(b.keys()).map((index) => a.length + index)];
    const outputs = { output: blankOf(type, order.length), outputValues: words(order.length) };
    const options = { type, numeric: true, a: arrayOf(type, a), b: arrayOf(type, b), aValues, bValues, ...outputs };
    return kit.check("merge", options, { output: equals(type, pick([...a, ...b], order)), outputValues: order });
  },

  spatial,

  group(kit, { columns, ids, first, counts }) {
    const expected = { ids, groups: [first.length], firstRows: first, sizes: counts };
    return checkTable(kit, "group", { keys: columns.map(columnOf) }, expected);
  },

  join(kit, { left, right, left_rows: leftRows, right_rows: rightRows }) {
    const keys = { left: left.map(columnOf), right: right.map(columnOf) };
    return checkTable(kit, "innerJoin", keys, { leftRows, rightRows, total: [leftRows.length] });
  },

  sort_columns: (kit, { columns, descending, order }) =>
    checkTable(kit, "argsortTable", { keys: columns.map(columnOf), descending }, { indices: order }),

  onnx(kit, { name, node, attributes, inputs, outputs }) {
    const [{ dtype: type, shape }, at] = [inputs[0], attributes.axis];
    const axis = [product(shape.slice(0, at)), shape[at], product(shape.slice(at + 1))];
    const [data, indices, updates] = inputs.map((it) => ({ buffer: arrayOf(it.dtype, it.data), shape: it.shape }));
    const [first, second] = outputs.map((it) => blankOf(it.dtype, it.data.length));
    // Between -0 and +0, either may be the extreme. ONNX's own tests round their sums in another order.
    const tolerance = name?.startsWith("test_") ? 1e-5 : 0;
    const isNear = (a, b) =>
      /Min|Max/.test(node)
        ? a === b
        : tolerance > 0 && typeof a === "number" && Math.abs(a - b) <= tolerance * Math.abs(b);
    const [result, other] = outputs.map((it) =>
      equals(it.dtype, it.data, /Reduce|CumSum/.test(node) ? isNear : undefined),
    );
    const [lines, elements] = [
      { type, input: data.buffer, axis },
      { type, indexType: "i64", data, indices, elements: at, output: first },
    ];
    const operator = { ReduceSum: "sum", ReduceProd: "product", ReduceMin: "min", ReduceMax: "max" }[node];
    if (operator) return kit.check("reduce", { ...lines, operator, total: first }, { total: result });
    if (node === "TopK") {
      const options = {
        ...lines,
        k: attributes.k,
        smallest: attributes.largest === 0,
        numeric: true,
        i64Indices: true,
      };
      return kit.check("topK", { ...options, values: first, indices: second }, { values: result, indices: other });
    }
    const arg = { ...lines, output: first, i64Indices: true, last: Boolean(attributes.select_last_index) };
    const [operation, options] = {
      ArgMin: ["argmin", arg],
      ArgMax: ["argmax", arg],
      CumSum: [
        "scan",
        { ...lines, output: first, inclusive: !attributes.exclusive, reverse: Boolean(attributes.reverse) },
      ],
      GatherElements: ["gatherNd", elements],
      ScatterElements: ["scatterNd", { ...elements, updates, reduction: attributes.reduction, ordered: true }],
    }[node];
    return kit.check(operation, options, { output: result });
  },
};

export const runCase = (kit, fields) => KINDS[fields.op](kit, fields);
