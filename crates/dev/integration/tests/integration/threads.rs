//! Many CPU threads that use one device at the same time.

use std::sync::Barrier;
use std::thread;

use pollster::block_on;
use upsweep_radix_sort::Sorter;
use upsweep_scan::{Error, Op, Path, Scanner, Slice};
use upsweep_testkit::{Gpu, prefixes, random_words};

const THREADS: usize = 8;
const ROUNDS: usize = 10;

/// Starts `THREADS` threads together. Each calls `work` `ROUNDS` times, and every call gets a different number.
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

/// The device is new, so the threads also race to compile the kernels.
#[test]
fn threads_share_a_scanner_and_a_sorter() -> Result<(), Error> {
    let gpu = Gpu::open(Path::Tuned, |_| {});
    let scanner = Scanner::<u32>::new(&gpu.device, Op::Sum)?;
    let sorter = Sorter::<u32>::new(&gpu.device)?;
    at_once(|call| {
        let mut data = random_words(1, 9000 + call);
        let mut expected = data.clone();
        expected.sort();
        block_on(sorter.sort_slice(&gpu.queue, &mut data)).unwrap();
        block_on(scanner.inclusive_slice(&gpu.queue, &mut data)).unwrap();
        assert!(data == prefixes(&expected, 0, u32::wrapping_add)[1..], "call {call}");
    });
    Ok(())
}

#[test]
fn threads_record_one_plan() -> anyhow::Result<()> {
    let gpu = Gpu::open(Path::Tuned, |_| {});
    let mut expected = random_words(1, 9000);
    let data = gpu.buffer(&expected);
    let scanner = Scanner::<u32>::new(&gpu.device, Op::Sum)?;
    let plan = scanner.inclusive(Slice::new(&data, expected.len())).plan()?;
    at_once(|_| gpu.run(&plan));
    for _ in 0..THREADS * ROUNDS {
        expected = prefixes(&expected, 0, u32::wrapping_add).split_off(1);
    }
    assert!(gpu.read::<u32>(&data) == expected);
    Ok(())
}
