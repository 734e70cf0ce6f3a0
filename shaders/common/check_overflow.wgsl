// Checks, on one thread, whether the results of one step of a sequence fit its output. A report is two words: the
// number of the first step that overflowed, and the room that it needs. Both are zero if no step did.
//
// Parameters: the count is the step's number of results, and `capacity` is the room that it had. `earlier_at` is the
// report on the steps before this one, or UPS_NONE if there is none.

#import core/count

@group(0) @binding(2) var<storage, read> ups_earlier: array<u32>;
@group(0) @binding(3) var<storage, read_write> ups_report: array<u32>;

@compute @workgroup_size(1)
fn ups_check_overflow() {
    var report = vec2u();
    if ups_params.earlier_at != UPS_NONE {
        report = vec2u(ups_earlier[ups_params.earlier_at], ups_earlier[ups_params.earlier_at + 1u]);
    }
    if report.y == 0u && ups_count() > ups_params.capacity {
        report = vec2u(ups_params.step, ups_count());
    }
    ups_report[ups_params.report_at] = report.x;
    ups_report[ups_params.report_at + 1u] = report.y;
}
