// The places of a tensor's elements once its lines lie in rows. Threads take them in patches that are
// `run` long in a line, so that neighbours share memory sectors on both sides.

#needs UPS_THREADS, UPS_ITEMS
#import core/lines

struct UpsSpot {
    // In the tensor, or UPS_NONE if this is no element.
    element: u32,
    // In the rows.
    position: u32,
}

// The number of a thread's i-th turn.
fn ups_turn(group: u32, thread: u32, i: u32) -> u32 {
    return ((ups_params.first_workgroup + group) * UPS_ITEMS + i) * UPS_THREADS + thread;
}

fn ups_spot(turn: u32) -> UpsSpot {
    if ups_params.inner == 1u {
        return UpsSpot(select(UPS_NONE, turn, turn < ups_params.outer * ups_params.line_length), turn);
    }
    let runs = ups_div_ceil(ups_params.line_length, ups_params.run);
    let column = turn / ups_params.run % ups_params.inner;
    let band = turn / ups_params.run / ups_params.inner;
    let along = band % runs * ups_params.run + turn % ups_params.run;
    let line = band / runs * ups_params.inner + column;
    let element = ups_line_start(line, ups_params.line_length) + along * ups_params.inner;
    let exists = along < ups_params.line_length && band / runs < ups_params.outer;
    return UpsSpot(select(UPS_NONE, element, exists), line * ups_params.line_length + along);
}
