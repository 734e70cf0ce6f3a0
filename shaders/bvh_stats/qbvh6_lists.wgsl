// The lists of quads and of procedural entries that make up QBVH6 leaves.
//
// A list may be as long as the buffer, and any number of slots may point into it. So that a slot
// still takes a bounded number of steps, every UPS_TIER-th block has a summary of the list from there
// on. A block that is a multiple of UPS_TIER^tier summarises as many blocks, or up to the list's end.

#needs UPS_THREADS, UPS_TIER_BITS
#import bvh_stats/real
#import bvh_stats/tree

const UPS_TIER = 1u << UPS_TIER_BITS;

const UPS_GOES_ON = 0u;
const UPS_ENDS = 1u;
const UPS_BREAKS_OFF = 2u;

// A stretch of a list. Its vertices lie between the corners, which are ordered integers.
struct UpsStretch {
    lower: vec3i,
    state: u32,
    upper: vec3i,
    contents: UpsContents,
    // The place of its last procedural entry in that entry's block.
    last_entry: u32,
}

const UPS_NO_ITEMS = UpsStretch(vec3i(0x7fffffff), UPS_GOES_ON, vec3i(-0x7fffffff), UpsContents(), 0u);

// Each block has two: its list read as procedural entries, then as quads.
@group(0) @binding(6) var<storage, read_write> ups_summaries: array<UpsStretch>;

fn ups_summary_index(block: u32, of_quads: bool) -> u32 {
    return 2u * (block / UPS_TIER) + u32(of_quads);
}

fn ups_read_quad(block: u32) -> UpsStretch {
    var quad = UPS_NO_ITEMS;
    for (var corner = 0u; corner < 4u; corner++) { // unroll
        let vertex = ups_ordered(ups_point(block, 4u + 3u * corner));
        quad.lower = min(quad.lower, vertex);
        quad.upper = max(quad.upper, vertex);
    }
    let flags = ups_word(block, 3u);
    let is_pair = extractBits(flags, 16u, 6u) != 0u;
    quad.state = select(UPS_GOES_ON, UPS_ENDS, extractBits(flags, 22u, 1u) == 1u);
    quad.contents = UpsContents(1u, select(1u, 2u, is_pair), 1u, select(13u, 16u, is_pair));
    return quad;
}

fn ups_read_entries(block: u32, start: u32) -> UpsStretch {
    var run = UPS_NO_ITEMS;
    let flags = ups_word(block, 2u);
    let entries = flags & 15u;
    if start >= entries || entries > 13u {
        run.state = UPS_BREAKS_OFF;
        return run;
    }
    let lasts = extractBits(flags, 19u + start, entries - start);
    run.state = select(UPS_GOES_ON, UPS_ENDS, lasts != 0u);
    run.contents.items = min(countTrailingZeros(lasts) + 1u, entries - start);
    run.last_entry = start + run.contents.items - 1u;
    // Leaves share blocks, so a block counts for the leaf that has its first entry.
    if start == 0u {
        run.contents.blocks = 1u;
        run.contents.used_words = 3u + entries;
    }
    return run;
}

fn ups_join(a: UpsStretch, b: UpsStretch) -> UpsStretch {
    let contents = UpsContents(
        a.contents.items + b.contents.items,
        a.contents.triangles + b.contents.triangles,
        a.contents.blocks + b.contents.blocks,
        a.contents.used_words + b.contents.used_words,
    );
    return UpsStretch(min(a.lower, b.lower), b.state, max(a.upper, b.upper), contents, b.last_entry);
}

// The list from entry `start` of block `first`, as far as it lies before block `end`.
fn ups_read_list(first: u32, start: u32, of_quads: bool, end: u32) -> UpsStretch {
    var list = UPS_NO_ITEMS;
    var block = first;
    var entry = start;
    while list.state == UPS_GOES_ON && block < end {
        let tier = select(0u, min(countTrailingZeros(block) / UPS_TIER_BITS, ups_params.tiers), entry == 0u);
        var next: UpsStretch;
        if tier > 0u {
            next = ups_summaries[ups_summary_index(block, of_quads)];
        } else if of_quads {
            next = ups_read_quad(block);
        } else {
            next = ups_read_entries(block, entry);
        }
        list = ups_join(list, next);
        block += 1u << (tier * UPS_TIER_BITS);
        entry = 0u;
    }
    return list;
}

// Makes the next tier of summaries. A thread reads and writes only within its own span of blocks.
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
