// The local sort of equally long lines. A batch is `batch_lines` consecutive lines, each with a team of `team_threads`.
// `batch.wgsl` has the algorithm.

// Whether the lines are `rows`, or `columns`, whose elements lie `inner` apart.
#choice local_lines: rows, columns

#import core/lines
#import device/grid
#import radix_sort/local/batch

const UPS_STAGE_WORDS = UPS_TILE * UPS_KEY_WORDS;

// Returns how many elements the line with the number `nth` in this batch has below the count.
fn ups_length_in_batch(first_line: u32, nth: u32) -> u32 {
    let exists = nth < ups_params.batch_lines && first_line + nth < ups_params.outer * ups_inner();
    return select(0u, ups_live_length(first_line + nth, ups_count()), exists);
}

#if local_lines == rows
fn ups_stored_slot(i: u32) -> u32 {
    return ups_striped(i);
}

fn ups_find_indices(first_line: u32, team: UpsRowTeam) {
    let nth = ups_thread / ups_params.team_threads;
    let first = ups_line_start(first_line + nth, ups_params.line_length);
    ups_find_striped_indices(team, UpsSpan(first, ups_length_in_batch(first_line, nth)));
}
#else
// Neighbouring columns are neighbours in memory. So the teams of `side_by_side` columns load them together, and
// neighbouring threads take the same position of different columns.

// This thread's first slot to load, and the distance to its next.
var<private> ups_first_slot: u32;
var<private> ups_slot_step: u32;

fn ups_stored_slot(i: u32) -> u32 {
    return ups_first_slot + i * ups_slot_step;
}

fn ups_find_indices(first_line: u32, team: UpsRowTeam) {
    let across = ups_params.side_by_side;
    let threads = ups_params.team_threads;
    let nth = ups_thread / (across * threads) * across + ups_thread % across;
    let position = ups_thread / across % threads;
    let has_column = nth < ups_params.batch_lines;
    ups_first_slot = select(ups_own_slot(0u), nth * threads * UPS_ITEMS + position, has_column);
    ups_slot_step = select(1u, threads, has_column);
    let first = ups_line_start(first_line + nth, ups_params.line_length);
    let len = ups_length_in_batch(first_line, nth);
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let along = position + i * threads;
        ups_array_indices[i] = select(UPS_NONE, first + along * ups_inner(), along < len);
    }
}
#endif

// Sets the grid for an indirect dispatch of `ups_sort_lines`.
@compute @workgroup_size(1)
fn ups_count_batches() {
    let live_lines = ups_div_ceil(ups_count(), ups_params.line_length * ups_inner()) * ups_inner();
    ups_set_grid(ups_div_ceil(live_lines, ups_params.batch_lines));
}

@compute @workgroup_size(UPS_THREADS)
fn ups_sort_lines(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let first_line = ups_place_in_grid(group) * ups_params.batch_lines;
    let threads = ups_params.team_threads;
    var team = UpsRowTeam(ups_thread, 1u);
    if ups_thread < ups_params.batch_lines * threads {
        team = UpsRowTeam(ups_thread - ups_thread % threads, threads);
    }
    ups_find_indices(first_line, team);
    ups_sort_batch(team, threads);
}
