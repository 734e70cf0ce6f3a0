//! Helpers that cut an input into lines in every way, and compare any reduction of those lines with the CPU's.

use std::fmt::Debug;

use bytemuck::Pod;
use proptest::prelude::*;
use upsweep_scan::Slice;
use upsweep_testkit::{Gpu, Guarded, Rng, assert_same, live_lines};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Cut {
    Whole,
    Axis([usize; 3]),
    Offsets,
    Ranges,
    StartsAndEnds,
    Keys,
}

#[derive(Clone, Debug)]
pub(crate) struct Lines {
    pub(crate) seed: u64,
    pub(crate) cut: Cut,
    pub(crate) len: usize,
    /// The most bits in the length of a segment or a run.
    pub(crate) length_bits: u32,
    pub(crate) count: u32,
    /// The capacity of the outputs, for a reduction by key.
    pub(crate) room: usize,
}

pub(crate) fn any_lines() -> impl Strategy<Value = Lines> {
    let lengths = prop_oneof![0..12usize, 0..300usize, 0..2500usize];
    let inners = prop::sample::select(vec![1, 1, 1, 2, 3, 7, 31, 32, 45]);
    let axis = (0..4usize, lengths, inners).prop_map(|it| Cut::Axis(it.into()));
    let others =
        vec![Cut::Whole, Cut::Offsets, Cut::Ranges, Cut::StartsAndEnds, Cut::Keys, Cut::Keys];
    let cut = prop_oneof![2 => axis, 3 => prop::sample::select(others)];
    let limit = || prop_oneof![2 => Just(u32::MAX), 1 => 0..9000u32];
    (any::<u64>(), cut, 0..40_000usize, 0..16u32, limit(), limit()).prop_map(
        |(seed, cut, len, length_bits, count, room)| {
            let len = if let Cut::Axis(shape) = cut { shape.iter().product() } else { len };
            Lines { seed, cut, len, length_bits, count, room: len.min(room as usize) }
        },
    )
}

/// The operands on which a reduction is planned.
pub(crate) struct Operands<'a> {
    pub(crate) input: Slice<'a>,
    pub(crate) output: Slice<'a>,
    pub(crate) marks: [Slice<'a>; 2],
    pub(crate) unique: Slice<'a>,
    pub(crate) runs: Slice<'a>,
    pub(crate) count: Slice<'a>,
}

/// Runs a `Reduce` or an `Extremum` on the lines.
macro_rules! run_lines {
    ($gpu:expr, $lines:expr, $on:expr, $builder:expr) => {{
        use $crate::lines::Cut;
        let (builder, [first, second]) = ($builder.count($on.count), $on.marks);
        let builder = match $lines.cut {
            Cut::Whole => builder,
            Cut::Axis([_, length, 1]) if length > 0 => builder.rows(length),
            Cut::Axis([outer, length, inner]) => builder.axis(outer, length, inner),
            Cut::Offsets => builder.segments(first),
            Cut::Ranges => builder.ranges(first),
            Cut::StartsAndEnds => builder.starts_and_ends(first, second),
            Cut::Keys if $lines.is_clamped() => {
                builder.by_key::<u64>(first, $on.unique, $on.runs).clamped()
            }
            Cut::Keys => builder.by_key::<u64>(first, $on.unique, $on.runs),
        };
        upsweep_testkit::run_on_garbage!($gpu, builder).unwrap();
    }};
}
pub(crate) use run_lines;

impl Lines {
    pub(crate) fn new(cut: Cut, len: usize) -> Self {
        Self { seed: 1, cut, len, length_bits: 9, count: u32::MAX, room: len }
    }

    pub(crate) fn axis(shape: [usize; 3]) -> Self {
        Self::new(Cut::Axis(shape), shape.iter().product())
    }

    pub(crate) fn is_clamped(&self) -> bool {
        self.seed.is_multiple_of(2)
    }

    /// Returns offsets of empty, tiny and long segments. The first is not always 0, and the last is past the end.
    pub(crate) fn offsets(&self) -> Vec<u32> {
        let mut rng = Rng::with_seed(self.seed);
        let mut offsets = vec![rng.u32(..3)];
        while offsets[offsets.len() - 1] as usize <= self.len {
            let bits = rng.u32(..=self.length_bits);
            offsets.push(offsets[offsets.len() - 1] + rng.u32(..=1 << bits));
        }
        offsets
    }

