// Puts a tensor's elements, of `width` cells each, in the order that a sort of its ordinals has found.

#import core/count
#import core/read as ups_cells: words = ups_source
#import core/target/*
#import radix_sort/transpose

// Whether to write the elements' indices instead. Without an order, the target holds that.
override UPS_WRITES_INDICES: bool = false;

@group(0) @binding(2) var<storage, read> ups_source: array<u32>;
// For each position in the rows, the one that it takes its element from. Without it, its own.
@group(0) @binding(3) var<storage, read> ups_order: array<u32>;

fn ups_former_position(position: u32) -> u32 {
    if ups_params.order_at != UPS_NONE {
        return ups_order[ups_params.order_at + position];
    }
    if UPS_WRITES_INDICES {
        return ups_load_cell(position).x;
    }
    return position;
}

@compute @workgroup_size(UPS_THREADS)
fn ups_arrange(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let count = ups_count();
    let width = ups_params.width;
    for (var i = 0u; i < UPS_ITEMS; i++) {
        let turn = ups_turn(group.x, thread, i);
        let spot = ups_spot(turn / width);
        if spot.element >= count {
            continue;
        }
        let former = ups_former_position(spot.position);
        let origin = spot.element + (former - spot.position) * ups_params.inner;
        if former == UPS_NONE || origin >= count {
            continue;
        }
        var cell = vec2u(select(origin, former % ups_params.line_length, ups_params.counts_in_line != 0u), 0u);
        if !UPS_WRITES_INDICES {
            cell = ups_cells_read(ups_params.source_at, origin * width + turn % width);
        }
        ups_store_cell(spot.element * width + turn % width, cell);
    }
}
