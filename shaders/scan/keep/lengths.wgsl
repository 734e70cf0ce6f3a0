// The last element of each run, and the run's length.

#import scan/operator
#import scan/place

@group(0) @binding(13) var<storage, read_write> ups_lengths: array<u32>;

const UPS_SKIPS_OTHERS = true;

fn ups_keep(index: u32, first_word: u32, is_kept: bool, before: UpsItem) {
    if is_kept & (before[0] < ups_params.room) {
        ups_place_element(index, first_word, before[0]);
        ups_lengths[ups_params.lengths_at + before[0]] = index + 1u - before[1];
    }
}
