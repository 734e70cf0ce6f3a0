// A stable merge of two sorted arrays, `a` and `b`, by Merge Path. The output is cut into tiles. A *split* says how
// many of the first n outputs come from `a`, and so how many from `b`; a search along that diagonal finds it.
//
// 1. `ups_split_merge` finds the split at every tile boundary, with one thread for each.
// 2. A workgroup of `ups_merge_tiles` takes one tile after another. It stages the tile's keys in workgroup memory:
//    first those of `a`, and then those of `b`. An index into that stage is called a *slot*.
// 3. Each thread finds its own split within the stage, and merges its UPS_ITEMS outputs serially.
// 4. The merged keys pass through the stage again, so that the stores to the output are coalesced.
// 5. If there are values, the slots that the keys came from pass through the stage too, and say which values to
//    copy.
//
// Keys are compared by their *comparands*, which are unsigned integers that order as the keys do. The kernels take
// the parameters of `MergeParams`.

#import core/comparand
#import core/read as ups_first: words = ups_a
#import core/read as ups_second: words = ups_b
#import core/search as ups_staged_path: Probe = u32, is_before = ups_staged_is_taken
#import search/counts
#import workgroup/tile
#import workgroup/broadcast as ups_live_pieces: WORDS = 1u

// How far to each side of its guess the search for a split looks first. It is a few standard deviations of a split
// among 2^26 random keys. Any value gives the right result.
const UPS_GUESS_MARGIN = 16383u;

// The words in one value, or 0 for a merge of keys alone.
override UPS_MERGED_VALUE_WORDS: u32 = 0u;

@group(0) @binding(2) var<storage, read> ups_a: array<u32>;
@group(0) @binding(3) var<storage, read> ups_b: array<u32>;
@group(0) @binding(4) var<storage, read_write> ups_output: array<u32>;
@group(0) @binding(5) var<storage, read> ups_a_values: array<u32>;
@group(0) @binding(6) var<storage, read> ups_b_values: array<u32>;
@group(0) @binding(7) var<storage, read_write> ups_output_values: array<u32>;
// For each tile, and for the end of the output, how many keys of `a` and of `b` precede it. Step 1 writes this
// memory as `ups_new_splits`, and step 2 reads it as `ups_splits`.
@group(0) @binding(8) var<storage, read> ups_splits: array<vec2u>;
@group(0) @binding(10) var<storage, read_write> ups_new_splits: array<vec2u>;

// The stage: the low words of the tile's keys, and then any high words. It has some words to spare, because a
// thread at the end of a tile reads on past it and ignores what it finds.
var<workgroup> ups_merge_stage: array<u32, UPS_TILE * UPS_WORDS + UPS_ITEMS + 1u>;

// The stage holds comparands, and in numeric order a comparand does not give back the bits of a -0 or a NaN. This
// word is set once a tile has such a key, and the workgroup then reads its tiles' keys from the inputs again.
var<workgroup> ups_has_lost_bits: atomic<u32>;

// Compares the comparands of a key of `a` and a key of `b`. Ties go to `a`, which makes the merge stable.
fn ups_a_goes_first(a: vec2u, b: vec2u) -> bool {
    return !ups_less64(b, a);
}

// What the search for a split knows between two steps.
struct UpsSplitSearch {
    // The least and the most keys of `a` that may be taken.
    range: vec2u,
    // The gaps that were found just outside each end of the range, or 0 where nothing has been tested. See
    // `ups_test_split`.
    gaps: vec2f,
}

// Tests whether the key of `a` at `index` is among the first `outputs` keys of the merge. It is if it goes before the
// key of `b` that would otherwise have to be among them. Returns the *gap* between the two keys, which is negative if
// the key is taken and otherwise positive. The gap shrinks towards the split.
fn ups_test_split(index: u32, outputs: u32) -> f32 {
    let a = ups_comparand(ups_first_read(ups_params.a_at, index));
    let b = ups_comparand(ups_second_read(ups_params.b_at, outputs - index - 1u));
    let is_taken = ups_a_goes_first(a, b);
    let difference = ups_sub64(select(a, b, is_taken), select(b, a, is_taken));
    return (f32(difference.y) * 4294967296.0 + f32(difference.x) + 0.5) * select(1.0, -1.0, is_taken);
}

