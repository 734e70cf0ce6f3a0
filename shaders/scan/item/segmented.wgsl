// An item is a value and then a mask: all ones if a segment starts within it, or else zero.

#needs UpsValue, UPS_VALUE_WORDS, UPS_ITEM_WORDS, ups_value_combine, ups_value, ups_bare_item, ups_choose

const UPS_HEAD = UPS_VALUE_WORDS;
const UPS_TOTAL_FROM = 0u;

alias UpsItem = array<u32, UPS_ITEM_WORDS>;

fn ups_item(value: UpsValue, head: u32) -> UpsItem {
    var item = ups_bare_item(value);
    item[UPS_HEAD] = head;
    return item;
}

fn ups_combine(a: UpsItem, b: UpsItem) -> UpsItem {
    let joined = ups_value_combine(ups_value(a), ups_value(b));
    return ups_item(ups_choose(joined, ups_value(b), b[UPS_HEAD]), a[UPS_HEAD] | b[UPS_HEAD]);
}
