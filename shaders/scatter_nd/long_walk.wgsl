// Applies each long run of sorted updates from its first cut on, after walk.wgsl has applied its start. runs.wgsl
// explains runs and cuts.
//
// The updates of one cell must be applied in order, so only the loads can be parallel. A workgroup takes a strip of
// up to UPS_MAX_STRIP columns, and a "step" is one update of each column (with UPS_FOLDS, one folded piece).
//
// 1. The workgroup looks at the starts of a few consecutive blocks, to find the runs that are first cut there.
// 2. For each such run, all threads fetch a batch of steps and put it in workgroup memory.
// 3. One thread for each column applies the batch in order, while the loads of the next batch are under way.
// 4. When a batch is not full the run has ended, and the results are stored.
//
// lavapipe 22.3 silently leaves all loops once a thread has made 65,535 iterations. Two things keep threads below
// that. They take turns to apply the batches. And the positions are divided into spans of `span` positions: the
// first dispatch follows a run only to the end of the span after the one that it was first cut in. Each later
// dispatch covers one more span, for the single run that may have come that far.

#needs UPS_THREADS, UPS_ITEMS
#import core/element
#import scatter_nd/runs
#import workgroup/thread
#import workgroup/broadcast as ups_shared_part: WORDS = 3u
#import workgroup/vote as ups_steps_in_run: word = ups_steps_in_run

// Whether there is a faster way to apply a batch than one ups_reduce after another. Only an f32 sum has one.
#choice scatter_fast_sum: hardware_f32, none

// The most columns that a workgroup takes. It must equal `LONG_STRIP` in crates/scatter-nd/src/walk.rs.
const UPS_MAX_STRIP = 16u;
// The number of steps that the fast sum unrolls. Every batch is a multiple of it.
const UPS_FAST_SUM_STEPS = 4u * UPS_ITEMS;

// The part of a run that this dispatch applies: from position `first` to the run's end, but not past `end`. An
// `end` of 0 means that there is nothing to do.
struct UpsRunPart {
    row: u32,
    first: u32,
    end: u32,
}

// One thread's share of a batch, while it is still in registers.
struct UpsFetched {
    updates: array<vec2u, UPS_ITEMS>,
    is_in_run: array<bool, UPS_ITEMS>,
}

// The batch: `strip` updates for each step. Steps past the end of the run hold the identity.
var<workgroup> ups_batch: array<u32, UPS_THREADS * UPS_ITEMS * UPS_WORDS>;
// How many of the steps that have been fetched so far belong to the run.
var<workgroup> ups_steps_in_run: atomic<u32>;
// The value of each column's cell, with all earlier batches applied.
var<workgroup> ups_column_values: array<vec2u, UPS_MAX_STRIP>;

// Returns how many steps the workgroup fetches with one load per thread, rounded down to a multiple of 4. A batch
// is UPS_ITEMS times as many.
fn ups_fetch_lines() -> u32 {
    return UPS_THREADS / ups_params.strip / 4u * 4u;
}

// Writes one update of the batch. `slot` is the column within the strip.
fn ups_put_update(step: u32, slot: u32, update: vec2u) {
    for (var word = 0u; word < UPS_WORDS; word++) { // unroll
        ups_batch[(step * ups_params.strip + slot) * UPS_WORDS + word] = update[word];
    }
}

fn ups_get_update(step: u32, slot: u32) -> vec2u {
    let at = (step * ups_params.strip + slot) * UPS_WORDS;
    return vec2u(ups_batch[at], ups_batch[at + UPS_WORDS - 1u]) & UPS_MASK;
}

#if scatter_fast_sum == hardware_f32

#import core/arithmetic/float

// ups_add checks every f32 addition for subnormals, which is slow in a serial loop. The fast sum instead has the
// fetching threads check the terms, in parallel, and then adds a column in hardware with no checks at all.
//
// A term is safe if it is zero or its exponent is far from both ends of the range. Safe terms are all multiples of
// one normal number and far below the largest f32, so no sum of a batch of them is subnormal or overflows.
//
// The two flags say that a column has a term that is not safe, and that it has a term other than -0.
const UPS_NEEDS_SOFTWARE_SUM = 1u;
const UPS_NOT_MINUS_ZERO = 2u;

