//! Helpers that describe a scan as data, run it serially on the CPU, and compare that with the GPU.

use std::fmt::Debug;

use bytemuck::Pod;
use upsweep_kernels::internal::shape;
use upsweep_scan::internal::ScanTuning;
use upsweep_scan::{Count, Op, Scan, Scanner};
use upsweep_testkit::{Gpu, Maybe, assert_same, live_lines, prefixes, run_on_garbage};

/// The word that fills an output before a run, and that must remain wherever nothing is written.
pub(crate) const UNTOUCHED: u32 = 0xdead_beef;

#[derive(Clone, Debug, Default)]
pub(crate) struct Options<T> {
    pub(crate) inclusive: bool,
    pub(crate) reverse: bool,
    pub(crate) in_place: bool,
    pub(crate) initial: Option<T>,
    pub(crate) count: Option<u32>,
    pub(crate) count_on_gpu: bool,
    pub(crate) heads: Option<Vec<u32>>,
    pub(crate) offsets: Option<Vec<u32>>,
    pub(crate) keys: Option<Vec<u64>>,
    pub(crate) axis: Option<[usize; 3]>,
}

/// A scanner and its operator on the CPU.
pub(crate) struct Subject<'a, T> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) scanner: Scanner<T>,
    pub(crate) identity: T,
    pub(crate) combine: fn(T, T) -> T,
}

pub(crate) fn sum(gpu: &Gpu) -> Subject<'_, u32> {
    Subject {
        gpu,
        scanner: Scanner::new(&gpu.context, Op::Sum).unwrap(),
        identity: 0,
        combine: u32::wrapping_add,
    }
}

pub(crate) fn tile(gpu: &Gpu) -> usize {
    let tuning: ScanTuning = gpu.profile().tuning();
    (tuning.scan.tile() * tuning.scan_rounds) as usize
}

/// Returns the device with tiles of a few hundred elements, so that short inputs reach the upper levels.
pub(crate) fn with_small_tiles(gpu: &Gpu) -> Gpu {
    gpu.with_tuning(|tuning: &mut ScanTuning| {
        (tuning.scan.threads, tuning.scan.items, tuning.scan_rounds) = (128, 1, 1);
        (tuning.segmented, tuning.segmented_rounds) = (tuning.scan, 1);
        (tuning.flag_tile, tuning.partition_tile) = (shape(128, 4), shape(128, 4));
        (tuning.run_tile, tuning.run_rounds, tuning.run_rounds_from) = (shape(128, 3), 2, 0);
        tuning.staged_runs = 1;
    })
}

fn words<T: Pod>(values: &[T]) -> &[u32] {
    bytemuck::cast_slice(values)
}

impl<T: Pod + Debug> Subject<'_, T> {
    /// Scans into `output`, and returns the last running value.
    fn serial(&self, input: &[T], options: &Options<T>, output: &mut [T]) -> T {
        let live = input.len().min(options.count.map_or(usize::MAX, |count| count as usize));
        let initial = options.initial.unwrap_or(self.identity);
        let mut running = initial;
        for mut line in live_lines(options.axis.unwrap_or([1, input.len(), 1]), live) {
            if let Some(offsets) = &options.offsets {
                line.retain(|&it| (offsets[0]..offsets[offsets.len() - 1]).contains(&(it as u32)));
            }
            let continues = |&last: &usize, &next: &usize| {
                options.heads.as_ref().is_none_or(|heads| heads[next] == 0)
                    && options
                        .offsets
                        .as_ref()
                        .is_none_or(|it| it.binary_search(&(next as u32)).is_err())
                    && options.keys.as_ref().is_none_or(|keys| keys[last] == keys[next])
            };
            for segment in line.chunk_by_mut(continues) {
                if options.reverse {
                    segment.reverse();
                }
                let scanned = prefixes(segment.iter().map(|&it| &input[it]), initial, self.combine);
                let results = segment.iter().zip(&scanned[usize::from(options.inclusive)..]);
                results.for_each(|(&index, &result)| output[index] = result);
                running = scanned[segment.len()];
            }
        }
        running
    }

    /// Runs the scan between guard words and on garbage scratch, and compares every output with the CPU's.
    #[track_caller]
    pub(crate) fn check(&self, input: &[T], options: &Options<T>) {
        let gpu = self.gpu;
        let Options { heads, offsets, keys, .. } = options;
        let marks = [heads.is_some(), offsets.is_some(), keys.is_some()];
        let what = format!(
            "{gpu}, {marks:?}, {:?}",
            Options { heads: None, offsets: None, keys: None, ..options.clone() }
        );
        let mut expected = input.to_vec();
        if !options.in_place {
            expected.reverse();
        }
        let (source, target) = (gpu.guarded(input), gpu.guarded(&expected));
        let (total, count) =
            (gpu.guarded(&[T::zeroed()]), gpu.guarded(&[options.count.unwrap_or(0)]));
        let [heads, offsets] = [heads, offsets].map(|it| it.as_deref().map(|it| gpu.guarded(it)));
        let keys = keys.as_deref().map(|keys| gpu.guarded(keys));
        let expected_total = self.serial(input, options, &mut expected);

        let start = if options.inclusive { Scanner::inclusive } else { Scanner::exclusive };
        let live = |live| if options.count_on_gpu { count.count() } else { Count::fixed(live) };
        let scan = start(&self.scanner, source.slice())
            .when(!options.in_place, |scan| scan.output(target.slice()))
            .when(options.reverse, Scan::reverse)
            .maybe(options.initial, Scan::initial)
            .maybe(options.count.map(live), Scan::count);
        let is_whole = marks == [false; 3] && options.axis.is_none();
        let scan = match options.axis {
            Some([_, length, 1]) => scan.rows(length),
            Some([outer, length, inner]) => scan.axis(outer, length, inner),
            None => scan
                .when(is_whole, |scan| scan.total(total.slice()))
                .maybe(heads.as_ref().map(|it| it.slice()), Scan::heads)
                .maybe(offsets.as_ref().map(|it| it.slice()), Scan::segments)
                .maybe(keys.as_ref().map(|it| it.slice()), Scan::by_key::<u64>),
        };
        run_on_garbage!(gpu, scan).unwrap();

        assert_same(
            words(&source.read()),
            words(if options.in_place { &expected } else { input }),
            &what,
        );
        if !options.in_place {
            assert_same(words(&target.read()), words(&expected), &what);
        }
        if is_whole {
            assert_same(words(&total.read()), words(&[expected_total]), format!("total, {what}"));
        }
    }

    #[track_caller]
    pub(crate) fn check_reduce(&self, input: &[T], initial: Option<T>, count: u32) {
        let gpu = self.gpu;
        let (source, total, live) =
            (gpu.guarded(input), gpu.guarded(&[T::zeroed()]), gpu.guarded(&[count]));
        let reduce = self.scanner.reduce(source.slice(), total.slice()).count(live.count());
        let reduce = reduce.maybe(initial, |reduce, initial| reduce.initial(initial));
        run_on_garbage!(gpu, reduce).unwrap();
        let live = input.iter().take(count as usize);
        let expected =
            prefixes(live, initial.unwrap_or(self.identity), self.combine).pop().unwrap();
        let what = format!("{gpu}, reduce of {}", input.len());
        assert_same(words(&total.read()), words(&[expected]), what);
    }
}
