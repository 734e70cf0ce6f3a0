// Turns the strings of a piece back into WebAssembly. `js/build/encode.js` writes them, and explains their streams.

import { ALPHABET, BINARY, FRAME, LOCALS, SET_FRAME, SIZES, TEXT, WHOLE } from "./generated/pieces.js";

/** A piece as its module exports it. Each string holds small numbers. */
export interface Encoded {
  /** The length of the WebAssembly. */
  size: number;
  /** The distinct forms, each a kind followed by bytes. */
  forms: string[];
  /** The index in `forms` of each step. */
  list: string;
  /** For each stream from `SIZES` on: its distinct bytes, and the index among those of each of its bytes. */
  streams: string[][];
}

function numbersOf(text: string): Uint16Array {
  const [digits, radix, singles] = [new Uint8Array(128), ALPHABET.length, ALPHABET.length - 2];
  for (let digit = 0; digit < radix; digit++) digits[ALPHABET.charCodeAt(digit)] = digit;
  const numbers = new Uint16Array(text.length);
  let length = 0;
  for (let at = 0; at < text.length; at++) {
    const first = digits[text.charCodeAt(at)]!;
    numbers[length++] = first < singles ? first : singles + (first - singles) * radix + digits[text.charCodeAt(++at)]!;
  }
  return numbers.subarray(0, length);
}

export function decode({ size, forms: formTexts, list, streams: streamTexts }: Encoded): Uint8Array<ArrayBuffer> {
  const [bytes, forms, steps] = [new Uint8Array(size), formTexts.map(numbersOf), numbersOf(list)];
  const streams = streamTexts.map(([order, ranks]) => ({ order: numbersOf(order!), ranks: numbersOf(ranks!), at: 0 }));
  const take = (kind: number): number => {
    const stream = streams[kind - SIZES]!;
    return stream.order[stream.ranks[stream.at++]!]!;
  };
  const takeLength = (): number => {
    const byte = take(SIZES);
    return byte < 128 ? byte : byte - 128 + 128 * takeLength();
  };
  let [at, frame] = [0, 0];
  for (let step = 0; step < steps.length; step++) {
    const form = forms[steps[step]!]!;
    const kind = form[0]!;
    for (let fixed = 1; fixed < form.length; fixed++) bytes[at++] = form[fixed]!;
    if (kind === FRAME) bytes[at++] = frame;
    else if (kind === SET_FRAME) bytes[at++] = frame = take(LOCALS);
    else if (kind === BINARY || kind === TEXT) for (const end = at + takeLength(); at < end;) bytes[at++] = take(kind);
    else if (kind !== WHOLE) while ((bytes[at++] = take(kind)) >= 128);
  }
  return bytes;
}
