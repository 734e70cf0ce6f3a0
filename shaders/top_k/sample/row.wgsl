// The steps of token sampling that a whole workgroup takes for one row: loading a tile of its tokens, finding the range
// of their ordinals, and sharing the row's settings. `draw.wgsl` has the overview.

#import top_k/sample/draw
#import workgroup/tile
#import workgroup/load as ups_spread: Item = vec2u, ITEMS = UPS_ITEMS, place = ups_striped, read = ups_token_ordinal
#import workgroup/broadcast as ups_shared_draw: WORDS = 6u
#import workgroup/broadcast as ups_shared_range: WORDS = 2u

// A *range* is the least and the greatest of some ordinals, or words. This one is the range of none.
const UPS_EMPTY_RANGE = vec2(UPS_NONE, 0u);

var<workgroup> ups_range: array<atomic<u32>, 2>;

// Loads this thread's items of a striped tile of tokens, with the last ordinal as padding. The tile must not be empty.
fn ups_load_tokens(tile: UpsSpan) -> array<vec2u, UPS_ITEMS> {
    var ordinals: array<vec2u, UPS_ITEMS>;
    ups_spread_load(&ordinals, tile);
    ups_spread_pad(&ordinals, tile.len, UPS_LAST_ORDINAL);
    return ordinals;
}

fn ups_join_ranges(a: vec2u, b: vec2u) -> vec2u {
    return vec2(min(a.x, b.x), max(a.y, b.y));
}

// Returns the range of those of the ordinals that may be drawn.
fn ups_drawable_range(ordinals: array<vec2u, UPS_ITEMS>) -> vec2u {
    var range = UPS_EMPTY_RANGE;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        range = ups_join_ranges(range, select(UPS_EMPTY_RANGE, ordinals[i].xx, ups_may_be_drawn(ordinals[i].x)));
    }
    return range;
}

// Joins the ranges of all threads. The result is uniform. It contains barriers.
fn ups_workgroup_range(own: vec2u) -> vec2u {
    if ups_is_leader {
        atomicStore(&ups_range[0], UPS_EMPTY_RANGE.x);
        atomicStore(&ups_range[1], UPS_EMPTY_RANGE.y);
    }
    workgroupBarrier();
    if own.x <= own.y {
        atomicMin(&ups_range[0], own.x);
        atomicMax(&ups_range[1], own.y);
    }
    workgroupBarrier();
    if ups_is_leader {
        ups_shared_range_put(0u, atomicLoad(&ups_range[0]));
        ups_shared_range_put(1u, atomicLoad(&ups_range[1]));
    }
    let words = ups_shared_range_get();
    return vec2(words[0], words[1]);
}

// Sets `ups_draw` to the leader's `own`, and returns it as a uniform value. It contains barriers.
fn ups_share_draw(own: UpsDraw) -> UpsDraw {
    if ups_is_leader {
        let words = array(own.live, own.temperature, own.top_k, own.top_p, own.min_p, own.best);
        for (var word = 0u; word < 6u; word++) { // unroll
            ups_shared_draw_put(word, words[word]);
        }
    }
    let words = ups_shared_draw_get();
    let draw = UpsDraw(words[0], words[1], words[2], words[3], words[4], words[5]);
    ups_draw = draw;
    return draw;
}
