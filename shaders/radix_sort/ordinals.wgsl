// Writes each key's ordinal in whole words and in rows, which the other kernels can sort.

#import core/count
#import core/ordinal
#import core/read as ups_keys: words = ups_source
#import radix_sort/transpose

@group(0) @binding(2) var<storage, read> ups_source: array<u32>;
@group(0) @binding(3) var<storage, read_write> ups_ordinals: array<u32>;
// For a sort of segments, which leaves UPS_NONE between them.
@group(0) @binding(4) var<storage, read_write> ups_unsorted: array<u32>;
// A count on the GPU, rounded up to whole lines.
@group(0) @binding(5) var<storage, read_write> ups_live: array<u32>;

@compute @workgroup_size(UPS_THREADS)
fn ups_write_ordinals(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let count = ups_count();
    var positions = count;
    if ups_params.inner > 1u {
        let matrix = ups_params.line_length * ups_params.inner;
        positions = ups_div_ceil(count, matrix) * matrix;
    }
    if ups_turn(group.x, thread, 0u) == 0u && ups_params.live_at != UPS_NONE {
        ups_live[0] = positions;
    }
    // Under half of the turns are padding.
    if ups_turn(group.x, thread, 0u) / 2u >= positions {
        return;
    }
    var spots: array<UpsSpot, UPS_ITEMS>;
    var ordinals: array<vec2u, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        spots[i] = ups_spot(ups_turn(group.x, thread, i));
        let element = min(spots[i].element, count - 1u);
        let key = ups_keys_read(ups_params.source_at + element * ups_params.record_words, element);
        // What lies past the count ends its line, and stays there.
        ordinals[i] = ups_ordinal(key) | select(UPS_LAST_ORDINAL, vec2u(), spots[i].element < count);
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if spots[i].element < positions {
            for (var word = 0u; word < UPS_WORDS; word++) { // unroll
                ups_ordinals[spots[i].position * UPS_WORDS + word] = ordinals[i][word];
            }
            if ups_params.unsorted_at != UPS_NONE {
                ups_unsorted[spots[i].position] = UPS_NONE;
            }
        }
    }
}
