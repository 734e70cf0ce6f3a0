// Binds the caller's array of nodes. A node is two 16-byte loads if the array starts at a multiple of 16 bytes, as it
// nearly always does, and otherwise eight loads of a word.

#choice bvh_alignment: vectors, words
#choice bvh_access: read, written
#import bvh/node

#if bvh_alignment == vectors
alias UpsBvhUnit = vec4u;
#else
alias UpsBvhUnit = u32;
#endif

#if bvh_access == read
@group(0) @binding(4) var<storage, read> ups_nodes: array<UpsBvhUnit>;
#else
@group(0) @binding(4) var<storage, read_write> ups_nodes: array<UpsBvhUnit>;

fn ups_bvh_store_half(half: u32, corner: vec3f, word: u32) {
    let words = vec4(bitcast<vec3u>(corner), word);
#if bvh_alignment == vectors
    ups_nodes[ups_params.nodes_at / 4u + half] = words;
#else
    for (var i = 0u; i < 4u; i++) { // unroll
        ups_nodes[ups_params.nodes_at + 4u * half + i] = words[i];
    }
#endif
}

fn ups_bvh_store_node(index: u32, node: UpsBvhNode) {
    ups_bvh_store_half(2u * index, node.lower, node.children);
    ups_bvh_store_half(2u * index + 1u, node.upper, node.primitive);
}
#endif

fn ups_bvh_load_half(half: u32) -> vec4u {
#if bvh_alignment == vectors
    return ups_nodes[ups_params.nodes_at / 4u + half];
#else
    let at = ups_params.nodes_at + 4u * half;
    return vec4(ups_nodes[at], ups_nodes[at + 1u], ups_nodes[at + 2u], ups_nodes[at + 3u]);
#endif
}

fn ups_bvh_load_node(index: u32) -> UpsBvhNode {
    let first = ups_bvh_load_half(2u * index);
    let second = ups_bvh_load_half(2u * index + 1u);
    return UpsBvhNode(bitcast<vec3f>(first.xyz), first.w, bitcast<vec3f>(second.xyz), second.w);
}

fn ups_bvh_node_capacity() -> u32 {
    return ups_params.node_capacity;
}
