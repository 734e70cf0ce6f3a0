// Reads the floats in a typed array on the CPU, including 16-bit floats that are stored in a `Uint16Array`.

import { bytesOf, maybeClassOf } from "./arrays.js";
import type { NumberArray } from "./operands.js";

/**
 * The values in `array` if it holds floats, and otherwise `undefined`. A `Uint16Array` holds floats if `type` is
 * "f16" or "bf16".
 */
export function floatsOf(array: NumberArray, type: unknown): ArrayLike<number> | undefined {
  const name = maybeClassOf(array);
  if (name?.startsWith("Float")) return array as Float32Array;
  if (name !== "Uint16Array") return undefined;
  const halves = array as Uint16Array;
  if (type === "bf16") return new Float32Array(new Uint32Array(halves).map((bits) => bits << 16).buffer);
  return type === "f16" ? new Float32Array(halves).map(decodeF16) : undefined;
}

function decodeF16(bits: number): number {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24);
}

/** Clears the sign bit of every NaN in `array`, so that the total order puts them all last. */
export function clearSignsOfNaNs(array: NumberArray, type: unknown): void {
  const [floats, bytes] = [floatsOf(array, type) ?? [], bytesOf(array)];
  for (let index = 0; index < floats.length; index++) {
    // JavaScript does not specify which bits an assigned NaN gets, so clear the sign bit in the element's last byte.
    if (Number.isNaN(floats[index])) bytes[(index + 1) * array.BYTES_PER_ELEMENT - 1]! &= 0x7f;
  }
}
