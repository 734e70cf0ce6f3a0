// 64-bit sums over the threads. Two sums that fit a word each can travel as one.

#import core/u64
#import workgroup/thread_scan/* as ups_long: Item = UpsLong, WORDS = 2u, identity = ups_no_long, combine = ups_add_longs,
    THREADS = UPS_THREADS
#import workgroup/thread

alias UpsLong = array<u32, 2>;

struct UpsSums {
    before: vec2u,
    total: vec2u,
}

fn ups_no_long() -> UpsLong {
    return UpsLong(0u, 0u);
}

fn ups_add_longs(a: UpsLong, b: UpsLong) -> UpsLong {
    let sum = ups_add64(vec2(a[0], a[1]), vec2(b[0], b[1]));
    return UpsLong(sum.x, sum.y);
}

fn ups_min64(a: vec2u, b: vec2u) -> vec2u {
    return select(b, a, ups_less64(a, b));
}

// Holds barriers, and needs another between two calls.
fn ups_scan_sums(own: vec2u) -> UpsSums {
    let scanned = ups_long_scan(UpsLong(own.x, own.y));
    return UpsSums(vec2(scanned.before[0], scanned.before[1]), vec2(scanned.total[0], scanned.total[1]));
}