// The two flags of each column of the batch, in bits `2 * slot` and `2 * slot + 1`.
var<workgroup> ups_column_flags: atomic<u32>;

fn ups_clear_column_flags() {
    atomicStore(&ups_column_flags, 0u);
}

fn ups_flags_of_update(term: vec2u) -> u32 {
    let is_safe = ((term.x << 1u) == ups_params.zero)
        | ((ups_field(term) >= UPS_HIDES_SUBNORMALS) & (ups_field(term) < 230u));
    return select(UPS_NEEDS_SOFTWARE_SUM, 0u, is_safe) | select(UPS_NOT_MINUS_ZERO, 0u, term.x == UPS_ZERO.x);
}

fn ups_add_column_flags(slot: u32, flags: u32) {
    atomicOr(&ups_column_flags, flags << (2u * slot));
}

// Adds the first `steps` updates of a column to `value`, and clears the column's flags for the next batch. Returns
// false, with `value` unchanged, if a term is not safe.
fn ups_try_fast_sum(slot: u32, steps: u32, value: ptr<function, vec2u>) -> bool {
    let flags = (atomicAnd(&ups_column_flags, ~(3u << (2u * slot))) >> (2u * slot)) | ups_flags_of_update(*value);
    if (flags & UPS_NEEDS_SOFTWARE_SUM) != 0u {
        return false;
    }
    var sum = *value;
    for (var step = 0u; step < steps; step += UPS_FAST_SUM_STEPS) {
        for (var i = 0u; i < UPS_FAST_SUM_STEPS; i++) { // unroll
            sum = ups_pin(bitcast<f32>(sum.x) + bitcast<f32>(ups_get_update(step + i, slot).x));
        }
    }
    // Hardware need not keep the sign of a zero. By IEEE 754, the sum is -0 only if every term is.
    let zero = select(UPS_ZERO, vec2u(), (flags & UPS_NOT_MINUS_ZERO) != 0u);
    *value = select(sum, zero, (sum.x << 1u) == 0u);
    return true;
}

#else

// Every other reduction needs no flags, and always takes the plain loop in ups_apply_batch.
fn ups_clear_column_flags() {}

fn ups_flags_of_update(update: vec2u) -> u32 {
    return 0u;
}

fn ups_add_column_flags(slot: u32, flags: u32) {}

fn ups_try_fast_sum(slot: u32, steps: u32, value: ptr<function, vec2u>) -> bool {
    return false;
}

#endif

// Returns the part of a run that this dispatch must apply from position `first` on, a multiple of UPS_BLOCK, for
// the strip that starts at `column`. Usually there is none.
fn ups_find_run_part(first: u32, column: u32) -> UpsRunPart {
    let count = ups_count();
    if first == 0u || first >= count {
        return UpsRunPart();
    }
    let row = ups_rows[first - 1u];
    let span = ups_params.span;
    // The first dispatch takes a run that is cut at `first`, and was not cut a block earlier.
    var is_ours = ups_has_row(first + UPS_OVERHANG, row, count) & !ups_has_row(first - UPS_BLOCK - 1u, row, count);
    var end = (first / span + 2u) * span;
    if ups_params.first_position != 0u {
        // A later dispatch takes a run whose first cut lies more than a span back, since earlier dispatches stopped
        // here.
        is_ours = ups_has_row(first - span - UPS_BLOCK - 1u, row, count);
        end = first + span;
    }
    let leftmost = ups_in_data(row, column);
    let has_cell = leftmost < ups_params.target_first + ups_params.target_len
        && leftmost + ups_params.strip > ups_params.target_first;
    return UpsRunPart(row, first, select(0u, end, is_ours && has_cell));
}

// Loads this thread's share of a batch: UPS_ITEMS updates of one column, ups_fetch_lines() steps apart.
fn ups_fetch(part: UpsRunPart, first_step: u32, column: u32) -> UpsFetched {
    let count = ups_count();
    var fetched: UpsFetched;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let position = part.first + (first_step + i * ups_fetch_lines()) * select(1u, UPS_BLOCK, UPS_FOLDS);
        // A folded piece exists only where the run was cut, that is, where it reaches past the overhang.
        let probe = position + select(0u, UPS_OVERHANG, UPS_FOLDS);
        fetched.is_in_run[i] = (position < part.end) & ups_has_row(probe, part.row, count);
        let read = select(part.first, position, fetched.is_in_run[i]);
        if UPS_FOLDS {
            fetched.updates[i] = ups_folded[ups_folded_at(read, column)];
        } else {
            fetched.updates[i] = ups_load_source(ups_in_slices(ups_order[read], column));
        }
    }
    return fetched;
}

