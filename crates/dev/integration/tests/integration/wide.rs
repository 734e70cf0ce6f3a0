//! Elements of the largest size that is allowed. `cargo xtask test --matrix` also runs these tests on a version of
//! lavapipe that cuts long loops short, where a kernel that loops too long over an element's words gives wrong
//! results.

use anyhow::Result;
use upsweep_radix_sort::Sorter;
use upsweep_scan::{Compactor, Error, Op, Scanner, Slice};
use upsweep_testkit::{assert_same, run_on_garbage, tuned};

const WORDS: usize = 4096;
type Widest = [u32; WORDS];
type TooWide = [Widest; 2];

/// The words of some `Widest` elements, which are all alike except for their last words, `lasts`.
fn elements(lasts: impl IntoIterator<Item = u32>) -> Vec<u32> {
    lasts.into_iter().flat_map(|last| (0..WORDS as u32 - 1).chain([last])).collect()
}

#[test]
fn the_widest_elements_are_compared_whole() -> Result<()> {
    let (gpu, len) = (tuned(), 5376);
    let values = gpu.buffer(&elements(0..len as u32));
    let (values, numbers, runs) =
        (Slice::new(&values, len), gpu.guarded(&vec![9u32; len]), gpu.guarded(&[9u32]));
    let compactor = Compactor::<Widest>::new(&gpu.context)?;
    run_on_garbage!(gpu, compactor.run_numbers(values, numbers.slice(), runs.slice()))?;
    assert_eq!(runs.read(), [len as u32]);
    assert_same(&numbers.read(), &Vec::from_iter(0..len as u32), "the numbers");

    let scanner = Scanner::<u32>::new(&gpu.context, Op::Sum)?;
    run_on_garbage!(gpu, scanner.inclusive(numbers.slice()).by_key::<Widest>(values))?;
    let (sums, unique) = (
        gpu.guarded(&vec![9u32; len]),
        gpu.blank((4 * WORDS * len) as u64, upsweep_testkit::Gpu::USAGE),
    );
    let reduce = scanner.reduce(numbers.slice(), sums.slice());
    run_on_garbage!(gpu, reduce.by_key::<Widest>(values, Slice::new(&unique, len), runs.slice()))?;
    assert_same(&sums.read(), &Vec::from_iter(0..len as u32), "the sums");
    assert!(gpu.read::<u32>(&unique) == elements(0..len as u32));
    Ok(())
}

#[test]
fn the_widest_elements_move_whole() -> Result<()> {
    let (gpu, len) = (tuned(), 1500);
    let (values, output) =
        (gpu.buffer(&elements(0..len)), gpu.buffer(&elements((0..len).map(|_| 9))));
    let [from, to] = [&values, &output].map(|buffer| Slice::new(buffer, len));
    let (kept, compactor) = (gpu.guarded(&[9u32]), Compactor::<Widest>::new(&gpu.context)?);
    run_on_garbage!(gpu, compactor.unique(from, to, kept.slice()))?;
    assert!(gpu.read::<u32>(&output) == elements(0..len));

    let (keys, sorter) = (
        gpu.guarded(&Vec::from_iter((0..len).map(|it| !(it << 20)))),
        Sorter::<u32, Widest>::new(&gpu.context)?,
    );
    run_on_garbage!(gpu, sorter.pairs(keys.slice(), to))?;
    assert!(gpu.read::<u32>(&output) == elements((0..len).rev()));
    Ok(())
}

#[test]
fn wider_ones_are_refused_by_the_limit_but_can_be_gathered() -> Result<()> {
    let context = &tuned().context;
    let [a, b, c, d] = [(); 4].map(|()| Slice::placeholder(2));
    let (sorter, scanner) =
        (Sorter::<u32, TooWide>::new(context)?, Scanner::<u32>::new(context, Op::Sum)?);
    for (size, name) in [
        (Compactor::<TooWide>::new(context)?.select(a, b, c, d).scratch_size(), "values"),
        (sorter.pairs(a, b).scratch_size(), "values"),
        (sorter.records(a).scratch_size(), "records"),
        (scanner.inclusive(a).by_key::<TooWide>(b).scratch_size(), "keys"),
    ] {
        let is_named = |error| match error {
            Error::InvalidArgument { argument, reason } => {
                argument == name && reason.contains("16384")
            }
            _ => false,
        };
        assert!(size.is_err_and(is_named), "{name}");
    }
    assert_eq!(sorter.gather(a, b, c).scratch_size(), Ok(0));
    Ok(())
}