// One step of the search for a split. A step's time is the wait for memory, so it tests three indices at once.
fn ups_narrow_split(search: UpsSplitSearch, wanted: vec3u, outputs: u32) -> UpsSplitSearch {
    let probes = clamp(wanted, vec3(search.range.x), vec3(search.range.y - 1u));
    let gaps = vec3(
        ups_test_split(probes.x, outputs),
        ups_test_split(probes.y, outputs),
        ups_test_split(probes.z, outputs),
    );
    var next = search;
    for (var i = 0u; i < 3u; i++) { // unroll
        if probes[i] >= next.range.x && probes[i] < next.range.y {
            let is_moved = vec2(gaps[i] < 0.0, gaps[i] >= 0.0);
            next.range = select(next.range, vec2(probes[i] + 1u, probes[i]), is_moved);
            next.gaps = select(next.gaps, vec2(abs(gaps[i])), is_moved);
        }
    }
    return next;
}

// Returns three indices to test: `guess`, and those that lie `margin` to each side of it.
fn ups_around(guess: u32, margin: u32) -> vec3u {
    return vec3(guess - min(guess, margin), guess, guess + margin);
}

// Step 1, with a thread for each tile and one more for the end of the output.
@compute @workgroup_size(UPS_THREADS)
fn ups_split_merge(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let tile = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    if tile > ups_params.tiles {
        return;
    }
    let lengths = vec2(ups_count(), ups_second_count());
    let outputs = min(tile * UPS_TILE, lengths.x + lengths.y);
    var search = UpsSplitSearch(vec2(outputs - min(outputs, lengths.y), min(outputs, lengths.x)), vec2f());
    // Arrays with like distributions split in proportion to their lengths, so the first step looks around there.
    let share_of_a = f32(lengths.x) / f32(max(lengths.x + lengths.y, 1u));
    var probes = ups_around(u32(f32(outputs) * share_of_a), UPS_GUESS_MARGIN);
    var interpolates = true;
    while search.range.x < search.range.y {
        let before = search.range.y - search.range.x;
        search = ups_narrow_split(search, probes, outputs);
        let len = search.range.y - search.range.x;
        // The later steps look where a line through the two gaps crosses zero. Among random keys that misses by less
        // than the square root of the range. Once a step does worse than quartering the range, the rest quarter it.
        interpolates &= len <= before / 4u;
        probes = search.range.x + vec3(1u, 2u, 3u) * ((len + 1u) / 4u);
        if interpolates && len >= 16u && all(search.gaps > vec2f()) {
            let crossing = f32(len) * (search.gaps.x / (search.gaps.x + search.gaps.y));
            probes = ups_around(search.range.x + u32(crossing), u32(sqrt(f32(len))));
        }
    }
    let of_a = search.range.x;
    ups_new_splits[tile] = vec2(of_a, outputs - of_a);
}

fn ups_stage_merge_key(slot: u32, key: vec2u) {
    for (var word = 0u; word < UPS_WORDS; word++) { // unroll
        ups_merge_stage[word * UPS_TILE + slot] = key[word];
    }
}

fn ups_key_in_slot(slot: u32) -> vec2u {
    return vec2(ups_merge_stage[slot], ups_merge_stage[(UPS_WORDS - 1u) * UPS_TILE + slot]) & UPS_MASK;
}

// The test of `ups_test_split` for the staged keys. `end` is the slot that would follow the outputs in question if
// they all came from `b`.
fn ups_staged_is_taken(slot: u32, end: u32) -> bool {
    return ups_a_goes_first(ups_key_in_slot(slot), ups_key_in_slot(end - slot - 1u));
}

// The parts of `a` and of `b` that one tile merges, and the tile's part of the output.
struct UpsSources {
    a: UpsSpan,
    b: UpsSpan,
    output: UpsSpan,
}