// Moves a thread's fetched updates to workgroup memory, and records how far the run goes. `done` is the number of
// steps in earlier batches.
fn ups_put_batch(fetched: UpsFetched, done: u32, line: u32, slot: u32) {
    var flags = 0u;
    var steps_in_run = 0u;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let step = line + i * ups_fetch_lines();
        let update = select(UPS_IDENTITY, fetched.updates[i], fetched.is_in_run[i]);
        ups_put_update(step, slot, update);
        flags |= ups_flags_of_update(update);
        steps_in_run = select(steps_in_run, done + step + 1u, fetched.is_in_run[i]);
    }
    ups_add_column_flags(slot, flags);
    if slot == 0u {
        atomicMax(&ups_steps_in_run, steps_in_run);
    }
}

// Applies the first `steps` updates of the batch to one column's value, in order.
fn ups_apply_batch(slot: u32, steps: u32) {
    var value = ups_column_values[slot];
    if !ups_try_fast_sum(slot, steps, &value) {
        for (var step = 0u; step < steps; step += 4u) {
            for (var i = 0u; i < 4u; i++) { // unroll
                value = ups_reduce(value, ups_get_update(step + i, slot));
            }
        }
    }
    ups_column_values[slot] = value;
}

// Applies `part` to the strip that starts at `first_column`. The whole workgroup calls this function.
fn ups_apply_run_part(part: UpsRunPart, first_column: u32, thread: u32) {
    let line = thread / ups_params.strip;
    let slot = thread % ups_params.strip;
    let column = min(first_column + slot, ups_params.width - 1u);
    let is_owner = line == 0u && column == first_column + slot;
    let cell = select(UPS_NONE, ups_cell_of(ups_in_data(part.row, column)), is_owner);
    if cell != UPS_NONE {
        ups_column_values[slot] = ups_load_cell(cell);
    } else if line == 0u {
        // This column's result is discarded, but garbage here could keep it from taking the fast sum.
        ups_column_values[slot] = UPS_IDENTITY;
    }

    let batch = ups_fetch_lines() * UPS_ITEMS;
    var fetched = ups_fetch(part, line, column);
    for (var done = 0u; ; done += batch) {
        if line < ups_fetch_lines() {
            ups_put_batch(fetched, done, line, slot);
        }
        // Reading the vote's outcome is also the barrier after which the batch can be read.
        let steps = ups_steps_in_run_outcome() - done;
        if steps == batch {
            fetched = ups_fetch(part, done + batch + line, column);
        }
        // Each batch is applied by the next group of UPS_MAX_STRIP threads, to spread the loop iterations.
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
        ups_store_cell(cell, ups_column_values[slot]);
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_long_walk(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let thread = ups_thread;
    var own: UpsRunPart;
    let tile = ups_params.first_workgroup + group.x;
    let first_column = tile % ups_params.tiles_across * ups_params.strip;
    // In this kernel the parameter `steps` is the number of blocks that a workgroup looks at, one per thread.
    if thread < ups_params.steps {
        let block = tile / ups_params.tiles_across * ups_params.steps + thread;
        own = ups_find_run_part(ups_params.first_position + block * UPS_BLOCK, first_column);
    }
    // Each of those threads in turn broadcasts what it has found, and the whole workgroup applies it.
    for (var i = 0u; i < ups_params.steps; i++) {
        if thread == i {
            atomicStore(&ups_steps_in_run, 0u);
            ups_clear_column_flags();
            ups_shared_part_put(0u, own.row);
            ups_shared_part_put(1u, own.first);
            ups_shared_part_put(2u, own.end);
        }
        let words = ups_shared_part_get();
        let part = UpsRunPart(words[0], words[1], words[2]);
        if part.end != 0u {
            ups_apply_run_part(part, first_column, thread);
        }
    }
}
