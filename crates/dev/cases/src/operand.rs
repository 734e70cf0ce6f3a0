//! Operands with guard words around them, and their comparison with what a case expects.

use anyhow::{Context, Result, bail, ensure};
use upsweep_scan::{Count, Slice};
use upsweep_testkit::{Gpu, Guarded};

use crate::element::CaseElement;

/// An array on the GPU between guard words, with a name for messages.
pub(crate) struct Operand<T> {
    name: &'static str,
    elements: Guarded<T>,
}

impl<T: CaseElement> Operand<T> {
    pub(crate) fn new(gpu: &Gpu, name: &'static str, elements: &[T]) -> Self {
        Self { name, elements: gpu.guarded(elements) }
    }

    /// Creates an output, and also returns its initial elements. Every byte of them is 1, which is valid even for
    /// `bool`.
    pub(crate) fn blank(gpu: &Gpu, name: &'static str, len: usize) -> (Self, Vec<T>) {
        let blank = vec![bytemuck::checked::pod_read_unaligned(&[1; 8][..size_of::<T>()]); len];
        (Self::new(gpu, name, &blank), blank)
    }

    pub(crate) fn slice(&self) -> Slice<'_> {
        self.elements.slice()
    }

    /// Reads the operand back. Fails if it differs from `expected`, or if a guard word has changed.
    pub(crate) fn expect(&self, expected: &[T]) -> Result<()> {
        self.expect_or(expected, |_, _| false)
    }

    /// Like [`expect`](Self::expect), but accepts an element that differs if `is_close(index, element)` holds.
    pub(crate) fn expect_or(
        &self,
        expected: &[T],
        is_close: impl Fn(usize, T) -> bool,
    ) -> Result<()> {
        let name = self.name;
        let actual = self.elements.try_read();
        let actual = actual.with_context(|| {
            format!("a write outside `{name}`, or a `bool` that is neither 0 nor 1")
        })?;
        let (len, wanted) = (actual.len(), expected.len());
        ensure!(len == wanted, "`{name}` has {len} elements, but the case expects {wanted}");
        for (at, (actual, expected)) in actual.into_iter().zip(expected).enumerate() {
            if actual.to_text() != expected.to_text() && !is_close(at, actual) {
                bail!(
                    "element {at} of `{name}` is {}, not {}",
                    actual.to_text(),
                    expected.to_text()
                );
            }
        }
        Ok(())
    }
}

/// Calls `run` with each form of the case's `count`: as a number, and then on the GPU. If the case has no count,
/// calls `run` once without one.
pub(crate) fn with_each_count(
    gpu: &Gpu,
    count: Option<u64>,
    run: impl Fn(Option<Count<'_>>) -> Result<()>,
) -> Result<()> {
    let Some(count) = count else { return run(None) };
    run(Some(Count::fixed(count))).context("count as a number")?;
    let word = [count.try_into().unwrap_or(u32::MAX)];
    let on_gpu = Operand::new(gpu, "count", &word);
    run(Some(on_gpu.elements.count())).context("count on the GPU")?;
    on_gpu.expect(&word)
}
