// What a workgroup owes the tree. Its duties are to publish its tile's total, then the nodes that this
// completes, and then to combine the nodes before its tile. When a node is late, the workgroup takes
// that node as its job and then returns to its duty, so it never depends on another.

#import device/tree
#import device/late_tile/*
#import workgroup/broadcast/* as ups_ticket: WORDS = 1u

// The level of the job that combines all that precedes the tile.
const UPS_PREFIX = UPS_LEVELS;

// The same in every thread.
struct UpsAgenda {
    tile: u32,
    tag: u32,
    // The level of the duty at hand, and the node that is being worked on, for it or as a stand-in.
    duty: u32,
    job: UpsNode,
    // The tile that the registers hold.
    loaded_tile: u32,
}

// The `workgroup`-th draws a tile, or UPS_NONE if none is left for it. It is a barrier.
fn ups_draw_agenda(workgroup: u32, tiles: u32) -> UpsAgenda {
    if ups_is_leader {
        ups_clear_late();
        ups_ticket_put(0u, ups_take_ticket(workgroup, tiles));
    }
    let ticket = ups_ticket_get()[0];
    let tile = ticket & UPS_TILE_MASK;
    return UpsAgenda(select(tile, UPS_NONE, ticket == UPS_NONE), ups_tag(ticket), 0u, ups_ancestor(tile, 0u), UPS_NONE);
}

fn ups_last_tile_of_job(agenda: UpsAgenda) -> u32 {
    return select(ups_last_tile(agenda.job), agenda.tile, agenda.job.level == UPS_PREFIX);
}

// This thread's part of a job above level 0: a child of the node or, for the prefix, an elder
// sibling of one of the tile's ancestors, the highest level first. The job leaves out the tiles
// before `first_tile`, as any node with some on both sides of it has done.
fn ups_await_part(agenda: UpsAgenda, first_tile: u32) -> UpsItem {
    var wanted = UpsNode(agenda.job.level - 1u, agenda.job.index * UPS_FAN + ups_thread);
    var is_needed = ups_thread < UPS_FAN;
    if agenda.job.level == UPS_PREFIX {
        let ancestor = ups_ancestor(agenda.tile, (UPS_LEVELS - 1u - ups_thread / UPS_FAN) % UPS_LEVELS);
        wanted = UpsNode(ancestor.level, ancestor.index / UPS_FAN * UPS_FAN + ups_thread % UPS_FAN);
        is_needed = ups_thread < UPS_LEVELS * UPS_FAN && wanted.index < ancestor.index;
    }
    is_needed &= ups_last_tile(wanted) >= first_tile;
    var item = ups_identity();
    let seems_late = ups_is_first_chance() && wanted.level == 0u && ups_is_stalled(wanted.index);
    if is_needed && (seems_late || !ups_poll(wanted, agenda.tag, &item)) {
        ups_report_late(((wanted.level << UPS_TILE_BITS) | wanted.index) + 1u);
    }
    return item;
}

// The job of computing the node that was reported late.
fn ups_stand_in(late: u32) -> UpsNode {
    ups_note_fallback();
    ups_clear_late();
    workgroupBarrier();
    return UpsNode((late - 1u) >> UPS_TILE_BITS, (late - 1u) & UPS_TILE_MASK);
}

fn ups_is_on_duty(agenda: UpsAgenda) -> bool {
    return (agenda.job.level == agenda.duty) & (agenda.job.index == ups_ancestor(agenda.tile, agenda.duty).index);
}

fn ups_hand_in(agenda: UpsAgenda, total: UpsItem) {
    // Tests withhold only what another workgroup could compute.
    let is_withheld = ups_is_stalled(agenda.job.index) && ups_is_on_duty(agenda) && !(UPS_DEFERS && agenda.duty == 0u);
    if ups_is_leader && agenda.duty <= UPS_PREFIX && !is_withheld {
        ups_publish_node(agenda.job, agenda.tag, total);
    }
}

// After the last duty comes the tile again, if another has taken its place in the registers.
fn ups_next_job(agenda: UpsAgenda) -> UpsAgenda {
    var next = agenda;
    if ups_is_on_duty(agenda) {
        next.duty = select(max(agenda.duty + 1u, UPS_PREFIX), agenda.duty + 1u, ups_is_last_child(agenda.job));
    } else {
        // The whole workgroup must see the node that it has just stood in for.
        storageBarrier();
    }
    next.job = ups_ancestor(agenda.tile, select(0u, next.duty, next.duty <= UPS_PREFIX));
    return next;
}

fn ups_is_done(agenda: UpsAgenda) -> bool {
    return (agenda.duty > UPS_PREFIX) & (agenda.loaded_tile == agenda.tile);
}
