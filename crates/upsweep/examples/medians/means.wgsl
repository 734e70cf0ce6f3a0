// Finds the mean and the trimmed mean of each row of readings, with one workgroup for each row.
//
// `Collectives` in `main.rs` adds the declarations that this file lacks: `UpsBuiltins`, `ups_enter`, `ups_thread`,
// and the functions whose names start with `row_`, `sum_` and `order_`.

const ITEMS_PER_THREAD = 4u;

// The rows, one after another. All have the same length.
@group(0) @binding(0) var<storage> readings: array<f32>;
// The mean and the trimmed mean of each row.
@group(0) @binding(1) var<storage, read_write> means: array<vec2f>;

@compute @workgroup_size(256)
fn find_means(builtins: UpsBuiltins, @builtin(workgroup_id) row: vec3u) {
    // This call must come before any collective. It sets `ups_thread`, the thread's number in the workgroup.
    ups_enter(builtins);
    let length = arrayLength(&readings) / arrayLength(&means);

    // In the blocked arrangement, each thread holds consecutive readings. Items past the end of the row are 0, so
    // they add nothing to the sum.
    let items = row_blocked(row.x * length, length, 0.0);
    let mean = sum_total(items) / f32(length);
    // The sort is given the length too, so those zeros are not sorted in among the readings.
    var sorted = order_ascending(items, length);

    let tenth = length / 10;
    for (var i = 0u; i < ITEMS_PER_THREAD; i++) {
        let rank = ups_thread * ITEMS_PER_THREAD + i;
        sorted[i] = select(0.0, sorted[i], rank >= tenth && rank < length - tenth);
    }
    let trimmed = sum_total(sorted) / f32(length - 2 * tenth);
    if ups_thread == 0 {
        means[row.x] = vec2(mean, trimmed);
    }
}
