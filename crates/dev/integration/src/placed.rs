//! A job's operands on a device, and the comparison with its right answer.

use anyhow::{Context as _, Result, ensure};
use upsweep_registry::{Job, Operand, Setup};
use upsweep_scan::Slice;
use upsweep_testkit::{Gpu, random_words};

use crate::wgpu;

const GUARD: u32 = 0xa5a5_a5a5;

/// Where operands lie.
#[derive(Clone, Copy, PartialEq)]
pub enum Placement {
    /// Each fills a buffer.
    Bare,
    /// Each has a buffer, an offset that no kernel can lean on, and guard words on both sides.
    Guarded,
    /// The same, all in one buffer. A further operand of one word lies right after the others.
    Arena,
}

/// Room for the operands of a job, and for any further ones after them.
pub struct Placed<'a> {
    gpu: &'a Gpu,
    buffers: Vec<wgpu::Buffer>,
    /// Each operand's buffer, and its words in that.
    spots: Vec<(usize, std::ops::Range<usize>)>,
}

impl<'a> Placed<'a> {
    /// `further` are sizes in bytes.
    pub fn new(gpu: &'a Gpu, job: &Job, further: &[u64], placement: Placement) -> Self {
        let (front, back) = if placement == Placement::Bare { (0, 0) } else { (64 + 3, 64) };
        let (mut lengths, mut spots) = (Vec::<usize>::new(), Vec::new());
        let sizes = job.operands.iter().map(Operand::size).chain(further.iter().copied());
        for (index, size) in sizes.enumerate() {
            let taken = if placement == Placement::Arena { lengths.pop() } else { None };
            let start = match taken {
                Some(taken) if index >= job.operands.len() && size == 4 => taken - back,
                _ => taken.unwrap_or(0).next_multiple_of(64) + front,
            };
            spots.push((lengths.len(), start..start + size.div_ceil(4) as usize));
            lengths.push(start + size.div_ceil(4) as usize + back);
        }
        let buffers = lengths.into_iter().map(|len| gpu.buffer(&vec![GUARD; len])).collect();
        Self { gpu, buffers, spots }
    }

    /// The operands, in words.
    pub fn slices(&self) -> Vec<Slice<'_>> {
        let slice = |(buffer, words): &(usize, std::ops::Range<usize>)| {
            Slice::at(&self.buffers[*buffer], 4 * words.start as u64, words.len())
        };
        self.spots.iter().map(slice).collect()
    }

    /// With neither a count nor scratch.
    pub fn setup(&self) -> Setup<'_> {
        Setup { context: &self.gpu.context, words: self.slices(), count: None, scratch: None }
    }

    /// Overwrites the start of an operand.
    pub fn write(&self, operand: usize, words: &[u32]) {
        let (buffer, spot) = &self.spots[operand];
        self.gpu.queue.write_buffer(
            &self.buffers[*buffer],
            4 * spot.start as u64,
            bytemuck::cast_slice(words),
        );
    }

    /// Writes garbage over every operand. A run on that must keep within them, and leaves nothing behind
    /// that could pass for the next run's own work.
    pub fn scramble(&self, seed: u64) {
        for (index, (_, spot)) in self.spots.iter().enumerate() {
            self.write(index, &random_words(seed + index as u64, spot.len()));
        }
    }

    /// Writes the job's inputs, and `blank` all over its outputs.
    pub fn reset(&self, job: &Job, blank: u32) {
        for (index, operand) in job.operands.iter().enumerate() {
            match operand.initial_bytes() {
                Some(bytes) => self.write(index, bytemuck::cast_slice(bytes)),
                None => self.write(index, &vec![blank; self.spots[index].1.len()]),
            }
        }
    }

    /// Whether every operand is right, inputs too, and every guard word is whole.
    pub async fn check(&self, job: &Job) -> Result<()> {
        for (number, buffer) in self.buffers.iter().enumerate() {
            let mut words: Vec<u32> = self.gpu.download(buffer, buffer.size()).await?;
            for (index, (_, spot)) in self.spots.iter().enumerate().filter(|(_, it)| it.0 == number)
            {
                if let Some(operand) = job.operands.get(index) {
                    let verdict = operand.judge(index, bytemuck::cast_slice(&words[spot.clone()]));
                    verdict.context(self.gpu.to_string())?;
                }
                words[spot.clone()].fill(GUARD);
            }
            ensure!(words.iter().all(|&word| word == GUARD), "a write outside the operands");
        }
        Ok(())
    }
}
