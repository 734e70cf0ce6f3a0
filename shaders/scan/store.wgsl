// How a kernel writes its results. The first section binds the output, for every product. The second has the two
// functions through which a scan stores:
//
//   ups_result(before, item, through)   picks an element's result within its tile. `before` combines the earlier
//                                       items, and `through` includes this item too.
//   ups_store(index, result)            writes the result, once everything before the tile is combined with it.

#import scan/operator

// What is stored:
//   nothing    the kernel only reduces, and has no output binding
//   prefixes   a prefix for each element
//   segments   the same, but restarting at each segment's head
//   offsets    the same again, but skipping the elements that lie outside the caller's offsets
//   custom     a reduction or a compaction writes the output with code of its own
#choice scan_store: nothing, prefixes, segments, offsets, custom
// Whether the output holds whole words, or packed elements. Those are 16-bit floats, except in a compaction, which
// moves any element of 8 or 16 bits through select/packed.wgsl.
#choice scan_output: words, packed

// ---- The output binding ----

#if scan_store != nothing
// The number of words in an output element, where a 16-bit float counts as one.
#needs UPS_OUTPUT_WORDS

#if scan_output == words
@group(0) @binding(3) var<storage, read_write> ups_output: array<u32>;

// An in-place scan reads its input through this.
fn ups_output_word(at: u32) -> u32 {
    return ups_output[ups_params.output_at + at];
}

fn ups_set_output_word(index: u32, word: u32, bits: u32) {
    ups_output[ups_params.output_at + index * UPS_OUTPUT_WORDS + word] = bits;
}

#else
// The number of bits in the floats' fraction, which tells f16 from bf16.
#needs UPS_OUTPUT_FRACTION
#import core/half

@group(0) @binding(3) var<storage, read_write> ups_output: array<atomic<u32>>;

fn ups_output_word(at: u32) -> u32 {
    return atomicLoad(&ups_output[ups_params.output_at + at]);
}

// Rounds the f32 in `bits` to 16 bits. The other half of the word may be another thread's, or may lie outside the
// output, so two atomics replace just this half.
fn ups_set_output_word(index: u32, word: u32, bits: u32) {
    let half = index * UPS_OUTPUT_WORDS + word + ups_params.output_lead;
    let at = ups_params.output_at + half / 2u;
    let shift = half % 2u * 16u;
    atomicAnd(&ups_output[at], ~(0xffffu << shift));
    atomicOr(&ups_output[at], ups_narrowed(bits, UPS_OUTPUT_FRACTION) << shift);
}
#endif

// Returns what the output holds for an item. Partial totals are whole items, but a caller gets a log-sum as a number.
fn ups_as_output(item: UpsItem) -> UpsItem {
    #if scan_operator == log_sum32 || scan_operator == log_sum64
    if UPS_OUTPUT_WORDS < UPS_VALUE_WORDS {
        return ups_bare_item(ups_value_as_number(ups_value(item)));
    }
    #endif
    return item;
}
#endif

// ---- The results of a scan ----

#if scan_store == nothing
fn ups_result(before: UpsItem, item: UpsItem, through: UpsItem) -> UpsItem {
    return before;
}

fn ups_store(index: u32, result: UpsItem) {}

#elif scan_store != custom
override UPS_INCLUSIVE: bool;

fn ups_result(before: UpsItem, item: UpsItem, through: UpsItem) -> UpsItem {
    if UPS_INCLUSIVE {
        return through;
    }
    #if scan_store == prefixes
    return before;
    #else
    // A segment's head gets the initial value. The flag comes from `through`, so that nothing before the tile is
    // later combined with a head's result.
    let earlier = ups_from_positive_zero(ups_value(before));
    return ups_item(ups_select_value(earlier, ups_value(ups_initial()), item[UPS_HEAD]), through[UPS_HEAD]);
    #endif
}

fn ups_store(index: u32, result: UpsItem) {
    if ups_has_result(index) {
        let output = ups_as_output(result);
        for (var word = 0u; word < UPS_OUTPUT_WORDS; word++) { // unroll
            ups_set_output_word(index, word, output[word]);
        }
    }
}

fn ups_has_result(index: u32) -> bool {
    #if scan_store == offsets
    // The elements before the first offset, and from the last offset on, are in no segment.
    let element = ups_params.first + index;
    let offsets = ups_params.starts_at;
    return (element >= ups_starts[offsets]) & (element < ups_starts[offsets + ups_params.segments]);
    #else
    return true;
    #endif
}

#if scan_store == offsets
#import core/bounds
#endif

#if scan_store != prefixes
// Turns -0 into +0 for an exclusive float sum. Such a sum starts from +0, but without an initial value the load does
// not add that zero to a segment's first element. It would change no sum except one of nothing but -0.
fn ups_from_positive_zero(sum: UpsValue) -> UpsValue {
    var value = sum;
    if UPS_STARTS_POSITIVE {
        let top = UPS_VALUE_WORDS - 1u;
        let is_negative_zero = (sum[top] == 0x80000000u) & ((top == 0u) | (sum[0] == 0u));
        value[top] = select(sum[top], 0u, is_negative_zero);
    }
    return value;
}
#endif
#endif
