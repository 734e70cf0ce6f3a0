// Where the stage takes all of the workgroup memory, no broadcast fits. Every thread then finds the batch by
// itself, which costs the kernel about a twentieth of its time.

#needs ups_find_batch

fn ups_uniform_batch(batch: u32) -> vec3u {
    return ups_find_batch(batch);
}
