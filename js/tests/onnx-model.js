// Writes a tiny ONNX model, so that the tests download none. It is a bigram model: one Gather looks up a row of logits
// for each input token. The field numbers are those of `onnx.proto`.

const [FLOAT, INT32] = [1, 6];

const varint = (value) => (value < 128 ? [value] : [(value % 128) + 128, ...varint(Math.floor(value / 128))]);

/** Encodes a protobuf message from `[field, value]` pairs. A value is a whole number, a string or bytes. */
const message = (...fields) =>
  fields.flatMap(([field, value]) => {
    if (typeof value === "number") return [...varint(8 * field), ...varint(value)];
    const bytes = Buffer.from(value);
    return [...varint(8 * field + 2), ...varint(bytes.length), ...bytes];
  });

/** A `ValueInfoProto` of a tensor. Each of `dims` is a length, or the name of one that varies. */
function valueInfo(name, type, dims) {
  const shape = message(...dims.map((dim) => [1, message([typeof dim === "number" ? 1 : 2, dim])]));
  return message([1, name], [2, message([1, message([1, type], [2, shape])])]);
}

/** The bytes of a model from `ids` to `logits`. `table` is a `Float32Array` with `vocabulary` logits for each id. */
export function bigramModel(table, vocabulary) {
  const gather = message([1, "table"], [1, "ids"], [2, "logits"], [4, "Gather"]);
  const weights = message([1, table.length / vocabulary], [1, vocabulary], [2, FLOAT], [8, "table"], [9, table.buffer]);
  const graph = message(
    [1, gather],
    [2, "bigram"],
    [5, weights],
    [11, valueInfo("ids", INT32, [1, "positions"])],
    [12, valueInfo("logits", FLOAT, [1, "positions", vocabulary])],
  );
  // The fields are the version of the format, the graph, and the version of the operators.
  return Uint8Array.from(message([1, 8], [7, graph], [8, message([2, 13])]));
}
