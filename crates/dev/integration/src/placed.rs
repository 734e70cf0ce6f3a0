//! Puts the operands of a registry case in GPU buffers, and compares them with the right answer after a run.

use anyhow::{Context as _, Result, ensure};
use upsweep_registry::{Operand, Setup, Workload};
use upsweep_scan::Slice;
use upsweep_testkit::{Gpu, random_words};

use crate::wgpu;

/// The word that fills the buffers around the operands. A kernel that changes one has written out of bounds.
const GUARD: u32 = 0xa5a5_a5a5;

/// How operands are placed in buffers.
#[derive(Clone, Copy, PartialEq)]
pub enum Placement {
    /// Each operand fills a buffer of its own.
    Bare,
    /// Each operand has a buffer of its own, with guard words on both sides. Its offset is a multiple of 4 and of
    /// nothing larger, so a kernel that assumes more alignment fails.
    Guarded,
    /// All operands share one buffer, with guard words and offsets as in `Guarded`. An extra operand of one word,
    /// such as a count, directly follows its neighbour, which is the hardest case for bindings.
    Arena,
}

/// The buffers for a case's operands, followed by any extra operands such as a count and scratch.
pub struct Placed<'a> {
    gpu: &'a Gpu,
    buffers: Vec<wgpu::Buffer>,
    /// For each operand, the index of its buffer, and the range of words that it takes there.
    locations: Vec<(usize, std::ops::Range<usize>)>,
}

impl<'a> Placed<'a> {
    /// Allocates buffers full of guard words. `extra` has the sizes in bytes of the operands to add after the case's
    /// own.
    pub fn new(gpu: &'a Gpu, workload: &Workload, extra: &[u64], placement: Placement) -> Self {
        // The numbers of guard words before and after each operand.
        let (front, back) = if placement == Placement::Bare { (0, 0) } else { (64 + 3, 64) };
        let (mut lengths, mut locations) = (Vec::<usize>::new(), Vec::new());
        let sizes = workload.operands.iter().map(Operand::size).chain(extra.iter().copied());
        for (index, size) in sizes.enumerate() {
            // An arena continues the last buffer, of which this many words are taken. The others start a new one.
            let taken = if placement == Placement::Arena { lengths.pop() } else { None };
            let start = match taken {
                Some(taken) if index >= workload.operands.len() && size == 4 => taken - back,
                _ => taken.unwrap_or(0).next_multiple_of(64) + front,
            };
            locations.push((lengths.len(), start..start + size.div_ceil(4) as usize));
            lengths.push(start + size.div_ceil(4) as usize + back);
        }
        let buffers = lengths.into_iter().map(|len| gpu.buffer(&vec![GUARD; len])).collect();
        Self { gpu, buffers, locations }
    }

    /// A slice for each operand, including the extra ones, whose length counts 32-bit words.
    pub fn slices(&self) -> Vec<Slice<'_>> {
        let slice = |(buffer, words): &(usize, std::ops::Range<usize>)| {
            Slice::at(&self.buffers[*buffer], 4 * words.start as u64, words.len())
        };
        self.locations.iter().map(slice).collect()
    }

    /// The setup for planning the case on these operands, with neither a count nor scratch.
    pub fn setup(&self) -> Setup<'_> {
        let context = &self.gpu.context;
        Setup { context, words: self.slices(), sources: &[], count: None, scratch: None }
    }

    /// Overwrites the start of the operand with the index `operand`.
    pub fn write(&self, operand: usize, words: &[u32]) {
        let (buffer, range) = &self.locations[operand];
        self.gpu.queue.write_buffer(
            &self.buffers[*buffer],
            4 * range.start as u64,
            bytemuck::cast_slice(words),
        );
    }

    /// Fills every operand with random words. A run on such garbage must still stay inside the operands. It also
    /// overwrites the plan's internal state, so that the next run cannot pass on what an earlier correct run left
    /// behind.
    pub fn scramble(&self, seed: u64) {
        for (index, (_, range)) in self.locations.iter().enumerate() {
            self.write(index, &random_words(seed + index as u64, range.len()));
        }
    }

    /// Writes the case's inputs, and fills its outputs with the word `blank`.
    pub fn reset(&self, workload: &Workload, blank: u32) {
        for (index, operand) in workload.operands.iter().enumerate() {
            match operand.initial_bytes() {
                Some(bytes) => self.write(index, bytemuck::cast_slice(bytes)),
                None => self.write(index, &vec![blank; self.locations[index].1.len()]),
            }
        }
    }

    /// Reads the buffers back. Fails if any operand is wrong, including an input, or if a guard word has changed.
    pub async fn check(&self, workload: &Workload) -> Result<()> {
        for (number, buffer) in self.buffers.iter().enumerate() {
            let mut words: Vec<u32> = self.gpu.download(buffer, buffer.size()).await?;
            for (index, (_, range)) in
                self.locations.iter().enumerate().filter(|(_, it)| it.0 == number)
            {
                if let Some(operand) = workload.operands.get(index) {
                    let result = operand.check(index, bytemuck::cast_slice(&words[range.clone()]));
                    result.context(self.gpu.to_string())?;
                }
                words[range.clone()].fill(GUARD);
            }
            ensure!(words.iter().all(|&word| word == GUARD), "a write outside the operands");
        }
        Ok(())
    }
}
