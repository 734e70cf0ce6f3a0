// A stable merge of two sorted arrays, `a` and `b`, by Merge Path. The output is cut into tiles. A *split* says how
// many of the first n outputs come from `a`, and so how many from `b`; a search along that diagonal finds it.
//
// 1. `ups_split_merge` finds the split at every tile boundary, with one thread for each.
// 2. `ups_merge_tiles` runs a workgroup for each tile. It stages the tile's keys in workgroup memory: first those
//    of `a`, and then those of `b`. An index into that stage is called a *slot*.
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
#import workgroup/broadcast as ups_tile_splits: WORDS = 4u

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
// word is set if the tile has such a key, and the tile's keys are then read from the inputs again.
var<workgroup> ups_has_lost_bits: atomic<u32>;

// Compares the comparands of a key of `a` and a key of `b`. Ties go to `a`, which makes the merge stable.
fn ups_a_goes_first(a: vec2u, b: vec2u) -> bool {
    return !ups_less64(b, a);
}

// Whether the key of `a` at `index` is among the first `outputs` keys of the merge. It is if it goes before the key
// of `b` that would otherwise have to be among them.
fn ups_is_taken(index: u32, outputs: u32) -> bool {
    let a = ups_first_read(ups_params.a_at, index);
    let b = ups_second_read(ups_params.b_at, outputs - index - 1u);
    return ups_a_goes_first(ups_comparand(a), ups_comparand(b));
}

// One step of the search for a split. `range` holds the least and the most keys of `a` that may be taken, and the
// result is the narrower range. A step's time is the wait for memory, so it tests three indices at once.
fn ups_narrow_split(range: vec2u, probes: vec3u, outputs: u32) -> vec2u {
    let is_taken = vec3(
        ups_is_taken(probes.x, outputs),
        ups_is_taken(probes.y, outputs),
        ups_is_taken(probes.z, outputs),
    );
    let lows = select(vec3(range.x), probes + 1u, is_taken);
    let highs = select(probes, vec3(range.y), is_taken);
    return vec2(max(max(lows.x, lows.y), lows.z), min(min(highs.x, highs.y), highs.z));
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
    var range = vec2(outputs - min(outputs, lengths.y), min(outputs, lengths.x));
    // Arrays with like distributions split in proportion to their lengths, so the first step looks around there.
    // Each later step cuts the range into quarters.
    let guess = u32(f32(outputs) * (f32(lengths.x) / f32(max(lengths.x + lengths.y, 1u))));
    var probes = vec3(guess - min(guess, UPS_GUESS_MARGIN), guess, guess + UPS_GUESS_MARGIN);
    while range.x < range.y {
        range = ups_narrow_split(range, clamp(probes, vec3(range.x), vec3(range.y - 1u)), outputs);
        probes = range.x + vec3(1u, 2u, 3u) * ((range.y - range.x + 1u) / 4u);
    }
    let of_a = range.x;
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

// The test of `ups_is_taken` for the staged keys. `end` is the slot that would follow the outputs in question if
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

// Reads a tile's two splits, and returns its spans as uniform values. It contains barriers.
fn ups_sources_of(tile: u32) -> UpsSources {
    if ups_is_leader {
        if UPS_IS_NUMERIC {
            atomicStore(&ups_has_lost_bits, 0u);
        }
        let own = vec4(ups_splits[tile], ups_splits[tile + 1u]);
        for (var word = 0u; word < 4u; word++) { // unroll
            ups_tile_splits_put(word, own[word]);
        }
    }
    let words = ups_tile_splits_get();
    let splits = vec4(words[0], words[1], words[2], words[3]);
    let output = UpsSpan(splits.x + splits.y, splits.z + splits.w - splits.x - splits.y);
    // Unsorted inputs can give splits that go backwards. The clamp keeps both spans inside their arrays even then.
    let of_a = min(splits.z - min(splits.x, splits.z), output.len);
    return UpsSources(UpsSpan(splits.x, of_a), UpsSpan(splits.y, output.len - of_a), output);
}

// Step 2: stages the comparands of the tile's keys. It ends with a barrier.
fn ups_stage_merge_inputs(sources: UpsSources) {
    // The two inputs load into separate arrays, because a load waits for an earlier load into the same register.
    var of_a: array<vec2u, UPS_ITEMS>;
    var of_b: array<vec2u, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let slot = ups_striped(i);
        if slot < sources.a.len {
            of_a[i] = ups_first_read(ups_params.a_at, sources.a.first + slot);
        }
        if slot - sources.a.len < sources.b.len {
            of_b[i] = ups_second_read(ups_params.b_at, sources.b.first + slot - sources.a.len);
        }
    }
    var loses_bits = false;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        // At most one of the two was loaded, and the other is zero.
        let key = of_a[i] | of_b[i];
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

// The stores of one thread. A store is one key, or a word with two 16-bit keys.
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
            }
            for (var word = 0u; word < UPS_WORDS; word++) { // unroll
                ups_output[at + word] = words[word];
            }
        }
    }
}

// Step 5: copies the values. Neighbouring threads take neighbouring words of the output, however wide a value is.
fn ups_merge_values(sources: UpsSources, slots: array<u32, UPS_ITEMS>) {
    let span = sources.output;
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_merge_stage[ups_thread * UPS_ITEMS + i] = slots[i];
    }
    workgroupBarrier();
    let width = max(UPS_MERGED_VALUE_WORDS, 1u);
    for (var at = ups_thread; at < span.len * width; at += UPS_THREADS) {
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

// Steps 2 to 5, with a workgroup for each tile.
@compute @workgroup_size(UPS_THREADS)
fn ups_merge_tiles(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let sources = ups_sources_of(ups_params.first_workgroup + group.x);
    if sources.output.len == 0u {
        return;
    }
    ups_stage_merge_inputs(sources);
    let slots = ups_merge_staged(sources);
    ups_write_merged(sources.output);
    if UPS_MERGED_VALUE_WORDS > 0u {
        ups_merge_values(sources, slots);
    }
}
