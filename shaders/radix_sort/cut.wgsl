// Follows the second sweep of a chosen route. By buckets it cuts the windows, and by digits it tells the
// other sweeps whether they have work.

#import radix_sort/find_cuts
#import radix_sort/grid
#import radix_sort/route/chosen

@compute @workgroup_size(UPS_CUTTERS)
fn ups_cut(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
    let workgroup = ups_params.first_workgroup + group.x;
    ups_cut_windows(workgroup, thread);
    if workgroup + thread == 0u {
        // The first window also clears the state.
        ups_set_grid(max(ups_choice.windows, 1u));
        ups_choice.sweeps = ups_work_of(0u).sweeps;
    }
}
