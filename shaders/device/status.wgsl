// What a tile tells its successors: for each of UPS_RADIX counts, a status.
//
// A status is one word, so it needs no ordering: the parity of the dispatch that wrote it, whether
// the count includes all earlier tiles, and the count. Every tile writes its statuses in every
// dispatch, so the other parity means "not yet". That is what they say before the first.

const UPS_ODD = 1u << 31u;
const UPS_INCLUDES_EARLIER = 1u << 30u;

@group(0) @binding(8) var<storage, read_write> ups_status: array<atomic<u32>>;
