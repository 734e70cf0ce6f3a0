// An item is a value and then a mask: all ones if a segment starts within it, or else zero.

#needs UpsValue, UPS_VALUE_WORDS, UPS_ITEM_WORDS, ups_value_identity, ups_value_combine

const UPS_HEAD = UPS_VALUE_WORDS;

alias UpsItem = array<u32, UPS_ITEM_WORDS>;

fn ups_item(value: UpsValue, head: u32) -> UpsItem {
    var item: UpsItem;
    for (var word = 0u; word < UPS_VALUE_WORDS; word++) { // unroll
        item[word] = value[word];
    }
    item[UPS_HEAD] = head;
    return item;
}

fn ups_value(item: UpsItem) -> UpsValue {
    var value: UpsValue;
    for (var word = 0u; word < UPS_VALUE_WORDS; word++) { // unroll
        value[word] = item[word];
    }
    return value;
}

fn ups_identity() -> UpsItem {
    return ups_item(ups_value_identity(), 0u);
}

// Without a branch, which would cost drivers their certainty that subgroups stay together.
fn ups_choose(otherwise: UpsValue, chosen: UpsValue, mask: u32) -> UpsValue {
    var value: UpsValue;
    for (var word = 0u; word < UPS_VALUE_WORDS; word++) { // unroll
        value[word] = (otherwise[word] & ~mask) | (chosen[word] & mask);
    }
    return value;
}

fn ups_combine(a: UpsItem, b: UpsItem) -> UpsItem {
    let joined = ups_value_combine(ups_value(a), ups_value(b));
    return ups_item(ups_choose(joined, ups_value(b), b[UPS_HEAD]), a[UPS_HEAD] | b[UPS_HEAD]);
}
