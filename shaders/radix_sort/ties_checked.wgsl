// Ranks a key by one atomic, at a fraction of the cost of eight ballots. The ranks are then distinct,
// but keys of a subgroup with the same digit value get theirs in whatever order the hardware chooses.
// Some hardware chooses the stable one. No spec says so: every tile is checked, and mended if not.

var<workgroup> ups_is_disordered: atomic<u32>;

fn ups_rank_keys() {
    atomicStore(&ups_is_disordered, 0u);
    for (var turn = 0u; turn < UPS_ITEMS; turn++) { // unroll
        // Tests take the keys backwards, to show the mending at work.
        let i = select(turn, UPS_ITEMS - 1u - turn, UPS_IS_STRESSED);
        ups_slots[i] = ups_own_part(atomicAdd(&ups_stage[ups_own_counter(ups_digit_values[i])], 1u << ups_own_half()));
    }
}

// The stable slot of a key, which can be out of order only with keys of its own subgroup.
fn ups_mended_slot(slot: u32) -> u32 {
    let own = atomicLoad(&ups_stage[slot]);
    let reach = UPS_ITEMS * ups_lanes;
    var mended = slot;
    for (var other = slot - min(slot, reach); other < min(slot + reach, UPS_TILE); other++) {
        let tag = atomicLoad(&ups_stage[other]);
        mended += u32(other > slot && tag < own) - u32(other < slot && tag > own);
    }
    return min(mended, UPS_TILE - 1u);
}

// Starts and ends with the stage free.
fn ups_settle_ties() {
    // In a stable order these tags rise from each slot to the next.
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        atomicStore(&ups_stage[ups_slots[i]], ups_digit_values[i] * 0x10000u + ups_in_tile(i));
    }
    workgroupBarrier();
    var is_disordered = false;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let slot = i * UPS_THREADS + ups_thread;
        let next = select(slot + 1u, min(slot + 1u, UPS_TILE - 1u), i == UPS_ITEMS - 1u);
        is_disordered |= atomicLoad(&ups_stage[slot]) > atomicLoad(&ups_stage[next]);
    }
    if is_disordered {
        atomicStore(&ups_is_disordered, 1u);
    }
    if workgroupUniformLoad(&ups_is_disordered) != 0u {
        ups_note_fallback();
        // One copy of the search serves all keys: each takes its turn at the front.
        for (var turn = 0u; turn < UPS_ITEMS; turn++) {
            let mended = ups_mended_slot(ups_slots[0]);
            for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
                ups_slots[i] = select(ups_slots[(i + 1u) % UPS_ITEMS], mended, i == UPS_ITEMS - 1u);
            }
        }
        workgroupBarrier();
    }
}
