// A probe that tests whether workgroup/broadcast.wgsl and workgroup/vote.wgsl work on this device. It uses them as the
// real kernels do: in each round, the leader draws a ticket and broadcasts it, and then all threads vote. Each thread
// writes a hash of the values that it saw, and the host compares that with the expected hash.

#needs UPS_ROUNDS  // The number of rounds.
#import workgroup/thread
#import workgroup/broadcast as ups_drawn: WORDS = 1u
#import workgroup/vote as ups_highest: word = ups_highest

// Word 0 is the ticket counter, which counts down from all ones. Each thread's hash follows.
@group(0) @binding(2) var<storage, read_write> ups_results: array<atomic<u32>>;

var<workgroup> ups_highest: atomic<u32>;

@compute @workgroup_size(UPS_THREADS)
fn ups_probe_sharing(builtins: UpsBuiltins) {
    ups_enter(builtins);
    var digest = 0u;
    for (var round = 0u; round < UPS_ROUNDS; round++) {
        if ups_is_leader {
            ups_drawn_put(0u, atomicSub(&ups_results[0], 1u));
            atomicStore(&ups_highest, 0u);
        }
        let ticket = ups_drawn_get()[0];
        atomicMax(&ups_highest, round + ups_thread);
        digest = (digest * 31u + ticket) * 31u + ups_highest_outcome();
    }
    atomicStore(&ups_results[1u + ups_thread], digest);
}
