// The operator, and the value that it starts from.

#needs UPS_VALUE_WORDS, UPS_ITEM_WORDS
#import scan/value/*
#import scan/item/*

// False only for segments without one, where it would cost work for every element.
override UPS_MAY_HAVE_INITIAL: bool;

// A kernel that may hold a caller's operator makes no zeroed array in a loop or by `T()`: naga's HLSL
// would define that twice if the caller had an array like it.
alias UpsValue = array<u32, UPS_VALUE_WORDS>;

// What precedes the first element of the input, and of each segment.
fn ups_initial() -> UpsItem {
    var item = ups_identity();
    for (var word = 0u; word < UPS_VALUE_WORDS; word++) { // unroll
        item[word] = select(item[word], ups_params.initial[word / 4u][word % 4u], UPS_MAY_HAVE_INITIAL && ups_params.has_initial != 0u);
    }
    return item;
}
