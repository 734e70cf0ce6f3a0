// Numbers the threads of a workgroup without subgroups. An entry point calls ups_enter first.

struct UpsBuiltins {
    @builtin(local_invocation_index) thread: u32,
}

var<private> ups_thread: u32;

fn ups_enter(builtins: UpsBuiltins) {
    ups_thread = builtins.thread;
}
