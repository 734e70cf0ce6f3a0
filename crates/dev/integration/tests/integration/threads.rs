//! Many threads on one device.

use std::sync::Barrier;
use std::thread;

use pollster::block_on;
use upsweep_integration::random_words;
use upsweep_radix_sort::Sorter;
use upsweep_scan::{Error, Op, Path, Scanner, Slice};

use crate::calls::open;

const THREADS: usize = 8;
const ROUNDS: usize = 10;

fn at_once(work: impl Fn(usize) + Sync) {
    let start = Barrier::new(THREADS);
    thread::scope(|scope| {
        for index in 0..THREADS {
            let (start, work) = (&start, &work);
            scope.spawn(move || {
                start.wait();
                (0..ROUNDS).for_each(|round| work(index * ROUNDS + round));
            });
        }
    });
}

/// The device is new, so the threads also race to compile.
#[test]
fn threads_share_a_scanner_and_a_sorter() -> Result<(), Error> {
    let gpu = open(Path::Tuned, |_| {});
    let scanner = Scanner::<u32>::new(&gpu.device, Op::Sum)?;
    let sorter = Sorter::<u32>::new(&gpu.device)?;
    at_once(|job| {
        let mut data = random_words(9000 + job, 0xffff);
        let mut expected = data.clone();
        expected.sort();
        (1..expected.len()).for_each(|index| expected[index] += expected[index - 1]);
        block_on(sorter.sort_slice(&gpu.queue, &mut data)).unwrap();
        block_on(scanner.inclusive_slice(&gpu.queue, &mut data)).unwrap();
        assert!(data == expected, "job {job}");
    });
    Ok(())
}

#[test]
fn threads_record_one_plan() -> anyhow::Result<()> {
    let gpu = open(Path::Tuned, |_| {});
    let mut expected = random_words(9000, !0);
    let data = gpu.buffer(&expected);
    let scanner = Scanner::<u32>::new(&gpu.device, Op::Sum)?;
    let plan = scanner.inclusive(Slice::new(&data, expected.len())).plan()?;
    at_once(|_| gpu.run(&[&plan]));
    for index in (0..THREADS * ROUNDS).flat_map(|_| 1..9000) {
        expected[index] = expected[index].wrapping_add(expected[index - 1]);
    }
    assert!(block_on(gpu.read::<u32>(&data))? == expected);
    Ok(())
}
