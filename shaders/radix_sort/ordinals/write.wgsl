// The first step for keys that the other kernels cannot sort as they lie: packed keys, some bits of the numeric order,
// or lines along an inner axis. It writes each key's ordinal, which is the unsigned integer that orders as the key
// does, in whole words and with each line as a row. An argsort of the ordinals and `arrange.wgsl` follow.
//
// Keys without values need no argsort. Their own bits are written instead, sorted, and put back by `put_back.wgsl`
// or, if they are packed and already lie in rows, by `gather_packed.wgsl`.

#import core/count
#import core/ordinal
#import core/read as ups_keys: words = ups_source
#import radix_sort/ordinals/transpose

// Whether to write the keys' own bits. A packed key then lies above its ordinal, in the bits that the sort ignores.
override UPS_KEEPS_KEYS: bool = false;

@group(0) @binding(2) var<storage, read> ups_source: array<u32>;
@group(0) @binding(3) var<storage, read_write> ups_ordinals: array<u32>;
// With segments, the argsort's output is filled with UPS_NONE here, which then marks the elements in no segment.
@group(0) @binding(4) var<storage, read_write> ups_unsorted: array<u32>;
// With an inner axis and a count on the GPU, this receives the argsort's count, which covers whole lines.
@group(0) @binding(5) var<storage, read_write> ups_live: array<u32>;

// Returns what to write for `key`. Elements past the count lie at the end of their line, and must stay there. So
// nothing may order after an element that is not live.
fn ups_written(key: vec2u, is_live: bool) -> vec2u {
    let ordinal = select(UPS_LAST_ORDINAL, ups_ordinal(key), is_live);
    if !UPS_KEEPS_KEYS {
        return ordinal;
    }
    if UPS_BITS < 32u {
        return ordinal | vec2(key.x << (UPS_BITS % 32u), 0u);
    }
    // In descending numeric order the last key is -inf, because the NaNs come first.
    let is_descending = (ups_params.flip.x & 1u) != 0u;
    let last = select(ups_key_of(UPS_LAST_ORDINAL), ups_params.infinity | UPS_SIGN, UPS_IS_NUMERIC && is_descending);
    return select(last, key, is_live);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_write_ordinals(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let count = ups_count();
    var positions = count;
    if ups_params.inner > 1u {
        let matrix = ups_params.line_length * ups_params.inner;
        positions = ups_div_ceil(count, matrix) * matrix;
    }
    if ups_visit(group.x, thread, 0u) == 0u && ups_params.live_at != UPS_NONE {
        ups_live[0] = positions;
    }
    // Fewer than half of the visits are padding, so no visit from here on reaches a live element.
    if ups_visit(group.x, thread, 0u) / 2u >= positions {
        return;
    }
    var indices: array<UpsIndices, UPS_ITEMS>;
    var ordinals: array<vec2u, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        indices[i] = ups_indices_of(ups_visit(group.x, thread, i));
        let element = min(indices[i].element, count - 1u);
        let key = ups_keys_read(ups_params.source_at + element * ups_params.record_words, element);
        ordinals[i] = ups_written(key, indices[i].element < count);
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if indices[i].element < positions {
            for (var word = 0u; word < UPS_WORDS; word++) { // unroll
                ups_ordinals[indices[i].position * UPS_WORDS + word] = ordinals[i][word];
            }
            if ups_params.unsorted_at != UPS_NONE {
                ups_unsorted[indices[i].position] = UPS_NONE;
            }
        }
    }
}
