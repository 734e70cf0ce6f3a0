// The leader finds the workgroup's batch of listed segments, and broadcasts it.

#needs ups_find_batch
#import workgroup/broadcast/* as ups_found_batch: WORDS = 3u
#import workgroup/thread

fn ups_uniform_batch(batch: u32) -> vec3u {
    if ups_is_leader {
        let found = ups_find_batch(batch);
        for (var word = 0u; word < 3u; word++) { // unroll
            ups_found_batch_put(word, found[word]);
        }
    }
    let words = ups_found_batch_get();
    return vec3(words[0], words[1], words[2]);
}
