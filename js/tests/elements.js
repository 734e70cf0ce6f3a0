// Converts the JSON values in conformance cases to and from the elements of typed arrays.

const CLASSES = {
  bool: Uint8Array,
  u8: Uint8Array,
  i8: Int8Array,
  u16: Uint16Array,
  i16: Int16Array,
  f16: Uint16Array,
  bf16: Uint16Array,
  u32: Uint32Array,
  i32: Int32Array,
  f32: Float32Array,
  u64: BigUint64Array,
  i64: BigInt64Array,
  f64: Float64Array,
};
/** The number of fraction bits in each 16-bit float type. */
const FRACTIONS = { f16: 10, bf16: 7 };
const SPECIAL = { nan: NaN, inf: Infinity, "-inf": -Infinity };

/** Parses a line of JSON. Integers of 16 digits or more become strings, because a double could round them. */
export const parseLine = (line) => JSON.parse(line.replace(/(?<=[[,:] ?)-?\d{16,}(?=[,\]}])/g, '"$&"'));

export const classOf = (type) => CLASSES[type];

/** A typed array of `type` that holds `values`. 16-bit floats are held as their bits. */
export function arrayOf(type, values) {
  if (type.endsWith("64") && type !== "f64") return CLASSES[type].from(values, BigInt);
  const numbers = values.map((value) => SPECIAL[value] ?? Number(value));
  return CLASSES[type].from(type in FRACTIONS ? numbers.map((number) => halfOf(type, number)) : numbers);
}

/** The number that an element from `arrayOf` stands for, which differs from the element only for 16-bit floats. */
export function valueOf(type, element) {
  const fraction = FRACTIONS[type];
  if (!fraction) return element;
  const [top, sign] = [0x7fff >> fraction, element >> 15 ? -1 : 1];
  const [exponent, rest] = [(element & 0x7fff) >> fraction, (element & ((1 << fraction) - 1)) / 2 ** fraction];
  if (exponent === top) return rest ? NaN : sign * Infinity;
  return sign * (exponent ? 1 + rest : rest) * 2 ** (Math.max(exponent, 1) - (top >> 1));
}

/**
 * The bits of the 16-bit float nearest to `number`, with ties to even. It searches the non-negative floats by
 * bisection.
 */
function halfOf(type, number) {
  if (Number.isNaN(number)) return 0x7fff;
  const size = Math.abs(number);
  let bits = 0;
  for (let step = 0x4000; step > 0; step >>= 1) if (valueOf(type, bits + step) <= size) bits += step;
  const [below, above] = [size - valueOf(type, bits), valueOf(type, bits + 1) - size];
  if (above < below || (above === below && bits % 2)) bits++;
  return number < 0 || Object.is(number, -0) ? bits | 0x8000 : bits;
}
