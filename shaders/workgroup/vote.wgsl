// Workgroup-wide vote: any threads update an atomic in workgroup memory, say with `atomicOr` or `atomicMax`, and then
// every thread reads the outcome. WGSL regards the result as uniform, so it may decide branches and loops that contain
// barriers. The importer declares the atomic, and resets it before the threads vote.

// `Dialect` in Rust chooses the form that suits the device's compiler.
// - `direct`: a uniform load of the atomic.
// - `copied`: for Safari 26, whose `workgroupUniformLoad` does not accept an atomic, and so for every browser that is
//   not built on wgpu. The leader reads the atomic and broadcasts it, which costs one more barrier.
#choice vote: direct, copied

#needs $word  // The name of a `var<workgroup>` of type `atomic<u32>`.
#if vote == copied
#import workgroup/broadcast as $copy: WORDS = 1u
#import workgroup/thread
#endif

// Returns the atomic's value after every thread's update. All threads call this together, and it starts and ends with
// a barrier.
fn $outcome() -> u32 {
#if vote == direct
    return workgroupUniformLoad(&$word);
#else
    workgroupBarrier();
    if ups_is_leader {
        $copy_put(0u, atomicLoad(&$word));
    }
    return $copy_get()[0];
#endif
}
