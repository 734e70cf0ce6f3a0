// Writes a piece of WebAssembly as strings that gzip and Brotli compress well. `js/src/decode.ts` reverses this.
//
// A module interleaves opcodes, local indices, constants, offsets and text, which have little in common. It compresses
// an eighth better if each of those lies in a *stream* of its own. So the module is cut into short *steps*, most of
// which are one instruction. A step's *form* holds its kind and its first bytes, such as an opcode. The kind says where
// the rest of its bytes are:
//
//   WHOLE                                there are no more
//   SIZES, LOCALS, CONSTANTS, OFFSETS    one LEB128 number in that stream
//   BINARY, TEXT                         a run in that stream, whose length is in SIZES
//   SET_FRAME                            one byte in LOCALS: the local that holds the function's stack frame
//   FRAME                                that byte again

/** The kinds of step. Each from `SIZES` to `TEXT` also names a stream. */
const NAMES = ["WHOLE", "SIZES", "LOCALS", "CONSTANTS", "OFFSETS", "BINARY", "TEXT", "SET_FRAME", "FRAME"];
export const KINDS = Object.fromEntries(NAMES.map((name, kind) => [name, kind]));
const { WHOLE, SIZES, LOCALS, CONSTANTS, OFFSETS, BINARY, TEXT, SET_FRAME, FRAME } = KINDS;

/** The characters that no bundler escapes in a string. */
export const ALPHABET = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index))
  .filter((character) => !"\"'`\\$<".includes(character))
  .join("");

/**
 * The text of each small number: one character, or one of the alphabet's last two followed by any. Unlike in base64,
 * equal runs of bytes thus give equal runs of characters.
 */
const CODES = [
  ...ALPHABET.slice(0, -2),
  ...Array.from(ALPHABET.slice(-2)).flatMap((first) => Array.from(ALPHABET, (second) => first + second)),
];

const CODE_SECTION = 10;
const [BR, BR_IF, BR_TABLE, CALL, CALL_INDIRECT] = [0x0c, 0x0d, 0x0e, 0x10, 0x11];
const [LOCAL_GET, LOCAL_TEE, GLOBAL_SET, FIRST_LOAD, LAST_STORE] = [0x20, 0x22, 0x24, 0x28, 0x3e];
const [I32_CONST, I64_CONST, F32_CONST, F64_CONST, PREFIX, MEMORY_COPY] = [0x41, 0x42, 0x43, 0x44, 0xfc, 0x0a];
/** The opcodes whose next byte hardly varies: `block`, `loop`, `if`, `global.get`, `global.set` and the prefix. */
const WITH_FIXED_BYTE = [0x02, 0x03, 0x04, 0x23, GLOBAL_SET, PREFIX];

/** Reads a module from start to end, and collects its steps. */
class Cutter {
  steps = [];
  #bytes;
  #at = 0;
  #frame;

