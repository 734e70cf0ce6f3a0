// What every kernel of the walk shares: the tree's blocks, and the report that they fill.

#needs UPS_BLOCK_WORDS, UPS_REPORT_*
#import core/count

@group(0) @binding(2) var<storage, read> ups_tree: array<u32>;
@group(0) @binding(3) var<storage, read_write> ups_report: array<atomic<u32>>;

// What a leaf holds and takes up.
struct UpsContents {
    items: u32,
    triangles: u32,
    blocks: u32,
    used_words: u32,
}

fn ups_word(block: u32, index: u32) -> u32 {
    return ups_tree[ups_params.tree_at + block * UPS_BLOCK_WORDS + index];
}

fn ups_point(block: u32, index: u32) -> vec3u {
    return vec3u(ups_word(block, index), ups_word(block, index + 1u), ups_word(block, index + 2u));
}

fn ups_note(field: u32, value: u32) {
    atomicStore(&ups_report[ups_params.report_at + field], value);
}

// Copies `words` of a block to the report, from whose root and scene box the host works out areas in f64.
fn ups_note_words(field: u32, block: u32, first: u32, words: u32) {
    for (var word = 0u; word < words; word++) {
        ups_note(field + word, ups_word(block, first + word));
    }
}
