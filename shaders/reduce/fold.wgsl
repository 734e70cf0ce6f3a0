// A template for a serial reduction by one thread, which lines.wgsl and pyramid_level.wgsl use.

// `$read(index)` returns an item. UPS_ITEMS is the number of reads that the thread has in flight.
#needs UPS_ITEMS, $read
#import scan/operator

// Combines `start` with the `len` items that lie `stride` apart from `first` on. Reads past the end repeat the last
// item and are then ignored, so that none sits behind a branch.
fn $fold(start: UpsItem, first: u32, stride: u32, len: u32) -> UpsItem {
    var total = start;
    var items: array<UpsItem, UPS_ITEMS>;
    for (var done = 0u; done < len; done += UPS_ITEMS) {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            items[i] = $read(first + min(done + i, len - 1u) * stride);
        }
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            total = ups_select_value(total, ups_combine(total, items[i]), select(0u, ~0u, done + i < len));
        }
    }
    return total;
}
