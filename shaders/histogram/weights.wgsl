// The elements' weights and, for floats, each cell's peak.

@group(0) @binding(5) var<storage, read> ups_weights: array<u32>;
@group(0) @binding(6) var<storage, read> ups_peaks: array<u32>;

fn ups_weight_at(index: u32) -> u32 {
    return ups_weights[ups_params.weights_at + index];
}

// Subnormals have the scale of the least normal floats.
fn ups_peak_field(cell: u32) -> u32 {
    return max(ups_peaks[cell] >> 23u, 1u);
}
