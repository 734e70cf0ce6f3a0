// Merges two sorted arrays by merge paths. One kernel finds how much of each array precedes every tile of
// the output. The other stages a tile's keys, first those of `a` and then those of `b`; there each thread
// finds the same for its own items, and merges them one by one.

#import core/comparand
#import core/read as ups_first: words = ups_a
#import core/read as ups_second: words = ups_b
#import core/search as ups_staged_path: Probe = u32, is_before = ups_staged_is_taken
#import search/counts
#import workgroup/tile
#import workgroup/broadcast/* as ups_tile_splits: WORDS = 4u

// A few standard deviations of a split among 2^26 random keys.
const UPS_NEAR = 16383u;

override UPS_MOVED_WORDS: u32 = 0u;

@group(0) @binding(2) var<storage, read> ups_a: array<u32>;
@group(0) @binding(3) var<storage, read> ups_b: array<u32>;
@group(0) @binding(4) var<storage, read_write> ups_output: array<u32>;
@group(0) @binding(5) var<storage, read> ups_a_values: array<u32>;
@group(0) @binding(6) var<storage, read> ups_b_values: array<u32>;
@group(0) @binding(7) var<storage, read_write> ups_output_values: array<u32>;
// For each tile, and for the end, the keys of `a` and of `b` that precede it.
@group(0) @binding(8) var<storage, read> ups_splits: array<vec2u>;
@group(0) @binding(10) var<storage, read_write> ups_new_splits: array<vec2u>;

// A thread at the end of a tile reads on past it, and ignores what it finds.
var<workgroup> ups_lined_up: array<u32, UPS_TILE * UPS_WORDS + UPS_ITEMS + 1u>;

// The stage holds comparands, which do not give back a -0 or a NaN in numeric order. This word says whether
// the tile has such a key, and its keys must be read again.
var<workgroup> ups_has_lost_bits: atomic<u32>;

// Compares two comparands. Ties go to `a`.
fn ups_a_goes_first(a: vec2u, b: vec2u) -> bool {
    return !ups_less64(b, a);
}

// Whether this key of `a` is among the first `outputs`.
fn ups_is_taken(index: u32, outputs: u32) -> bool {
    let a = ups_first_read(ups_params.a_at, index);
    let b = ups_second_read(ups_params.b_at, outputs - index - 1u);
    return ups_a_goes_first(ups_comparand(a), ups_comparand(b));
}

// What is left of the least and the most keys of `a` that may be taken. A step waits for memory, so it
// asks about three at once.
fn ups_narrow_split(open: vec2u, probes: vec3u, outputs: u32) -> vec2u {
    let is_taken = vec3(ups_is_taken(probes.x, outputs), ups_is_taken(probes.y, outputs), ups_is_taken(probes.z, outputs));
    let lows = select(vec3(open.x), probes + 1u, is_taken);
    let highs = select(probes, vec3(open.y), is_taken);
    return vec2(max(max(lows.x, lows.y), lows.z), min(min(highs.x, highs.y), highs.z));
}

@compute @workgroup_size(UPS_THREADS)
fn ups_split_merge(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let tile = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    if tile > ups_params.tiles {
        return;
    }
    let lengths = vec2(ups_count(), ups_second_count());
    let outputs = min(tile * UPS_TILE, lengths.x + lengths.y);
    var open = vec2(outputs - min(outputs, lengths.y), min(outputs, lengths.x));
    // Arrays that are alike split near their proportion.
    let guess = u32(f32(outputs) * (f32(lengths.x) / f32(max(lengths.x + lengths.y, 1u))));
    var probes = vec3(guess - min(guess, UPS_NEAR), guess, guess + UPS_NEAR);
    while open.x < open.y {
        open = ups_narrow_split(open, clamp(probes, vec3(open.x), vec3(open.y - 1u)), outputs);
        probes = open.x + vec3(1u, 2u, 3u) * ((open.y - open.x + 1u) / 4u);
    }
    let of_a = open.x;
    ups_new_splits[tile] = vec2(of_a, outputs - of_a);
}

fn ups_line_up(slot: u32, key: vec2u) {
    for (var word = 0u; word < UPS_WORDS; word++) { // unroll
        ups_lined_up[word * UPS_TILE + slot] = key[word];
    }
}

