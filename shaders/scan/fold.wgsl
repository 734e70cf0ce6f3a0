// One thread combines `len` items that lie `stride` apart, with UPS_ITEMS loads in flight.

#needs UPS_ITEMS, $read
#import scan/operator

fn $fold(start: UpsItem, first: u32, stride: u32, len: u32) -> UpsItem {
    var total = start;
    var items: array<UpsItem, UPS_ITEMS>;
    for (var done = 0u; done < len; done += UPS_ITEMS) {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            items[i] = $read(first + min(done + i, len - 1u) * stride);
        }
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            total = ups_choose(total, ups_combine(total, items[i]), select(0u, ~0u, done + i < len));
        }
    }
    return total;
}
