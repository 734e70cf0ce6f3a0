// Makes each row's random word from a seed, and advances the seeds for the next run. `draw.wgsl` has the overview.
//
// A seed is the state of SplitMix64 (Steele, Lea and Flood, 2014). Each run takes one output from it. That output
// seeds a second SplitMix64, whose outputs go to the rows that share the seed, one each. So neighbouring seeds, runs
// and rows all give unrelated words. The kernel takes the parameters of `RandomParams`.

#needs UPS_THREADS
#import core/u64

// What SplitMix64 adds to its state for each output.
const UPS_GOLDEN_GAMMA = vec2(0x7f4a7c15u, 0x9e3779b9u);

// One seed for all rows, or one for each row, in two words each.
@group(0) @binding(2) var<storage, read_write> ups_seeds: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read_write> ups_randoms: array<u32>;

// Returns the output of SplitMix64 for a state that has been advanced.
fn ups_mix_state(state: vec2u) -> vec2u {
    let once = ups_mul64(state ^ ups_shr64(state, 30u), vec2(0x1ce4e5b9u, 0xbf58476du));
    let twice = ups_mul64(once ^ ups_shr64(once, 27u), vec2(0x133111ebu, 0x94d049bbu));
    return twice ^ ups_shr64(twice, 31u);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_make_randoms(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let row = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    let seed = select(0u, row, ups_params.has_seed_per_row != 0u);
    let at = ups_params.seeds_at + 2u * seed;
    var state = vec2u();
    if row < ups_params.rows {
        state = ups_add64(vec2(atomicLoad(&ups_seeds[at]), atomicLoad(&ups_seeds[at + 1u])), UPS_GOLDEN_GAMMA);
        let skipped = ups_mul64(UPS_GOLDEN_GAMMA, vec2(row - seed + 1u, 0u));
        ups_randoms[ups_params.randoms_at + row] = ups_mix_state(ups_add64(ups_mix_state(state), skipped)).y;
    }
    // Every row of the workgroup must have read a shared seed before it changes.
    storageBarrier();
    if row < ups_params.advanced_seeds {
        atomicStore(&ups_seeds[at], state.x);
        atomicStore(&ups_seeds[at + 1u], state.y);
    }
}
