// Reads the leaves of a QBVH6 tree. A leaf is a list of quads or of procedural entries in consecutive blocks, which
// goes on until an item is flagged as the last. The two kinds of block hold:
//
//   quad          word 2        the first triangle's primitive index
//                 word 3        bits 0-15: what to add to that for the second triangle's index
//                               bits 16-21: the second triangle's vertices, or 0 if there is none
//                               bit 22: this quad is the last of its list
//                 words 4-15    four vertices
//   procedural    word 2        bits 0-3: the number of entries, at most 13
//                               bit 19 + i: entry i is the last of its list
//                 words 3-15    the entries' primitive indices
//
// In a damaged tree a list may be as long as the buffer, and any number of slots may point into it. A slot must
// still take a bounded number of steps, so lists are read like a skip list. Before the walk, ups_summarise_lists
// gives every UPS_TIER-th block a summary of the list from that block on, with one dispatch for each tier. In the
// end, a block whose index is a multiple of UPS_TIER^tier has a summary of that many blocks, or of fewer if the
// list ends sooner.

#needs UPS_THREADS, UPS_TIER_BITS
#import bvh_stats/real
#import bvh_stats/tree

const UPS_TIER = 1u << UPS_TIER_BITS;

// What follows a part of a list: more items, nothing because the last item is in it, or an entry that cannot exist.
const UPS_LIST_CONTINUES = 0u;
const UPS_LIST_ENDS = 1u;
const UPS_LIST_IS_BROKEN = 2u;

// A summary of consecutive items of a list. `lower` and `upper` bound the vertices of its quads, as the ordered
// integers of real.wgsl. `SUMMARY_WORDS` in crates/bvh-stats/src/kernels.rs is the size of this struct.
struct UpsListSummary {
    lower: vec3i,
    state: u32,
    upper: vec3i,
    contents: UpsContents,
    // The index of the last procedural entry within its block.
    last_entry: u32,
}

const UPS_NO_ITEMS = UpsListSummary(vec3i(0x7fffffff), UPS_LIST_CONTINUES, vec3i(-0x7fffffff), UpsContents(), 0u);

// Nothing in a block says which kind it is. So every UPS_TIER-th block has two summaries: one for reading the list
// as procedural entries, and then one for reading it as quads.
@group(0) @binding(6) var<storage, read_write> ups_summaries: array<UpsListSummary>;

fn ups_summary_index(block: u32, of_quads: bool) -> u32 {
    return 2u * (block / UPS_TIER) + u32(of_quads);
}

// Returns the summary of the single quad in `block`.
fn ups_read_quad(block: u32) -> UpsListSummary {
    var quad = UPS_NO_ITEMS;
    for (var corner = 0u; corner < 4u; corner++) { // unroll
        let vertex = ups_ordered(ups_point(block, 4u + 3u * corner));
        quad.lower = min(quad.lower, vertex);
        quad.upper = max(quad.upper, vertex);
    }
    let flags = ups_word(block, 3u);
    let is_pair = extractBits(flags, 16u, 6u) != 0u;
    quad.state = select(UPS_LIST_CONTINUES, UPS_LIST_ENDS, extractBits(flags, 22u, 1u) == 1u);
    quad.contents = UpsContents(1u, select(1u, 2u, is_pair), 1u, select(13u, 16u, is_pair));
    return quad;
}

// Returns the summary of a block's procedural entries, from entry `start` to the end of the list or of the block.
fn ups_read_entries(block: u32, start: u32) -> UpsListSummary {
    var run = UPS_NO_ITEMS;
    let flags = ups_word(block, 2u);
    let entries = flags & 15u;
    if start >= entries || entries > 13u {
        run.state = UPS_LIST_IS_BROKEN;
        return run;
    }
    let lasts = extractBits(flags, 19u + start, entries - start);
    run.state = select(UPS_LIST_CONTINUES, UPS_LIST_ENDS, lasts != 0u);
    run.contents.items = min(countTrailingZeros(lasts) + 1u, entries - start);
    run.last_entry = start + run.contents.items - 1u;
    // Several leaves may share a block, so its memory is counted only for the leaf that has its first entry.
    if start == 0u {
        run.contents.blocks = 1u;
        run.contents.used_words = 3u + entries;
    }
    return run;
}

// Returns the summary of the items of `a` followed by those of `b`.
fn ups_join_summaries(a: UpsListSummary, b: UpsListSummary) -> UpsListSummary {
    let contents = UpsContents(
        a.contents.items + b.contents.items,
        a.contents.triangles + b.contents.triangles,
        a.contents.blocks + b.contents.blocks,
        a.contents.used_words + b.contents.used_words,
    );
    return UpsListSummary(min(a.lower, b.lower), b.state, max(a.upper, b.upper), contents, b.last_entry);
}

// Returns the summary of the list that starts at entry `start` of block `first`, as far as it lies before block
// `end`. Wherever a block has a stored summary, the loop takes that and skips the blocks that it covers.
fn ups_read_list(first: u32, start: u32, of_quads: bool, end: u32) -> UpsListSummary {
    var list = UPS_NO_ITEMS;
    var block = first;
    var entry = start;
    while list.state == UPS_LIST_CONTINUES && block < end {
        let tier = select(0u, min(countTrailingZeros(block) / UPS_TIER_BITS, ups_params.tiers), entry == 0u);
        var next: UpsListSummary;
        if tier > 0u {
            next = ups_summaries[ups_summary_index(block, of_quads)];
        } else if of_quads {
            next = ups_read_quad(block);
        } else {
            next = ups_read_entries(block, entry);
        }
        list = ups_join_summaries(list, next);
        block += 1u << (tier * UPS_TIER_BITS);
        entry = 0u;
    }
    return list;
}

// Makes the next tier of summaries from the `tiers` that are ready, with two threads for each span of blocks: one
// for each kind of list. A thread reads and writes only summaries of its own span and kind, so it can work in
// place.
@compute @workgroup_size(UPS_THREADS)
fn ups_summarise_lists(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let index = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    let span = UPS_TIER << (ups_params.tiers * UPS_TIER_BITS);
    let blocks = ups_count();
    if index / 2u < ups_div_ceil(blocks, span) {
        let first = index / 2u * span;
        let of_quads = index % 2u == 1u;
        let summary = ups_read_list(first, 0u, of_quads, min(first + span, blocks));
        ups_summaries[ups_summary_index(first, of_quads)] = summary;
    }
}
