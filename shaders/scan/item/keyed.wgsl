// An item is the value of the run that is still open, how many runs have ended, and where the open one
// starts.

#needs UpsValue, UPS_VALUE_WORDS, UPS_ITEM_WORDS, ups_value_combine, ups_value, ups_bare_item, ups_choose

const UPS_ENDED = UPS_VALUE_WORDS;
const UPS_OPEN_FROM = UPS_VALUE_WORDS + 1u;
const UPS_TOTAL_FROM = UPS_ENDED;

alias UpsItem = array<u32, UPS_ITEM_WORDS>;

fn ups_combine(a: UpsItem, b: UpsItem) -> UpsItem {
    let joined = ups_value_combine(ups_value(a), ups_value(b));
    var item = ups_bare_item(ups_choose(joined, ups_value(b), select(0u, ~0u, b[UPS_ENDED] != 0u)));
    item[UPS_ENDED] = a[UPS_ENDED] + b[UPS_ENDED];
    item[UPS_OPEN_FROM] = max(a[UPS_OPEN_FROM], b[UPS_OPEN_FROM]);
    return item;
}