// Reads a tile's two splits, and returns its spans. They are empty for a tile past the end of the output.
fn ups_sources_of(tile: u32) -> UpsSources {
    let splits = vec4(ups_splits[min(tile, ups_params.tiles)], ups_splits[min(tile + 1u, ups_params.tiles)]);
    let output = UpsSpan(splits.x + splits.y, splits.z + splits.w - splits.x - splits.y);
    // Unsorted inputs can give splits that go backwards. The clamp keeps both spans inside their arrays even then.
    let of_a = min(splits.z - min(splits.x, splits.z), output.len);
    return UpsSources(UpsSpan(splits.x, of_a), UpsSpan(splits.y, output.len - of_a), output);
}

// A thread's keys of one tile. The two inputs load into separate arrays, because a load waits for an earlier load into
// the same register. At most one of the two has each item, and the other has zero there.
struct UpsLoadedKeys {
    of_a: array<vec2u, UPS_ITEMS>,
    of_b: array<vec2u, UPS_ITEMS>,
}

fn ups_load_merge_inputs(sources: UpsSources) -> UpsLoadedKeys {
    var keys: UpsLoadedKeys;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let slot = ups_striped(i);
        if slot < sources.a.len {
            keys.of_a[i] = ups_first_read(ups_params.a_at, sources.a.first + slot);
        }
        if slot - sources.a.len < sources.b.len {
            keys.of_b[i] = ups_second_read(ups_params.b_at, sources.b.first + slot - sources.a.len);
        }
    }
    return keys;
}

// Step 2: stages the comparands of the tile's keys. It ends with a barrier.
fn ups_stage_merge_inputs(keys: UpsLoadedKeys) {
    var loses_bits = false;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let key = keys.of_a[i] | keys.of_b[i];
        let comparand = ups_comparand(key);
        loses_bits |= all(key == UPS_SIGN) | all(comparand == ups_nan_comparand());
        ups_stage_merge_key(ups_striped(i), comparand);
    }
    if UPS_IS_NUMERIC && loses_bits {
        atomicStore(&ups_has_lost_bits, 1u);
    }
    workgroupBarrier();
}

// Reads from the inputs the key that was staged in this slot.
fn ups_source_key(sources: UpsSources, slot: u32) -> vec2u {
    var key: vec2u;
    if slot < sources.a.len {
        key = ups_first_read(ups_params.a_at, sources.a.first + slot);
    } else {
        key = ups_second_read(ups_params.b_at, sources.b.first + slot - sources.a.len);
    }
    return key;
}

// Step 3: merges this thread's items, and leaves the tile's keys in the stage in order, as keys and no longer as
// comparands. Returns the slots that the thread's items came from. It ends with a barrier.
fn ups_merge_staged(sources: UpsSources) -> array<u32, UPS_ITEMS> {
    let of_a = sources.a.len;
    let len = sources.output.len;
    let outputs = min(ups_thread * UPS_ITEMS, len);
    // The slots of this thread's next key of `a` and of `b`.
    var in_a = ups_staged_path_search(outputs - min(outputs, len - of_a), min(outputs, of_a), of_a + outputs);
    var in_b = of_a + outputs - in_a;
    var a = ups_key_in_slot(in_a);
    var b = ups_key_in_slot(in_b);
    var keys: array<vec2u, UPS_ITEMS>;
    var slots: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let takes_a = (in_a < of_a) & ((in_b >= len) | ups_a_goes_first(a, b));
        keys[i] = ups_key_with(select(b, a, takes_a));
        slots[i] = select(in_b, in_a, takes_a);
        let next = ups_key_in_slot(slots[i] + 1u);
        a = select(a, next, takes_a);
        b = select(next, b, takes_a);
        in_a += u32(takes_a);
        in_b += u32(!takes_a);
    }
    if UPS_IS_NUMERIC && atomicLoad(&ups_has_lost_bits) != 0u {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            keys[i] = ups_source_key(sources, min(slots[i], len - 1u));
        }
    }
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_stage_merge_key(ups_thread * UPS_ITEMS + i, keys[i]);
    }
    workgroupBarrier();
    return slots;
}

// The stores of one thread. A store is one key, or a word of packed keys.
const UPS_OWN_STORES = (UPS_ITEMS + UPS_PER_WORD - 1u) / UPS_PER_WORD;

