// The last step for keys without values: copies the sorted rows that began in `write.wgsl` back into the tensor.

#import core/count
#import core/target
#import radix_sort/ordinals/transpose

// The rows, in whole words. A packed key lies just above its ordinal.
@group(0) @binding(2) var<storage, read> ups_source: array<u32>;

@compute @workgroup_size(UPS_THREADS)
fn ups_put_back(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let count = ups_count();
    var elements: array<u32, UPS_ITEMS>;
    var keys: array<vec2u, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let indices = ups_indices_of(ups_visit(group.x, thread, i));
        let at = ups_params.source_at + select(0u, indices.position, indices.element < count) * UPS_WORDS;
        elements[i] = indices.element;
        keys[i] = vec2(ups_source[at] >> (UPS_BITS % 32u), ups_source[at + UPS_WORDS - 1u]) & UPS_MASK;
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if elements[i] < count {
            ups_store_cell(elements[i], keys[i]);
        }
    }
}