    /// Returns ranges of which some overlap, and some end before they start.
    fn ranges(&self) -> Vec<[u32; 2]> {
        let mut rng = Rng::with_seed(!self.seed);
        let mut ranges: Vec<_> = self
            .offsets()
            .windows(2)
            .map(|it| [it[0] + rng.u32(..3), it[1] + rng.u32(..40)])
            .collect();
        rng.shuffle(&mut ranges);
        ranges
    }

    /// Returns keys that change at each offset, in just one of their words.
    pub(crate) fn keys(&self) -> Vec<u64> {
        let (offsets, mut key) = (self.offsets(), 0);
        let next = |index: u32| {
            key ^= u64::from(offsets.binary_search(&index).is_ok()) << (index % 64);
            key
        };
        (0..self.len as u32).map(next).collect()
    }

    /// Returns the indices of the elements in each line.
    fn members(&self) -> Vec<Vec<usize>> {
        let live = self.len.min(self.count as usize);
        let span = |[start, end]: [u32; 2]| (start as usize..live.min(end as usize)).collect();
        match self.cut {
            Cut::Whole => vec![(0..live).collect()],
            Cut::Axis(shape) => live_lines(shape, live),
            Cut::Offsets => self.offsets().windows(2).map(|it| span([it[0], it[1]])).collect(),
            Cut::Ranges | Cut::StartsAndEnds => self.ranges().into_iter().map(span).collect(),
            Cut::Keys => {
                let (keys, indices) = (self.keys(), Vec::from_iter(0..live));
                indices.chunk_by(|&a, &b| keys[a] == keys[b]).map(Vec::from).collect()
            }
        }
    }

    fn marks(&self, gpu: &Gpu) -> [(Guarded<u32>, usize); 2] {
        let ranges = self.ranges();
        let side = |side: usize| ranges.iter().map(|it| it[side]).collect();
        let (first, words): (Vec<u32>, _) = match self.cut {
            Cut::Ranges => (ranges.concat(), 2),
            Cut::StartsAndEnds => (side(0), 1),
            Cut::Keys => (bytemuck::pod_collect_to_vec(&self.keys()), 2),
            _ => (self.offsets(), 1),
        };
        [(first, words), (side(1), 1)]
            .map(|(marks, words)| (gpu.guarded(&marks), marks.len() / words))
    }

    /// Compares what `run` writes, by its `Debug` form, with the `reference` of each line's indices.
    #[track_caller]
    pub(crate) fn check<E: Pod, R: Pod + Debug>(
        &self,
        gpu: &Gpu,
        input: &[E],
        run: impl Fn(Operands<'_>),
        reference: impl Fn(&[usize]) -> R,
    ) {
        self.check_by(gpu, input, run, |line, _| reference(line));
    }

    /// Like [`check`](Self::check), but the `reference` also gets the GPU's result, and returns that to accept it.
    #[track_caller]
    pub(crate) fn check_by<E: Pod, R: Pod + Debug>(
        &self,
        gpu: &Gpu,
        input: &[E],
        run: impl Fn(Operands<'_>),
        reference: impl Fn(&[usize], R) -> R,
    ) {
        let (members, is_keyed) = (self.members(), matches!(self.cut, Cut::Keys));
        let blank: R = bytemuck::pod_read_unaligned(&vec![0x3b; size_of::<R>()]);
        let room = if is_keyed { self.room } else { members.len() + 1 };
        let (input, output) = (gpu.guarded(input), gpu.guarded(&vec![blank; room]));
        let (unique, runs, count) =
            (gpu.guarded(&vec![7u64; room]), gpu.guarded(&[7u32]), gpu.guarded(&[self.count]));
        let marks = self.marks(gpu);
        run(Operands {
            input: input.slice(),
            output: output.slice(),
            marks: marks.each_ref().map(|(marks, len)| marks.slice_of(*len)),
            unique: unique.slice(),
            runs: runs.slice(),
            count: count.slice(),
        });

        let what = format!("{gpu}, {self:?}");
        let spelled = |results: Vec<R>| Vec::from_iter(results.iter().map(|it| format!("{it:?}")));
        let mut expected: Vec<_> =
            members.iter().zip(output.read()).map(|(line, it)| reference(line, it)).collect();
        expected.resize(room, blank);
        assert_same(&spelled(output.read()), &spelled(expected), &what);
        if is_keyed {
            let keys = self.keys();
            let mut expected: Vec<_> = members.iter().map(|line| keys[line[0]]).collect();
            expected.resize(room, 7);
            assert_same(&unique.read(), &expected, &what);
            let most = if self.is_clamped() { room } else { usize::MAX };
            assert_eq!(runs.read(), [members.len().min(most) as u32], "{what}");
        }
    }
}
