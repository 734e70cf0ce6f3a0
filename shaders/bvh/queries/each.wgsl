// Hands the queries to the threads, and reads those that are points.

#needs UPS_THREADS
#import core/count
#import bvh/coordinates

// The queries in Morton order. If this is not bound, they are taken as they lie.
@group(0) @binding(5) var<storage, read> ups_order: array<u32>;
@group(0) @binding(6) var<storage, read> ups_queries: array<u32>;

// Returns a thread's first turn. Its further turns lie the parameter `threads` apart.
fn ups_bvh_first_turn(group: vec3u, thread: u32) -> u32 {
    return (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
}

// Returns the query of a turn that is below the count.
fn ups_bvh_query_of(turn: u32) -> u32 {
    if ups_params.order_at == UPS_NONE {
        return turn;
    }
    return min(ups_order[ups_params.order_at + turn], ups_params.count_limit - 1u);
}

// Returns three words of a query, from its word number `word` on.
fn ups_bvh_query_words(query: u32, word: u32) -> vec3u {
    let at = ups_params.queries_at + ups_params.query_first_word + query * ups_params.query_words + word;
    return vec3(ups_queries[at], ups_queries[at + 1u], ups_queries[at + 2u]);
}
