// The operator, and the value that it starts from.

#needs UPS_VALUE_WORDS, UPS_ITEM_WORDS
#import scan/value/*
#import scan/item/*

// False only for segments without one, where it would cost work for every element.
override UPS_MAY_HAVE_INITIAL: bool;
override UPS_REVERSE: bool;
// Whether it is a float sum that starts from -0, which changes no term, and has no initial value.
override UPS_STARTS_NEGATIVE: bool;
// Whether it is an exclusive float sum of segments without an initial value, which each start from +0.
override UPS_STARTS_POSITIVE: bool;

// A kernel that may hold a caller's operator makes no zeroed array in a loop or by `T()`: naga's HLSL
// would define that twice if the caller had an array like it.
alias UpsValue = array<u32, UPS_VALUE_WORDS>;

// An item is a value, and perhaps more words. Here those are zero.
fn ups_bare_item(value: UpsValue) -> UpsItem {
    var item: UpsItem;
    for (var word = 0u; word < UPS_VALUE_WORDS; word++) { // unroll
        item[word] = value[word];
    }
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
    return ups_bare_item(ups_value_identity());
}

// Without a branch, which would cost drivers their certainty that subgroups stay together.
fn ups_choose(otherwise: UpsValue, chosen: UpsValue, mask: u32) -> UpsValue {
    var value: UpsValue;
    for (var word = 0u; word < UPS_VALUE_WORDS; word++) { // unroll
        value[word] = (otherwise[word] & ~mask) | (chosen[word] & mask);
    }
    return value;
}

// What precedes the first element of the input, and of each segment.
fn ups_initial() -> UpsItem {
    var item = ups_identity();
    for (var word = 0u; word < UPS_VALUE_WORDS; word++) { // unroll
        item[word] = select(item[word], ups_params.initial[word / 4u][word % 4u], UPS_MAY_HAVE_INITIAL && ups_params.has_initial != 0u);
    }
    return item;
}

// The sum of nothing is +0 all the same.
fn ups_unless_empty(start: UpsItem, is_empty: bool) -> UpsItem {
    var item = start;
    item[UPS_VALUE_WORDS - 1u] ^= select(0u, 1u << 31u, UPS_STARTS_NEGATIVE && is_empty);
    return item;
}
