// Lower and upper bounds: finds the place of each probe among sorted keys. A thread takes one probe at a time.
//
// A plain binary search fetches a new memory sector in nearly every step. So where there are many probes, the plan
// first builds a static search tree, in which the UPS_BRANCHES children of a node lie side by side:
//
// 1. `ups_build_search_tree` writes the tree. Level n has a node for each complete run of UPS_BRANCHES^n keys, and
//    the node holds the last key of that run. Level 0 is the keys themselves, and is not copied.
// 2. `ups_find_bounds` descends from the top level. In each level it loads UPS_BRANCHES neighbouring nodes and
//    counts those that precede the probe.
// 3. `ups_find_bounds` ends with a binary search of the few keys that are left. Without a tree, `levels` is 0 and
//    that search covers all the keys.
//
// Where a count is on the GPU, the plan launches a limited number of workgroups, so that few of them can be idle. Each
// thread then takes every `stride`-th node or probe.
//
// Keys are compared by their *comparands*, which are unsigned integers that order as the keys do, and the tree
// holds those. UPS_BRANCH_BITS is log2 of the tree's fan-out. The kernels take the parameters of `SearchParams`.

#needs UPS_THREADS, UPS_BRANCH_BITS, UPS_MOST_KEYS_PER_PROBE
#import core/comparand
#import core/read as ups_sorted: words = ups_keys
#import core/read as ups_sought: words = ups_probes
#import core/search as ups_among_keys: Probe = vec2u, is_before = ups_key_precedes
#import search/counts

const UPS_BRANCHES = 1u << UPS_BRANCH_BITS;
// The number of 16-byte loads that fetch the children of one node.
const UPS_BRANCH_LOADS = UPS_BRANCHES * UPS_WORDS / 4u;

// Whether to find upper bounds, which place a probe after the keys that equal it.
override UPS_FINDS_UPPER: bool = false;

@group(0) @binding(2) var<storage, read> ups_keys: array<u32>;
@group(0) @binding(3) var<storage, read> ups_probes: array<u32>;
// The result: for each probe, the number of keys that precede it.
@group(0) @binding(4) var<storage, read_write> ups_places: array<u32>;
// The tree has two bindings for the same memory. The search reads it in vectors, and the build writes it in words.
@group(0) @binding(5) var<storage, read> ups_tree: array<vec4u>;
@group(0) @binding(6) var<storage, read_write> ups_new_tree: array<u32>;

// Whether a key with this comparand lies before the probe's place.
fn ups_precedes(comparand: vec2u, probe: vec2u) -> bool {
    return select(ups_less64(comparand, probe), !ups_less64(probe, comparand), UPS_FINDS_UPPER);
}

fn ups_key_comparand(index: u32) -> vec2u {
    return ups_comparand(ups_sorted_read(ups_params.keys_at, index));
}

fn ups_key_precedes(index: u32, probe: vec2u) -> bool {
    return ups_precedes(ups_key_comparand(index), probe);
}

// Counts how many of the first UPS_BRANCHES nodes of the span precede the probe. It loads whole vectors, because a
// scattered load costs the same at any width. Each level is padded so that the loads stay inside it.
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

// Returns the index in the tree of a level's first node.
fn ups_first_node(level: u32) -> u32 {
    return ups_params.first_nodes[level / 4u][level % 4u];
}

// Returns the number of levels that this run uses. The plan has room for the tree of all the keys, but the counts on
// the GPU may leave so few keys that it is lower, or so few probes that it does not pay.
fn ups_live_levels() -> u32 {
    let keys = ups_second_count();
    let levels = min(ups_params.levels, firstLeadingBit(max(keys, 1u)) / UPS_BRANCH_BITS);
    return select(0u, levels, ups_count() >= keys / UPS_MOST_KEYS_PER_PROBE);
}

// Step 1, for the run of level 1 with the number `run`. A key that also ends a run of a higher level is written there
// too.
fn ups_write_nodes(run: u32, levels: u32) {
    // The number of this level's runs up to and including the thread's own.
    var runs = run + 1u;
    let comparand = ups_key_comparand(runs * UPS_BRANCHES - 1u);
    for (var level = 1u; level <= levels; level++) {
        for (var word = 0u; word < UPS_WORDS; word++) { // unroll
            ups_new_tree[(ups_first_node(level) + runs - 1u) * UPS_WORDS + word] = comparand[word];
        }
        if runs % UPS_BRANCHES != 0u {
            break;
        }
        runs /= UPS_BRANCHES;
    }
}

// Steps 2 and 3, for one probe.
fn ups_find_bound(index: u32, levels: u32) {
    let probe = ups_comparand(ups_sought_read(ups_params.probes_at, index));
    let keys = ups_second_count();
    // How many nodes of the current level are known to precede the probe. After the loop it counts keys.
    var passed = 0u;
    for (var level = levels; level > 0u; level--) {
        let nodes = UpsSpan(ups_first_node(level) + passed, (keys >> (level * UPS_BRANCH_BITS)) - passed);
        passed = (passed + ups_preceding_nodes(nodes, probe)) * UPS_BRANCHES;
    }
    // The tree has shown that the last key of this run does not precede the probe, or else the run is incomplete.
    let end = select(min(passed + UPS_BRANCHES - 1u, keys), keys, levels == 0u);
    ups_places[ups_params.places_at + index] = ups_among_keys_search(passed, end, probe);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_build_search_tree(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let levels = ups_live_levels();
    let runs = select(0u, ups_second_count() / UPS_BRANCHES, levels > 0u);
    let first = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    for (var run = first; run < runs; run += ups_params.stride) {
        ups_write_nodes(run, levels);
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_find_bounds(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let levels = ups_live_levels();
    let probes = ups_count();
    let first = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    for (var index = first; index < probes; index += ups_params.stride) {
        ups_find_bound(index, levels);
    }
}
