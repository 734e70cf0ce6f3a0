//! Checks the results of the subgroup probe: whether a device's subgroups have the size that it reports, are full,
//! and get ballots and shuffles right.

use bytemuck::{Pod, Zeroable};

use crate::hardware::Lanes;

/// The threads in the probe's workgroup.
pub(super) const THREADS: u32 = 256;
/// The number of bytes that the kernel writes.
pub(super) const SIZE: usize = THREADS as usize * size_of::<Observation>();

/// What one thread saw. The layout matches the struct that the probe's shader writes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Observation {
    /// The index of the thread's subgroup in the workgroup.
    subgroup: u32,
    /// The index of the thread in its subgroup.
    lane: u32,
    /// The number of active lanes that the thread counted in its subgroup.
    lanes: u32,
    /// The pseudo-random bit that the thread put into the ballot.
    vote: u32,
    /// The ballot that the thread got back.
    ballot: [u32; 4],
    /// The `local_invocation_index` that a shuffle fetched from the previous lane.
    earlier: u32,
    /// The `local_invocation_index` that a shuffle fetched from lane `lanes - 1 - lane`.
    mirrored: u32,
    padding: [u32; 2],
}

/// Checks the bytes that the kernel wrote, and returns what is wrong with them, if anything. The subgroups must
/// have one of the `expected` sizes.
pub(super) fn fault(results: &[u8], expected: Lanes) -> Option<String> {
    let observations = results.chunks(size_of::<Observation>()).map(bytemuck::pod_read_unaligned);
    check(&observations.collect::<Vec<_>>(), expected).err()
}

/// Checks the `observations` of all threads, which are in the order of `local_invocation_index`.
fn check(observations: &[Observation], expected: Lanes) -> Result<(), String> {
    let lanes = observations[0].lanes;
    if observations.iter().any(|seen| seen.lanes != lanes) {
        return Err("they are not all full".into());
    }
    if !lanes.is_power_of_two() || !expected.contains(&lanes) {
        return Err(format!("they run {lanes} lanes, not {expected:?}"));
    }
    // Pair each observation with its `local_invocation_index`, and order the pairs by subgroup and lane.
    // Each position is searched for, because a sort would add kilobytes to the npm package.
    let at = |thread: u32| {
        (0u32..)
            .zip(observations)
            .find(|(_, seen)| (seen.subgroup, seen.lane) == (thread / lanes, thread % lanes))
    };
    let Some(by_position) = (0..THREADS).map(at).collect::<Option<Vec<_>>>() else {
        return Err("their threads are not numbered consecutively".into());
    };
    for subgroup in by_position.chunks(lanes as usize) {
        for (lane, (_, seen)) in subgroup.iter().enumerate() {
            let bits = (0..subgroup.len()).map(|bit| seen.ballot[bit / 32] >> (bit % 32) & 1);
            if !bits.eq(subgroup.iter().map(|(_, voter)| voter.vote)) {
                return Err("a ballot is wrong".into());
            }
            let has_earlier = lane == 0 || seen.earlier == subgroup[lane - 1].0;
            if !has_earlier || seen.mirrored != subgroup[subgroup.len() - 1 - lane].0 {
                return Err("a shuffle is wrong".into());
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Checks what correct subgroups of 64 lanes report when the odd lanes vote, after `corrupt` has altered it.
    fn check_with(corrupt: fn(&mut Observation)) -> Result<(), String> {
        let observation = |thread: u32| Observation {
            subgroup: thread / 64,
            lane: thread % 64,
            lanes: 64,
            vote: thread % 2,
            ballot: [0xaaaa_aaaa, 0xaaaa_aaaa, 0, 0],
            earlier: thread.wrapping_sub(1),
            mirrored: thread ^ 63,
            padding: [0; 2],
        };
        let mut observations: Vec<_> = (0..THREADS).map(observation).collect();
        observations.iter_mut().for_each(corrupt);
        check(&observations, 32..=64)
    }

    #[test]
    fn the_bits_of_absent_lanes_may_be_set() {
        assert_eq!(check_with(|_| {}), Ok(()));
        assert_eq!(check_with(|seen| seen.ballot[2] = !0), Ok(()));
    }

    #[test]
    fn each_misbehaviour_is_named() {
        let named =
            |corrupt, words| assert!(check_with(corrupt).unwrap_err().contains(words), "{words}");
        named(|seen| seen.lanes = 16, "run 16 lanes");
        named(|seen| seen.lanes -= u32::from(seen.subgroup == 3), "full");
        named(|seen| seen.subgroup *= 2, "numbered");
        named(|seen| seen.lane %= 32, "numbered");
        named(|seen| seen.ballot[1] = 0, "ballot");
        named(|seen| seen.earlier = 7, "shuffle");
        named(|seen| seen.mirrored ^= 32, "shuffle");
    }
}
