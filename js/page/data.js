// Test inputs, CPU references for the results, and uploads and downloads. The page and `js/bench` share them.

/** The length of most checks' inputs. It gives every kernel many full tiles and a partial one. */
export const LENGTH = 200_003;

/** An array for an output, whose bytes no operation would leave there by chance. */
export const garbage = (length, Class = Uint32Array) =>
  new Class(new Uint8Array(length * Class.BYTES_PER_ELEMENT).fill(0xa5).buffer);

/** Pseudo-random words from a xorshift generator, which are the same on every run. */
export function randomWords(length) {
  let state = 1;
  return new Uint32Array(length).map(() => {
    state ^= state << 13;
    state ^= state >>> 17;
    return (state ^= state << 5);
  });
}

export const indicesOf = (array) => new Uint32Array(array.length).map((_, index) => index);

export function exclusiveSums(words) {
  const sums = new Uint32Array(words.length);
  for (let index = 1; index < words.length; index++) sums[index] = sums[index - 1] + words[index - 1];
  return sums;
}

/**
 * The permutation of a stable sort. It sorts 64-bit numbers with a key in the high half and its index in the low
 * half, which is much faster than sorting with a comparator.
 */
export function orderOf(keys) {
  const halves = new Uint32Array(2 * keys.length).map((_, at) => (at % 2 ? keys[at >> 1] : at >> 1));
  new BigUint64Array(halves.buffer).sort();
  return keys.map((_, index) => halves[2 * index]);
}

/** Throws at the first element of `actual` that differs from `expected`. `what` names an element in the message. */
export function compare(actual, expected, what = "element") {
  if (actual.length !== expected.length)
    throw new Error(`wrong result: ${actual.length} elements, not ${expected.length}`);
  const at = actual.findIndex((value, index) => !Object.is(value, expected[index]));
  if (at >= 0) throw new Error(`wrong result: ${what} ${at} of ${actual.length} is ${actual[at]}, not ${expected[at]}`);
}

const [MAP_READ, COPY_SRC, COPY_DST, STORAGE] = [0x1, 0x4, 0x8, 0x80];

export function upload(device, words) {
  const buffer = device.createBuffer({ size: words.byteLength, usage: STORAGE | COPY_SRC | COPY_DST });
  device.queue.writeBuffer(buffer, 0, words);
  return buffer;
}

/** Reads back the first `length` words of `buffer`. */
export async function download(device, buffer, length) {
  const staging = device.createBuffer({ size: 4 * length, usage: MAP_READ | COPY_DST });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, staging.size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(MAP_READ);
  const words = new Uint32Array(staging.getMappedRange().slice(0));
  staging.destroy();
  return words;
}
