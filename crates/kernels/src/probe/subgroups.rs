//! Finds out whether a device's subgroups do what it says they do.

use bytemuck::{Pod, Zeroable};

use crate::hardware::Lanes;

pub(super) const THREADS: u32 = 256;
/// The bytes that the kernel writes.
pub(super) const SIZE: usize = THREADS as usize * size_of::<Sighting>();

/// What one thread saw: `UpsSighting` in `probe_subgroups.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Sighting {
    subgroup: u32,
    lane: u32,
    lanes: u32,
    vote: u32,
    ballot: [u32; 4],
    earlier: u32,
    mirrored: u32,
    padding: [u32; 2],
}

/// What the bytes that the kernel wrote show to be wrong, if anything, with subgroups that should have
/// one of the `expected` sizes.
pub(super) fn fault(results: &[u8], expected: Lanes) -> Option<String> {
    let sightings = results.chunks(size_of::<Sighting>()).map(bytemuck::pod_read_unaligned);
    judge(&sightings.collect::<Vec<_>>(), expected).err()
}

/// `sightings` are in the order of `local_invocation_index`.
fn judge(sightings: &[Sighting], expected: Lanes) -> Result<(), String> {
    let lanes = sightings[0].lanes;
    if sightings.iter().any(|seen| seen.lanes != lanes) {
        return Err("they are not all full".into());
    }
    if !lanes.is_power_of_two() || !expected.contains(&lanes) {
        return Err(format!("they run {lanes} lanes, not {expected:?}"));
    }
    let mut seated: Vec<(u32, &Sighting)> = (0..).zip(sightings).collect();
    seated.sort_by_key(|(_, seen)| (seen.subgroup, seen.lane));
    let seats = seated.iter().map(|(_, seen)| (seen.subgroup, seen.lane));
    if !seats.eq((0..THREADS).map(|thread| (thread / lanes, thread % lanes))) {
        return Err("their threads are not numbered one by one".into());
    }
    for subgroup in seated.chunks(lanes as usize) {
        for (lane, (_, seen)) in subgroup.iter().enumerate() {
            let heard = (0..subgroup.len()).map(|bit| seen.ballot[bit / 32] >> (bit % 32) & 1);
            if !heard.eq(subgroup.iter().map(|(_, voter)| voter.vote)) {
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

    /// What subgroups of 64 lanes report when the odd lanes vote, after `spoil`.
    fn verdict(spoil: fn(&mut Sighting)) -> Result<(), String> {
        let sighting = |thread: u32| Sighting {
            subgroup: thread / 64,
            lane: thread % 64,
            lanes: 64,
            vote: thread % 2,
            ballot: [0xaaaa_aaaa, 0xaaaa_aaaa, 0, 0],
            earlier: thread.wrapping_sub(1),
            mirrored: thread ^ 63,
            padding: [0; 2],
        };
        let mut sightings: Vec<_> = (0..THREADS).map(sighting).collect();
        sightings.iter_mut().for_each(spoil);
        judge(&sightings, 32..=64)
    }

    #[test]
    fn the_bits_of_absent_lanes_may_be_set() {
        assert_eq!(verdict(|_| {}), Ok(()));
        assert_eq!(verdict(|seen| seen.ballot[2] = !0), Ok(()));
    }

    #[test]
    fn each_misbehaviour_is_named() {
        let named = |spoil, words| assert!(verdict(spoil).unwrap_err().contains(words), "{words}");
        named(|seen| seen.lanes = 16, "run 16 lanes");
        named(|seen| seen.lanes -= u32::from(seen.subgroup == 3), "full");
        named(|seen| seen.subgroup *= 2, "numbered");
        named(|seen| seen.lane %= 32, "numbered");
        named(|seen| seen.ballot[1] = 0, "ballot");
        named(|seen| seen.earlier = 7, "shuffle");
        named(|seen| seen.mirrored ^= 32, "shuffle");
    }
}
