// Maps between a tensor of shape `[outer, line_length, inner]` and its transpose, in which every line along the middle
// axis is a contiguous row.
//
// Consecutive threads visit `run` consecutive elements of one line, and then the same elements of the next line. With
// a run of one memory sector, their accesses coalesce both in the tensor and in the rows.

#needs UPS_THREADS, UPS_ITEMS
#import core/lines

// The two indices of one element.
struct UpsIndices {
    // The index in the tensor, or UPS_NONE if this visit is padding at the end of a line's last run.
    element: u32,
    // The index in the rows.
    position: u32,
}

// Returns the number, within the whole dispatch, of a thread's i-th visit.
fn ups_visit(group: u32, thread: u32, i: u32) -> u32 {
    return ((ups_params.first_workgroup + group) * UPS_ITEMS + i) * UPS_THREADS + thread;
}

fn ups_indices_of(visit: u32) -> UpsIndices {
    if ups_params.inner == 1u {
        return UpsIndices(select(UPS_NONE, visit, visit < ups_params.outer * ups_params.line_length), visit);
    }
    let runs = ups_div_ceil(ups_params.line_length, ups_params.run);
    let column = visit / ups_params.run % ups_params.inner;
    let band = visit / ups_params.run / ups_params.inner;
    let along = band % runs * ups_params.run + visit % ups_params.run;
    let line = band / runs * ups_params.inner + column;
    let element = ups_line_start(line, ups_params.line_length) + along * ups_params.inner;
    let exists = along < ups_params.line_length && band / runs < ups_params.outer;
    return UpsIndices(select(UPS_NONE, element, exists), line * ups_params.line_length + along);
}
