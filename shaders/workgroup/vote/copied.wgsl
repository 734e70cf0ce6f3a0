// The vote of `direct.wgsl`, for Safari 26, whose `workgroupUniformLoad` takes no atomic. One thread
// reads the outcome and broadcasts it, which costs one more barrier.

#needs $word
#import workgroup/broadcast/* as $copy: WORDS = 1u
#import workgroup/thread

// All threads call this together. It starts and ends with a barrier.
fn $outcome() -> u32 {
    workgroupBarrier();
    if ups_is_leader {
        $copy_put(0u, atomicLoad(&$word));
    }
    return $copy_get()[0];
}
