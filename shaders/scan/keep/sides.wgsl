// The kept elements, and then the others. An earlier dispatch has counted the kept ones.

#import scan/operator
#import scan/place

@group(0) @binding(13) var<storage, read> ups_split: array<u32>;

const UPS_SKIPS_OTHERS = false;

fn ups_keep(index: u32, first_word: u32, is_kept: bool, before: UpsItem) {
    ups_place_element(index, first_word, select(ups_split[ups_params.split_at] + index - before[0], before[0], is_kept));
}
