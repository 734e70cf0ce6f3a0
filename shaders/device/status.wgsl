// The status words through which tiles pass their counts to later tiles in device/look_back.wgsl. They have a file of
// their own because the kernels that initialize them do not look back.
//
// A tile has one status for each of its UPS_RADIX counts, at `ups_status[tile * UPS_RADIX + which]`:
//
//   bit 31       the parity of the dispatch that wrote the status
//   bit 30       whether the count is an inclusive prefix, rather than the tile's own count (CUB's "aggregate")
//   bits 0-29    the count
//
// WebGPU's atomics are relaxed, so a flag in one word says nothing about a value in another. With flags and count in
// the same word, no ordering is needed.
//
// The parity spares a reset between dispatches. Every tile writes all its statuses in every dispatch, so a status of
// the other parity is left over from the previous one, and means "not ready". Before the first look-back, an earlier
// kernel must give every status that other parity.

const UPS_STATUS_ODD = 1u << 31u;
const UPS_STATUS_INCLUSIVE = 1u << 30u;

@group(0) @binding(8) var<storage, read_write> ups_status: array<atomic<u32>>;
