// The array of partial results that passes between the dispatches of a multi-pass scan or reduction. It has one item
// for each tile, or for each column of each chunk. The first pass writes totals there. An exclusive scan then turns
// each total into a seed, the combination of everything before that tile or chunk, which the second pass starts from.

#import core/words
#import scan/operator

// For the column kernels, whose one entry point does either pass: true in the first pass.
override UPS_REDUCES: bool = false;

@group(0) @binding(5) var<storage, read_write> ups_partials: array<u32>;

fn ups_store_partial(index: u32, item: UpsItem) {
    for (var word = 0u; word < UPS_ITEM_WORDS; word++) { // unroll
        ups_partials[ups_params.partials_at + index * UPS_ITEM_WORDS + word] = item[word];
    }
}

fn ups_load_partial(index: u32) -> UpsItem {
    var item: UpsItem;
    for (var word = 0u; word < UPS_ITEM_WORDS; word++) { // unroll
        item[word] = ups_partials[ups_params.partials_at + index * UPS_ITEM_WORDS + word];
    }
    return item;
}

// An input of one tile, or one whose chunks hold whole lines, has no partials, and starts from the initial value.
fn ups_seed(index: u32) -> UpsItem {
    if ups_params.partials_at == UPS_NONE {
        return ups_initial();
    }
    return ups_load_partial(index);
}
