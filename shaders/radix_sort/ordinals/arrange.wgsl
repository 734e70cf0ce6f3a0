// Moves one array of a tensor into the order that an argsort of its ordinals has found. An element consists of
// `width` cells, each of which is a word or a packed key, and a thread moves one cell at a time.

#import core/count
#import core/read as ups_cells: words = ups_source
#import core/target
#import radix_sort/ordinals/transpose

// Whether to write each element's former index instead of the element, as the result of an argsort.
override UPS_WRITES_INDICES: bool = false;

@group(0) @binding(2) var<storage, read> ups_source: array<u32>;
// For each position in the rows, the position from which it takes its element. If this is not bound, an argsort's
// target holds the order already, and any other array is copied as it is.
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
        let visit = ups_visit(group.x, thread, i);
        let indices = ups_indices_of(visit / width);
        if indices.element >= count {
            continue;
        }
        let former = ups_former_position(indices.position);
        let origin = indices.element + (former - indices.position) * ups_params.inner;
        if former == UPS_NONE || origin >= count {
            continue;
        }
        let in_line = former / ups_params.position_stride % ups_params.line_length;
        var cell = vec2u(select(origin, in_line, ups_params.counts_in_line != 0u), 0u);
        if !UPS_WRITES_INDICES {
            cell = ups_cells_read(ups_params.source_at, origin * width + visit % width);
        }
        ups_store_cell(indices.element * width + visit % width, cell);
    }
}
