// Top-k's pick for many quantiles of long lines. The plan has sorted a copy of the input, stably and in ascending
// order, so one thread for each quantile only has to read its key. `level.wgsl` has the overview.

#needs UPS_THREADS
#import top_k/candidates
#import core/search as ups_first_nan: Probe = UpsLevelLine, is_before = ups_is_number

fn ups_is_number(position: u32, line: UpsLevelLine) -> bool {
    return any(ups_comparand(ups_key_in_line(line, position)) != ups_nan_comparand());
}

@compute @workgroup_size(UPS_THREADS)
fn ups_pick_in_sorted_input(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let pick = (ups_params.first_workgroup + group.x) * UPS_THREADS + thread;
    let line = ups_level_line(pick / ups_params.picks);
    if line.number >= ups_params.outer * ups_inner() || line.live == 0u {
        return;
    }
    var rank = ups_rank_in_slot(line, pick % ups_params.picks);
    // A quantile of a line with NaNs is the line's first NaN. The NaNs have been sorted to the end.
    if UPS_IS_NUMERIC && !ups_is_number(line.live - 1u, line) {
        rank = ups_first_nan_search(0u, line.live - 1u, line);
    }
    ups_store_found_key(pick, ups_key_in_line(line, rank));
}