  constructor(bytes) {
    this.#bytes = bytes;
    // Eight bytes come before the first section, and each section starts with its id and its size.
    for (this.#at = 8; bytes[this.#at++] !== CODE_SECTION;) this.#at = this.#number() + this.#at;
    this.#number();
    this.#data(bytes.subarray(0, this.#at));
    for (let functions = this.#step(0, SIZES); functions > 0; functions--) this.#function();
    this.#data(bytes.subarray(this.#at));
  }

  #number() {
    for (let [value, scale] = [0, 1]; ; scale *= 128) {
      value += (this.#bytes[this.#at] & 127) * scale;
      if (this.#bytes[this.#at++] < 128) return value;
    }
  }

  /** Adds a step whose form has the next `fixed` bytes. Unless it is `WHOLE`, a number follows, which is returned. */
  #step(fixed, kind) {
    const form = [kind, ...this.#bytes.subarray(this.#at, (this.#at += fixed))];
    const [start, value] = [this.#at, kind === WHOLE ? 0 : this.#number()];
    this.steps.push({ form, rest: this.#bytes.subarray(start, this.#at) });
    return value;
  }

  /** Adds bytes that are not code, as runs of text and of other data. */
  #data(bytes) {
    const runs = bytes.toString("latin1").split(/([\n -~]{10,})/);
    for (const [index, run] of runs.entries())
      this.steps.push({ form: [index % 2 ? TEXT : BINARY], rest: Buffer.from(run, "latin1") });
  }

  #function() {
    const end = this.#step(0, SIZES) + this.#at;
    // The locals are declared by pairs of a count and a type.
    for (let numbers = 2 * this.#step(0, SIZES); numbers > 0; numbers--) this.#step(0, SIZES);
    while (this.#at < end) this.#instruction();
    if (this.#at > end) throw new Error(`the function that ends at byte ${end} has an unknown instruction`);
  }

  /** The few operands that this method does not know are taken for instructions, which decode to the same bytes. */
  #instruction() {
    const [opcode, next, after] = this.#bytes.subarray(this.#at, this.#at + 3);
    const isOnLocal = opcode >= LOCAL_GET && opcode <= LOCAL_TEE;
    const isOnMemory = opcode >= FIRST_LOAD && opcode <= LAST_STORE;
    // The commonest operands are part of the form.
    if (opcode === LOCAL_GET && next === this.#frame) this.#step(1, FRAME);
    else if (opcode === LOCAL_TEE && next < 128 && after === GLOBAL_SET) this.#frame = this.#step(1, SET_FRAME);
    else if (isOnLocal) this.#step(...(next <= 1 ? [2, WHOLE] : [1, LOCALS]));
    else if (isOnMemory) this.#step(...(after === 0 ? [3, WHOLE] : [2, OFFSETS]));
    else if ((opcode === I32_CONST && next <= 1) || (opcode === BR_IF && next === 0)) this.#step(2, WHOLE);
    else if ([I32_CONST, I64_CONST, CALL, CALL_INDIRECT].includes(opcode)) this.#step(1, CONSTANTS);
    else if (opcode === BR || opcode === BR_IF) this.#step(1, SIZES);
    else if (opcode === BR_TABLE) for (let left = this.#step(1, SIZES); left >= 0; left--) this.#step(0, SIZES);
    else if (opcode === F32_CONST || opcode === F64_CONST)
      this.#data(this.#bytes.subarray(this.#at, (this.#at += opcode === F32_CONST ? 5 : 9)));
    else if (opcode === PREFIX && next === MEMORY_COPY) this.#step(4, WHOLE);
    else this.#step(WITH_FIXED_BYTE.includes(opcode) ? 2 : 1, WHOLE);
  }
}

function* leb128(value) {
  for (; value >= 128; value >>= 7) yield (value & 127) | 128;
  yield value;
}

const written = (numbers) => numbers.map((number) => CODES[number]).join("");

/** Returns the distinct `items` with the commonest first, and the text of each item's rank among those. */
function ranked(items) {
  const frequencies = new Map();
  for (const item of items) frequencies.set(item, (frequencies.get(item) ?? 0) + 1);
  const order = [...frequencies.keys()].sort((a, b) => frequencies.get(b) - frequencies.get(a));
  if (order.length > CODES.length) throw new Error(`${order.length} distinct items are more than there are codes`);
  const ranks = new Map(order.map((item, rank) => [item, rank]));
  return [order, written(items.map((item) => ranks.get(item)))];
}

/** Returns the `Encoded` of `js/src/decode.ts` for the module in the Buffer `bytes`. */
export function encode(bytes) {
  const { steps } = new Cutter(bytes);
  const streams = Array.from({ length: TEXT + 1 }, () => []);
  for (const { form, rest } of steps) {
    const [kind] = form;
    if (kind === BINARY || kind === TEXT) streams[SIZES].push(...leb128(rest.length));
    if (kind !== FRAME) for (const byte of rest) streams[kind === SET_FRAME ? LOCALS : kind].push(byte);
  }
  const [forms, list] = ranked(steps.map(({ form }) => written(form)));
  const others = streams.slice(SIZES).map(ranked);
  return { size: bytes.length, forms, list, streams: others.map(([order, text]) => [written(order), text]) };
}
