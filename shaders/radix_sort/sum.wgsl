// Makes ups_workgroup_scan UPS_ITEM_WORDS sums at once.

alias UpsItem = array<u32, UPS_ITEM_WORDS>;

fn ups_identity() -> UpsItem {
    return UpsItem();
}

fn ups_combine(a: UpsItem, b: UpsItem) -> UpsItem {
    var sums: UpsItem;
    for (var word = 0u; word < UPS_ITEM_WORDS; word++) { // unroll
        sums[word] = a[word] + b[word];
    }
    return sums;
}

// The sum over the earlier threads. `UpsItem(own)` would be defined twice in naga's HLSL, where it
// is the same type as UpsKey.
fn ups_sum_before(own: u32) -> u32 {
    var item: UpsItem;
    item[0] = own;
    return ups_workgroup_scan(item).before[0];
}
