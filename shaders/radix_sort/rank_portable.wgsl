// Ranks equal digits within groups of 16 threads, without subgroups. Each group has a row of
// counters: a count in the high half of each word, and in the low half a bit for each thread whose
// current key has that digit value.

fn ups_group_size() -> u32 {
    return 16u;
}

fn ups_group() -> u32 {
    return ups_thread / 16u;
}

fn ups_group_member() -> u32 {
    return ups_thread % 16u;
}

fn ups_counter_rows() -> u32 {
    return UPS_THREADS / 16u;
}

// How many earlier keys of this group have this digit value.
fn ups_rank(value: u32) -> u32 {
    let counter = &ups_stage[ups_group() * UPS_RADIX + value];
    let own_bit = 1u << ups_group_member();
    atomicAdd(counter, 0x10000u | own_bit);
    workgroupBarrier();
    let seen = atomicLoad(counter);
    workgroupBarrier();
    // Only this thread touches its bit, so the others' next keys need not wait for this.
    atomicSub(counter, own_bit);
    return (seen >> 16u) - countOneBits(seen & (0x10000u - own_bit));
}

fn ups_counter_total(counter: u32) -> u32 {
    return counter >> 16u;
}

// What replaces a counter once it is known where its keys start in the tile.
fn ups_counter_starts(counter: u32, start: u32) -> u32 {
    return start;
}

fn ups_group_start(value: u32) -> u32 {
    return atomicLoad(&ups_stage[ups_group() * UPS_RADIX + value]);
}
