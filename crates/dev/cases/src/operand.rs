//! Guarded operands, and their comparison with what a case expects.

use std::marker::PhantomData;

use anyhow::{Context, Result, bail, ensure};
use upsweep_scan::{Count, Slice};
use upsweep_testkit::{Gpu, Guarded};

use crate::element::Spelled;

pub(crate) struct Operand<T> {
    name: &'static str,
    bytes: Guarded<u8>,
    element: PhantomData<T>,
}

impl<T: Spelled> Operand<T> {
    pub(crate) fn new(gpu: &Gpu, name: &'static str, elements: &[T]) -> Self {
        Self { name, bytes: gpu.guarded(bytemuck::cast_slice(elements)), element: PhantomData }
    }

    /// An output, and the elements that it holds at first: bytes of 1, which suit any type.
    pub(crate) fn blank(gpu: &Gpu, name: &'static str, len: usize) -> (Self, Vec<T>) {
        let blank = vec![bytemuck::checked::pod_read_unaligned(&[1; 8][..size_of::<T>()]); len];
        (Self::new(gpu, name, &blank), blank)
    }

    pub(crate) fn slice(&self) -> Slice<'_> {
        let bytes = self.bytes.slice();
        Slice::at(bytes.buffer(), bytes.offset(), bytes.len() / size_of::<T>() as u64)
    }

    pub(crate) fn expect(&self, expected: &[T]) -> Result<()> {
        self.expect_or(expected, |_, _| false)
    }

    /// `is_close` may excuse a differing element, given its index.
    pub(crate) fn expect_or(
        &self,
        expected: &[T],
        is_close: impl Fn(usize, T) -> bool,
    ) -> Result<()> {
        let name = self.name;
        let bytes = self.bytes.try_read().with_context(|| format!("a write outside `{name}`"))?;
        let (len, wanted) = (bytes.len() / size_of::<T>(), expected.len());
        ensure!(len == wanted, "`{name}` has {len} elements, but the case expects {wanted}");
        for (at, (bytes, expected)) in bytes.chunks(size_of::<T>()).zip(expected).enumerate() {
            let Ok(actual) = bytemuck::checked::try_pod_read_unaligned::<T>(bytes) else {
                bail!("element {at} of `{name}` has the bytes {bytes:?}, not {}", expected.spell());
            };
            if actual.spell() != expected.spell() && !is_close(at, actual) {
                bail!("element {at} of `{name}` is {}, not {}", actual.spell(), expected.spell());
            }
        }
        Ok(())
    }
}

/// Calls `run` without a count, or else with it as a number and then on the GPU.
pub(crate) fn with_each_count(
    gpu: &Gpu,
    count: Option<u64>,
    run: impl Fn(Option<Count<'_>>) -> Result<()>,
) -> Result<()> {
    let Some(count) = count else { return run(None) };
    run(Some(Count::fixed(count))).context("count as a number")?;
    let word = [count.try_into().unwrap_or(u32::MAX)];
    let on_gpu = Operand::new(gpu, "count", &word);
    let slice = on_gpu.slice();
    run(Some(Count::gpu(slice.buffer(), slice.offset()))).context("count on the GPU")?;
    on_gpu.expect(&word)
}

/// Plans any primitive's builder on guarded garbage scratch, and runs it.
macro_rules! run_builder {
    ($gpu:expr, $builder:expr) => {{
        let builder = $builder;
        let scratch = $gpu.garbage(builder.scratch_size()?);
        $gpu.run(&builder.scratch(scratch.slice()).plan()?);
        anyhow::ensure!(scratch.try_read().is_some(), "a write outside `scratch`");
    }};
}
pub(crate) use run_builder;

/// Lets a builder take an option only if the case has it.
pub(crate) trait Maybe: Sized {
    fn maybe<T>(self, option: Option<T>, set: impl FnOnce(Self, T) -> Self) -> Self {
        match option {
            Some(value) => set(self, value),
            None => self,
        }
    }

    fn when(self, condition: bool, set: impl FnOnce(Self) -> Self) -> Self {
        if condition { set(self) } else { self }
    }
}

impl<B> Maybe for B {}
