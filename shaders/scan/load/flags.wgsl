// 1 for each flag that is not zero.

#import scan/operator

@group(0) @binding(4) var<storage, read> ups_flags: array<u32>;

fn ups_load(index: u32) -> UpsItem {
    return UpsItem(u32(ups_flags[ups_params.flags_at + index] != 0u));
}