fn ups_key_in_slot(slot: u32) -> vec2u {
    return vec2(ups_lined_up[slot], ups_lined_up[(UPS_WORDS - 1u) * UPS_TILE + slot]) & UPS_MASK;
}

// The same in the stage. `end` is the slot that follows the outputs if they all come from `b`.
fn ups_staged_is_taken(slot: u32, end: u32) -> bool {
    return ups_a_goes_first(ups_key_in_slot(slot), ups_key_in_slot(end - slot - 1u));
}

// A tile's keys of `a` and of `b`, and their places in the output.
struct UpsSources {
    a: UpsSpan,
    b: UpsSpan,
    output: UpsSpan,
}

// They are uniform. It holds barriers.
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
    // Keys out of order can give splits that go back.
    let of_a = min(splits.z - min(splits.x, splits.z), output.len);
    return UpsSources(UpsSpan(splits.x, of_a), UpsSpan(splits.y, output.len - of_a), output);
}

// It ends with a barrier.
fn ups_line_up_keys(sources: UpsSources) {
    // Apart, since a load waits for an earlier one into the same register.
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
        let key = of_a[i] | of_b[i];
        let comparand = ups_comparand(key);
        loses_bits |= all(key == UPS_SIGN) | all(comparand == ups_nan_comparand());
        ups_line_up(ups_striped(i), comparand);
    }
    if UPS_IS_NUMERIC && loses_bits {
        atomicStore(&ups_has_lost_bits, 1u);
    }
    workgroupBarrier();
}

// Reads again the key that was lined up in this slot.
fn ups_source_key(sources: UpsSources, slot: u32) -> vec2u {
    var key: vec2u;
    if slot < sources.a.len {
        key = ups_first_read(ups_params.a_at, sources.a.first + slot);
    } else {
        key = ups_second_read(ups_params.b_at, sources.b.first + slot - sources.a.len);
    }
    return key;
}

// Leaves the tile's keys in order in the stage, and returns the slots that this thread's items came from.
fn ups_merge_staged(sources: UpsSources) -> array<u32, UPS_ITEMS> {
    let of_a = sources.a.len;
    let len = sources.output.len;
    let outputs = min(ups_thread * UPS_ITEMS, len);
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
        ups_line_up(ups_thread * UPS_ITEMS + i, keys[i]);
    }
    workgroupBarrier();
    return slots;
}

const UPS_OWN_STORES = (UPS_ITEMS + UPS_PER_WORD - 1u) / UPS_PER_WORD;

fn ups_write_merged(span: UpsSpan) {
    for (var i = 0u; i < UPS_OWN_STORES; i++) { // unroll
        let slot = ups_striped(i) * UPS_PER_WORD;
        if slot < span.len {
            let at = ups_params.output_at + ups_word_of(span.first + slot);
            var words = ups_key_in_slot(slot);
            if UPS_PER_WORD == 2u {
                var other_half = ups_key_in_slot(slot + 1u).x << 16u;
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

fn ups_merge_values(sources: UpsSources, slots: array<u32, UPS_ITEMS>) {
    let span = sources.output;
    workgroupBarrier();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_lined_up[ups_thread * UPS_ITEMS + i] = slots[i];
    }
    workgroupBarrier();
    let width = max(UPS_MOVED_WORDS, 1u);
    for (var at = ups_thread; at < span.len * width; at += UPS_THREADS) {
        let slot = min(ups_lined_up[at / width], span.len - 1u);
        var word: u32;
        if slot < sources.a.len {
            word = ups_a_values[ups_params.a_values_at + (sources.a.first + slot) * width + at % width];
        } else {
            word = ups_b_values[ups_params.b_values_at + (sources.b.first + slot - sources.a.len) * width + at % width];
        }
        ups_output_values[ups_params.output_values_at + span.first * width + at] = word;
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_merge_tiles(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let sources = ups_sources_of(ups_params.first_workgroup + group.x);
    if sources.output.len == 0u {
        return;
    }
    ups_line_up_keys(sources);
    let slots = ups_merge_staged(sources);
    ups_write_merged(sources.output);
    if UPS_MOVED_WORDS > 0u {
        ups_merge_values(sources, slots);
    }
}
