// A vote: any threads change the workgroup's atomic `$word`, and then every thread gets the outcome as a
// uniform value, which may guard barriers. Safari cannot compile this form, so most browsers get `copied.wgsl`.

#needs $word

// All threads call this together. It starts and ends with a barrier.
fn $outcome() -> u32 {
    return workgroupUniformLoad(&$word);
}
