// Numbers the threads of a workgroup. An entry point takes `builtins: UpsBuiltins`, and calls
// `ups_enter(builtins)` first.
//
// A tile is an array of items in each thread. With three threads and two items, these hold it:
//
//   striped   0 1 2 0 1 2      neighbouring threads reach neighbouring memory
//   blocked   0 0 1 1 2 2      a thread has consecutive items

#needs UPS_THREADS, UpsBuiltins, ups_enter
#import core/words
#import workgroup/seat/*

var<private> ups_thread: u32;
// True in exactly one thread.
var<private> ups_is_leader: bool;

// Where this thread's i-th item lies in a striped tile.
fn ups_striped(i: u32) -> u32 {
    return i * UPS_THREADS + ups_thread;
}
