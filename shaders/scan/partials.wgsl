// One item for each tile or chunk: first its total and then, once those are scanned, its seed.

#import core/words
#import scan/operator

// For a kernel that can do either half.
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

fn ups_seed(index: u32) -> UpsItem {
    if ups_params.partials_at == UPS_NONE {
        return ups_initial();
    }
    return ups_load_partial(index);
}
