// Turns each group's counters from tally.wgsl into its total, an element of UPS_BITS bits. The count is that of the
// groups.
//
// - `counter`: the counter itself, for a count or a sum of integers.
// - `extreme`: the value whose ordinal the counter holds. For 64 bits the high word is the guide.
// - `of_integers`, `of_floats`: a float, from a sum of integers or a fixed-point sum. For a mean, `ups_terms` is bound.
#choice group_total: counter, extreme, of_integers, of_floats

#needs UPS_COUNTER_WORDS
#import core/target
#import group/stream

#if group_total == extreme
#import core/ordinal
#elif group_total != counter
#import group/fixed_point
#endif

@group(0) @binding(2) var<storage, read> ups_counters: array<u32>;
@group(0) @binding(3) var<storage, read> ups_guides: array<u32>;
// The number of values in each group.
@group(0) @binding(4) var<storage, read> ups_terms: array<u32>;

// Returns a group's counter, extended with its sign.
fn ups_counter_of_group(id: u32) -> vec4u {
    let at = ups_params.counters_at + id * UPS_COUNTER_WORDS;
    var counter = vec4(select(0u, ~0u, ups_counters[at + UPS_COUNTER_WORDS - 1u] >= 0x80000000u));
    for (var word = 0u; word < UPS_COUNTER_WORDS; word++) { // unroll
        counter[word] = ups_counters[at + word];
    }
    return counter;
}

fn ups_total_of_group(id: u32) -> vec2u {
    let counter = ups_counter_of_group(id);
#if group_total == counter
    return counter.xy;
#elif group_total == extreme
    var ordinal = vec2(counter.x, 0u);
    if UPS_WORDS == 2u {
        ordinal.y = ups_guides[ups_params.guides_at + id];
    }
    return ups_key_of(ordinal);
#else
    var terms = 1u;
    if ups_params.terms_at != UPS_NONE {
        terms = ups_terms[ups_params.terms_at + id];
    }
    #if group_total == of_integers
    let total = ups_from_fixed_point(counter, 0, max(terms, 1u));
    #else
    let total = ups_float_total(counter, ups_guides[ups_params.guides_at + id], max(terms, 1u));
    #endif
    return select(total, UPS_NAN, terms == 0u);
#endif
}

@compute @workgroup_size(UPS_THREADS)
fn ups_write_totals(ids: UpsStreamIds) {
    for (var id = ups_stream_start(ids); id < ups_count(); id += ups_stream_step()) {
        ups_store_cell(id, ups_total_of_group(id));
    }
}
