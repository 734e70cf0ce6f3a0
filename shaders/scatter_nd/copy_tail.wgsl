// Finishes the copy of a tensor of 8-bit or 16-bit elements that ends in the middle of a word. The rest of that
// word does not belong to the tensor and must keep its value, so only the bits in `mask` are copied.
//
// A scatter with a separate output copies the data there before it applies the updates.

@group(0) @binding(2) var<storage, read> ups_source: array<u32>;
@group(0) @binding(3) var<storage, read_write> ups_target: array<u32>;

@compute @workgroup_size(1)
fn ups_copy_tail() {
    let kept = ups_target[ups_params.target_at] & ~ups_params.mask;
    ups_target[ups_params.target_at] = kept | (ups_source[ups_params.source_at] & ups_params.mask);
}
