// Applies a run from its first cut on. A workgroup fetches the next batch of updates while one thread
// for each column applies the last.
//
// lavapipe leaves long loops silently. So the threads take turns to apply a batch, and positions fall
// into spans. In the first dispatch a workgroup looks at `steps` blocks in a row, and takes a run that is
// first cut there to the end of the next span. Each later dispatch takes one more span, for the one run
// that may have come that far.

#import scatter_nd/runs
#import scatter_nd/batch
#import scatter_nd/shortcut/*
#import workgroup/thread
#import workgroup/broadcast/* as ups_stint: WORDS = 3u
#import workgroup/vote/* as ups_steps_in_run: word = ups_steps_in_run

struct UpsStint {
    row: u32,
    first: u32,
    end: u32,
}

struct UpsFetched {
    updates: array<vec2u, UPS_ITEMS>,
    is_in_run: array<bool, UPS_ITEMS>,
}

var<workgroup> ups_steps_in_run: atomic<u32>;
var<workgroup> ups_running: array<vec2u, UPS_MAX_STRIP>;

// What there is to do at `first` for the strip from `column` on. It may be nothing.
fn ups_find_stint(first: u32, column: u32) -> UpsStint {
    let count = ups_count();
    if first == 0u || first >= count {
        return UpsStint();
    }
    let row = ups_rows[first - 1u];
    let span = ups_params.span;
    var is_due = ups_has_row(first + UPS_OVERHANG, row, count) & !ups_has_row(first - UPS_BLOCK - 1u, row, count);
    var end = (first / span + 2u) * span;
    if ups_params.first_position != 0u {
        is_due = ups_has_row(first - span - UPS_BLOCK - 1u, row, count);
        end = first + span;
    }
    let leftmost = ups_in_data(row, column);
    let has_cell = leftmost < ups_params.target_first + ups_params.target_len
        && leftmost + ups_params.strip > ups_params.target_first;
    return UpsStint(row, first, select(0u, end, is_due && has_cell));
}

// This thread's updates, which are `ups_lines()` steps apart.
fn ups_fetch(stint: UpsStint, first_step: u32, column: u32) -> UpsFetched {
    let count = ups_count();
    var fetched: UpsFetched;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let position = stint.first + (first_step + i * ups_lines()) * select(1u, UPS_BLOCK, UPS_FOLDS);
        let witness = position + select(0u, UPS_OVERHANG, UPS_FOLDS);
        fetched.is_in_run[i] = (position < stint.end) & ups_has_row(witness, stint.row, count);
        let read = select(stint.first, position, fetched.is_in_run[i]);
        if UPS_FOLDS {
            fetched.updates[i] = ups_folded[ups_folded_at(read, column)];
        } else {
            fetched.updates[i] = ups_load_source(ups_in_slices(ups_order[read], column));
        }
    }
    return fetched;
}

// `done` steps came before this batch.
fn ups_put_batch(fetched: UpsFetched, done: u32, line: u32, slot: u32) {
    var notes = 0u;
    var steps_in_run = 0u;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let step = line + i * ups_lines();
        let update = select(UPS_IDENTITY, fetched.updates[i], fetched.is_in_run[i]);
        ups_put_update(step, slot, update);
        notes |= ups_note_about(update);
        steps_in_run = select(steps_in_run, done + step + 1u, fetched.is_in_run[i]);
    }
    ups_post_notes(slot, notes);
    if slot == 0u {
        atomicMax(&ups_steps_in_run, steps_in_run);
    }
}

fn ups_apply_batch(slot: u32, steps: u32) {
    var value = ups_running[slot];
    if !ups_shortcut(slot, steps, &value) {
        for (var step = 0u; step < steps; step += 4u) {
            for (var i = 0u; i < 4u; i++) { // unroll
                value = ups_reduce(value, ups_update(step + i, slot));
            }
        }
    }
    ups_running[slot] = value;
}

fn ups_do_stint(stint: UpsStint, first_column: u32, thread: u32) {
    let line = thread / ups_params.strip;
    let slot = thread % ups_params.strip;
    let column = min(first_column + slot, ups_params.width - 1u);
    let is_owner = line == 0u && column == first_column + slot;
    let cell = select(UPS_NONE, ups_cell_of(ups_in_data(stint.row, column)), is_owner);
    if cell != UPS_NONE {
        ups_running[slot] = ups_load_cell(cell);
    } else if line == 0u {
        // Anything tame, so that a column without a cell is no slower than the others.
        ups_running[slot] = UPS_IDENTITY;
    }

    let batch = ups_lines() * UPS_ITEMS;
    var fetched = ups_fetch(stint, line, column);
    for (var done = 0u; ; done += batch) {
        if line < ups_lines() {
            ups_put_batch(fetched, done, line, slot);
        }
        let steps = ups_steps_in_run_outcome() - done;
        if steps == batch {
            fetched = ups_fetch(stint, done + batch + line, column);
        }
        let own_slot = (thread + done / batch * UPS_MAX_STRIP) % UPS_THREADS;
        if own_slot < ups_params.strip {
            ups_apply_batch(own_slot, steps);
        }
        workgroupBarrier();
        if steps != batch {
            break;
        }
    }
    if cell != UPS_NONE {
        ups_store_cell(cell, ups_running[slot]);
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_long_walk(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let thread = ups_thread;
    var own: UpsStint;
    let tile = ups_params.first_workgroup + group.x;
    let first_column = tile % ups_params.tiles_across * ups_params.strip;
    if thread < ups_params.steps {
        let block = tile / ups_params.tiles_across * ups_params.steps + thread;
        own = ups_find_stint(ups_params.first_position + block * UPS_BLOCK, first_column);
    }
    for (var i = 0u; i < ups_params.steps; i++) {
        if thread == i {
            atomicStore(&ups_steps_in_run, 0u);
            ups_clear_notes();
            ups_stint_put(0u, own.row);
            ups_stint_put(1u, own.first);
            ups_stint_put(2u, own.end);
        }
        let words = ups_stint_get();
        let stint = UpsStint(words[0], words[1], words[2]);
        if stint.end != 0u {
            ups_do_stint(stint, first_column, thread);
        }
    }
}
