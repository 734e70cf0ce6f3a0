// The updates that a long walk has fetched: a line of `strip` columns for each step. Past the end of the
// run they are the identity.

#needs UPS_THREADS, UPS_ITEMS
#import core/element

// The widest strip, and a number of steps that divides every batch.
const UPS_MAX_STRIP = 16u;
const UPS_STRETCH = 4u * UPS_ITEMS;

var<workgroup> ups_batch: array<u32, UPS_THREADS * UPS_ITEMS * UPS_WORDS>;

// How many steps the workgroup fetches side by side.
fn ups_lines() -> u32 {
    return UPS_THREADS / ups_params.strip / 4u * 4u;
}

fn ups_put_update(step: u32, slot: u32, update: vec2u) {
    for (var word = 0u; word < UPS_WORDS; word++) { // unroll
        ups_batch[(step * ups_params.strip + slot) * UPS_WORDS + word] = update[word];
    }
}

fn ups_update(step: u32, slot: u32) -> vec2u {
    let at = (step * ups_params.strip + slot) * UPS_WORDS;
    return vec2u(ups_batch[at], ups_batch[at + UPS_WORDS - 1u]) & UPS_MASK;
}
