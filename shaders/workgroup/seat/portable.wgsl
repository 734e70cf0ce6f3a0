// Numbers the threads without subgroups.

#needs ups_thread, ups_is_leader

struct UpsBuiltins {
    @builtin(local_invocation_index) invocation: u32,
}

fn ups_enter(builtins: UpsBuiltins) {
    ups_thread = builtins.invocation;
    ups_is_leader = builtins.invocation == 0u;
}
