// Numbers the threads of a workgroup without subgroups. An entry point calls ups_enter first.

struct UpsBuiltins {
    @builtin(local_invocation_index) invocation: u32,
}

var<private> ups_thread: u32;
// True in exactly one thread.
var<private> ups_is_leader: bool;

fn ups_enter(builtins: UpsBuiltins) {
    ups_thread = builtins.invocation;
    ups_is_leader = builtins.invocation == 0u;
}
