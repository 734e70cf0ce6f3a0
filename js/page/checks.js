// The page's checks: one operation of each family, compared with the CPU. The scan and the sort are not here, because
// the benchmark checks them.

import { compare, indicesOf, orderOf, randomWords } from "./data.js";

// Enough elements for many whole tiles in every kernel, and a partial one.
const words = randomWords(200_003);
const bytes = words.map((word) => word % 256);
const counts = new Uint32Array(256);
for (const byte of bytes) counts[byte]++;

export const CHECKS = {
  async select(gpu) {
    compare(
      await gpu.selectArray(words, bytes),
      words.filter((_, index) => bytes[index]),
    );
  },
  async "top-k"(gpu) {
    compare((await gpu.topKArray(words, 50, { smallest: true })).indices, orderOf(words).subarray(0, 50));
  },
  async histogram(gpu) {
    compare(await gpu.histogramArray(bytes, 256), counts);
  },
  async search(gpu) {
    const [keys, places] = [indicesOf(counts).map((index) => 2 * index), words.slice()];
    await gpu.run("lowerBounds", { type: "u32", keys, probes: bytes, places });
    compare(
      places,
      bytes.map((byte) => Math.ceil(byte / 2)),
    );
  },
  async scatter(gpu) {
    const sums = new Uint32Array(256);
    await gpu.run("scatterNd", {
      type: "u32",
      indexType: "u32",
      reduction: "add",
      data: { buffer: sums, shape: [256] },
      indices: { buffer: bytes, shape: [bytes.length, 1] },
      updates: { buffer: bytes, shape: [bytes.length] },
    });
    compare(
      sums,
      counts.map((count, byte) => count * byte),
    );
  },
};
