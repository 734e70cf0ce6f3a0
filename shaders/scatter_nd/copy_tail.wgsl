// Copies the part of a tensor's last word that belongs to the tensor.

@group(0) @binding(2) var<storage, read> ups_source: array<u32>;
@group(0) @binding(3) var<storage, read_write> ups_target: array<u32>;

@compute @workgroup_size(1)
fn ups_copy_tail() {
    let kept = ups_target[ups_params.target_at] & ~ups_params.mask;
    ups_target[ups_params.target_at] = kept | (ups_source[ups_params.source_at] & ups_params.mask);
}
