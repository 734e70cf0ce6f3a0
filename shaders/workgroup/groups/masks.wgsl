// Ranks equal digits within groups of 16 threads, without subgroups. Each group has a row of
// counters: a count in the high half of each word, and in the low half a bit for each thread whose
// current digit has that value.

#needs $VALUES, $counters
#import workgroup/thread

const $WORDS = UPS_THREADS / 16u * $VALUES;

fn $size() -> u32 {
    return 16u;
}

fn $index() -> u32 {
    return ups_thread / 16u;
}

fn $member() -> u32 {
    return ups_thread % 16u;
}

fn $rows() -> u32 {
    return UPS_THREADS / 16u;
}

// How many earlier digits of this group have this value.
fn $rank(value: u32) -> u32 {
    let counter = &$counters[$index() * $VALUES + value];
    let own_bit = 1u << $member();
    atomicAdd(counter, 0x10000u | own_bit);
    workgroupBarrier();
    let seen = atomicLoad(counter);
    workgroupBarrier();
    // Only this thread touches its bit, so the others' next digits need not wait for this.
    atomicSub(counter, own_bit);
    return (seen >> 16u) - countOneBits(seen & (0x10000u - own_bit));
}

fn $total(counter: u32) -> u32 {
    return counter >> 16u;
}

// What replaces a counter once it is known where its digits start in the tile.
fn $starts(counter: u32, start: u32) -> u32 {
    return start;
}

fn $start(value: u32) -> u32 {
    return atomicLoad(&$counters[$index() * $VALUES + value]);
}
