// Where a slot of a sweep's tile lies in the stage. Evenly spaced keys give each digit value as many slots,
// so a subgroup's keys could all fall into one memory bank. Rows of 32 slots therefore differ in their order.

#needs UPS_SWEEP_TILE
#import workgroup/tile

// In other tiles at most four keys of 32 would meet, which costs less than spreading them.
const UPS_NEEDS_ORDERS = UPS_SWEEP_TILE % 2048u == 0u && UPS_THREADS % 32u == 0u;
// The orders repeat within UPS_THREADS slots, so that a thread reads all of its own from one address.
const UPS_ROW_ORDERS = select(1u, (1u << countTrailingZeros(UPS_THREADS)) / 32u, UPS_NEEDS_ORDERS);

fn ups_banked(slot: u32) -> u32 {
    return slot ^ (slot / 32u % UPS_ROW_ORDERS);
}

// That of the slot `ups_striped(i)`.
fn ups_banked_striped(i: u32) -> u32 {
    return i * UPS_THREADS + ups_banked(ups_thread);
}
