// Each element's prefix within its segment.

#import scan/prefix

// A segment's first item is its element alone, so a sum of nothing but -0 lacks the +0 that it starts from.
// Adding that zero to any other sum would change nothing.
fn ups_from_positive_zero(sum: UpsValue) -> UpsValue {
    var value = sum;
    if UPS_STARTS_POSITIVE {
        let top = UPS_VALUE_WORDS - 1u;
        let is_negative_zero = (sum[top] == 0x80000000u) & ((top == 0u) | (sum[0] == 0u));
        value[top] = select(sum[top], 0u, is_negative_zero);
    }
    return value;
}

fn ups_result(before: UpsItem, item: UpsItem, through: UpsItem) -> UpsItem {
    if UPS_INCLUSIVE {
        return through;
    }
    let earlier = ups_from_positive_zero(ups_value(before));
    return ups_item(ups_choose(earlier, ups_value(ups_initial()), item[UPS_HEAD]), through[UPS_HEAD]);
}