// Step 4: copies the merged keys from the stage to the output.
fn ups_write_merged(span: UpsSpan) {
    for (var i = 0u; i < UPS_OWN_STORES; i++) { // unroll
        let slot = ups_striped(i) * UPS_PER_WORD;
        if slot < span.len {
            let at = ups_params.output_at + ups_word_of(span.first + slot);
            var words = ups_key_in_slot(slot);
            if UPS_PER_WORD == 2u {
                var other_half = ups_key_in_slot(slot + 1u).x << 16u;
                // After an odd number of 16-bit keys, the other half of the last word belongs to the caller.
                if slot + 1u == span.len {
                    other_half = ups_output[at] & 0xffff0000u;
                }
                words.x |= other_half;
            } else if UPS_PER_WORD == 4u {
                for (var part = 0u; part < 4u; part++) { // unroll
                    words.x |= ups_key_in_slot(slot + part).x << (8u * part);
                }
                // Likewise the bytes of the last word that follow the last key.
                if span.len - slot < 4u {
                    let own = ups_low_bits(8u * (span.len - slot));
                    words.x = (words.x & own) | (ups_output[at] & ~own);
                }
            }
            for (var word = 0u; word < UPS_WORDS; word++) { // unroll
                ups_output[at + word] = words[word];
            }
        }
    }
}

// Step 5: copies one of the `shares` of the tile's values. Neighbouring threads take neighbouring words of the output,
// however wide a value is.
fn ups_merge_values(sources: UpsSources, slots: array<u32, UPS_ITEMS>, share: u32) {
    let span = sources.output;
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_merge_stage[ups_thread * UPS_ITEMS + i] = slots[i];
    }
    workgroupBarrier();
    let width = max(UPS_MERGED_VALUE_WORDS, 1u);
    for (var at = share * UPS_THREADS + ups_thread; at < span.len * width; at += ups_params.shares * UPS_THREADS) {
        let slot = min(ups_merge_stage[at / width], span.len - 1u);
        var word: u32;
        if slot < sources.a.len {
            word = ups_a_values[ups_params.a_values_at + (sources.a.first + slot) * width + at % width];
        } else {
            word = ups_b_values[ups_params.b_values_at + (sources.b.first + slot - sources.a.len) * width + at % width];
        }
        ups_output_values[ups_params.output_values_at + span.first * width + at] = word;
    }
}

// Steps 3 to 5, for a tile that has been staged. It contains barriers.
fn ups_merge_tile(sources: UpsSources, share: u32) {
    let slots = ups_merge_staged(sources);
    // A whole tile has a copy of the code to itself, from which the compiler drops the comparisons with the length.
    if share == 0u && sources.output.len == UPS_TILE {
        ups_write_merged(UpsSpan(sources.output.first, UPS_TILE));
    } else if share == 0u {
        ups_write_merged(sources.output);
    }
    if UPS_MERGED_VALUE_WORDS > 0u {
        ups_merge_values(sources, slots, share);
    }
}

// Steps 2 to 5. The workgroups take turns at the *pieces* of the work. A piece is a tile, except that a few tiles with
// wide values are each cut into `shares` pieces, which all merge the keys and then copy a part of the values.
@compute @workgroup_size(UPS_THREADS)
fn ups_merge_tiles(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let shares = select(1u, ups_params.shares, UPS_MERGED_VALUE_WORDS > 0u);
    let first = ups_params.first_workgroup + group.x;
    var next = ups_sources_of(first / shares);
    var keys = ups_load_merge_inputs(next);
    if ups_is_leader {
        if UPS_IS_NUMERIC {
            atomicStore(&ups_has_lost_bits, 0u);
        }
        // The last split holds both counts, whose own bindings would exceed the default limit.
        let counts = ups_splits[ups_params.tiles];
        ups_live_pieces_put(0u, ups_div_ceil(counts.x + counts.y, UPS_TILE) * shares);
    }
    let pieces = ups_live_pieces_get()[0];
    for (var piece = first; piece < pieces; piece += ups_params.workgroups) {
        let sources = next;
        next = ups_sources_of((piece + ups_params.workgroups) / shares);
        ups_stage_merge_inputs(keys);
        // Workgroup memory limits how many tiles a device merges at once, so the next tile waits in registers. Its
        // loads are in flight while this one is merged.
        keys = ups_load_merge_inputs(next);
        ups_merge_tile(sources, piece % shares);
        workgroupBarrier();
    }
}
