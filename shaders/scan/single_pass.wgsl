// A scan that reads its input once. A workgroup's duties are to publish its tile's total, then the
// nodes that this completes, and then to combine the nodes before its tile. When a node is late,
// the workgroup computes that node itself and returns to its duty, so it never depends on another.
//
// These jobs share one loop so that a total is grouped in the same way whoever computes it, which
// makes floats repeatable.

// The job of combining all that precedes the tile.
const UPS_PREFIX = UPS_LEVELS;

var<workgroup> ups_ticket: u32;
// One more than a packed node that did not arrive, or zero.
var<workgroup> ups_late: atomic<u32>;

// This thread's part of a job above level 0: a child of the node or, for the prefix, an elder
// sibling of one of the tile's ancestors, the highest level first.
fn ups_gather(job: UpsNode, tile: u32, tag: u32) -> UpsItem {
    var wanted = UpsNode(job.level - 1u, job.index * UPS_FAN + ups_thread);
    var is_needed = ups_thread < UPS_FAN;
    if job.level == UPS_PREFIX {
        let ancestor = ups_ancestor(tile, (UPS_LEVELS - 1u - ups_thread / UPS_FAN) % UPS_LEVELS);
        wanted = UpsNode(ancestor.level, ancestor.index / UPS_FAN * UPS_FAN + ups_thread % UPS_FAN);
        is_needed = ups_thread < UPS_LEVELS * UPS_FAN && wanted.index < ancestor.index;
    }
    var item = ups_identity();
    if is_needed && !ups_poll(wanted, tag, &item) {
        atomicMax(&ups_late, ((wanted.level << UPS_TILE_BITS) | wanted.index) + 1u);
    }
    return item;
}

fn ups_scanned_span(tile: u32, tiles: u32, count: u32) -> UpsSpan {
    return ups_span(select(tile, tiles - 1u - tile, UPS_REVERSE), count);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_scan_single_pass(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let count = ups_count();
    let tiles = max(ups_div_ceil(count, UPS_TILE), 1u);
    if ups_is_leader {
        atomicStore(&ups_late, 0u);
        if group.x < tiles {
            ups_ticket = ups_draw_ticket(tiles);
        } else {
            ups_ticket = UPS_NONE;
            ups_forget(group.x);
        }
    }
    let ticket = workgroupUniformLoad(&ups_ticket);
    if ticket == UPS_NONE {
        return;
    }
    let tile = ticket & UPS_TILE_MASK;
    let tag = ups_tag(ticket);

    var duty = 0u;
    var job = ups_ancestor(tile, duty);
    var loaded_tile = UPS_NONE;
    var tile_total: UpsItem;
    var prefix: UpsItem;
    loop {
        var total = ups_identity();
        if job.level == 0u {
            ups_load_tile(ups_scanned_span(job.index, tiles, count));
            total = ups_scan_tile();
            tile_total = total;
            loaded_tile = job.index;
        } else {
            let item = ups_gather(job, tile, tag);
            let late = workgroupUniformLoad(&ups_late);
            if late != 0u {
                ups_note_fallback();
                atomicStore(&ups_late, 0u);
                workgroupBarrier();
                job = UpsNode((late - 1u) >> UPS_TILE_BITS, (late - 1u) & UPS_TILE_MASK);
                continue;
            }
            total = ups_workgroup_scan(item).total;
        }

        let was_duty = job.level == duty && job.index == ups_ancestor(tile, duty).index;
        if job.level == UPS_PREFIX {
            prefix = ups_combine(ups_initial(), total);
        } else if ups_is_leader && duty <= UPS_PREFIX && !(was_duty && ups_is_stalled(job.index)) {
            ups_publish(job, tag, total);
        }
        if was_duty {
            duty = select(max(duty + 1u, UPS_PREFIX), duty + 1u, ups_is_last_child(job));
        } else {
            // The whole workgroup must see the node that it has just stood in for.
            storageBarrier();
        }

        if duty <= UPS_PREFIX {
            job = ups_ancestor(tile, duty);
        } else if loaded_tile != tile {
            job = ups_ancestor(tile, 0u);
        } else {
            break;
        }
    }

    if tile == tiles - 1u {
        ups_store_total(ups_combine(prefix, tile_total));
    }
    ups_store_tile(ups_scanned_span(tile, tiles, count), prefix);
}
