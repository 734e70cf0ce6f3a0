// Finds each probe's place among sorted keys.
//
// A plain binary search fetches another memory sector in nearly every step. So where there are many
// probes, they first descend a tree. Level n of it has the comparand of the last key in each whole run of
// UPS_BRANCHES^n keys, so that each step down reads UPS_BRANCHES neighbours.

#needs UPS_THREADS, UPS_BRANCH_BITS
#import core/comparand
#import core/read as ups_sorted: words = ups_keys
#import core/read as ups_sought: words = ups_probes
#import core/search as ups_among_keys: Probe = vec2u, is_before = ups_key_precedes
#import search/counts

const UPS_BRANCHES = 1u << UPS_BRANCH_BITS;
const UPS_BRANCH_LOADS = UPS_BRANCHES * UPS_WORDS / 4u;

// Whether a probe goes after the keys that equal it.
override UPS_FINDS_UPPER: bool = false;

@group(0) @binding(2) var<storage, read> ups_keys: array<u32>;
@group(0) @binding(3) var<storage, read> ups_probes: array<u32>;
@group(0) @binding(4) var<storage, read_write> ups_places: array<u32>;
@group(0) @binding(5) var<storage, read> ups_tree: array<vec4u>;
@group(0) @binding(6) var<storage, read_write> ups_new_tree: array<u32>;

fn ups_precedes(comparand: vec2u, probe: vec2u) -> bool {
    return select(ups_less64(comparand, probe), !ups_less64(probe, comparand), UPS_FINDS_UPPER);
}

fn ups_key_comparand(index: u32) -> vec2u {
    return ups_comparand(ups_sorted_read(ups_params.keys_at, index));
}

fn ups_key_precedes(index: u32, probe: vec2u) -> bool {
    return ups_precedes(ups_key_comparand(index), probe);
}

// How many of the first UPS_BRANCHES nodes precede the probe. Scattered loads cost the same at any width.
fn ups_preceding_nodes(nodes: UpsSpan, probe: vec2u) -> u32 {
    var loaded: array<vec4u, UPS_BRANCH_LOADS>;
    for (var i = 0u; i < UPS_BRANCH_LOADS; i++) { // unroll
        loaded[i] = ups_tree[nodes.first / UPS_BRANCHES * UPS_BRANCH_LOADS + i];
    }
    var preceding = 0u;
    for (var node = 0u; node < UPS_BRANCHES; node++) { // unroll
        let words = loaded[node * UPS_WORDS / 4u];
        let comparand = vec2(words[node * UPS_WORDS % 4u], words[((node + 1u) * UPS_WORDS - 1u) % 4u]) & UPS_MASK;
        preceding += u32((node < nodes.len) & ups_precedes(comparand, probe));
    }
    return preceding;
}

fn ups_first_node(level: u32) -> u32 {
    return ups_params.first_nodes[level / 4u][level % 4u];
}

// A thread for each node of level 1, which may stand in higher levels too.
@compute @workgroup_size(UPS_THREADS)
fn ups_plant_tree(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    var runs = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread + 1u;
    if runs > ups_second_count() / UPS_BRANCHES {
        return;
    }
    let comparand = ups_key_comparand(runs * UPS_BRANCHES - 1u);
    for (var level = 1u; level <= ups_params.levels; level++) {
        for (var word = 0u; word < UPS_WORDS; word++) { // unroll
            ups_new_tree[(ups_first_node(level) + runs - 1u) * UPS_WORDS + word] = comparand[word];
        }
        if runs % UPS_BRANCHES != 0u {
            break;
        }
        runs /= UPS_BRANCHES;
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_find_bounds(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let index = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    if index >= ups_count() {
        return;
    }
    let probe = ups_comparand(ups_sought_read(ups_params.probes_at, index));
    let keys = ups_second_count();
    // The nodes of a level that are known to precede the probe, and in the end the keys.
    var passed = 0u;
    for (var level = ups_params.levels; level > 0u; level--) {
        let nodes = UpsSpan(ups_first_node(level) + passed, (keys >> (level * UPS_BRANCH_BITS)) - passed);
        passed = (passed + ups_preceding_nodes(nodes, probe)) * UPS_BRANCHES;
    }
    let end = select(min(passed + UPS_BRANCHES - 1u, keys), keys, ups_params.levels == 0u);
    ups_places[ups_params.places_at + index] = ups_among_keys_search(passed, end, probe);
}
