//! Uploads a workload's operands, restores them before each run, and checks them afterwards.

use anyhow::Result;
use upsweep_kernels::wgpu;
use upsweep_registry::{Operand, Workload};

use super::Rig;

/// A workload's operands on the device.
pub(crate) struct Loaded<'a> {
    rig: &'a Rig,
    operands: &'a [Operand],
    /// Whether the operation reads the `originals` and writes the `buffers`, instead of working in place.
    has_second_buffers: bool,
    /// The buffers that the operation works on, in the order of the operands.
    pub(crate) buffers: Vec<wgpu::Buffer>,
    /// For each operand that changes in place, a copy of its initial contents.
    originals: Vec<Option<wgpu::Buffer>>,
}

impl<'a> Loaded<'a> {
    pub(crate) fn new(rig: &'a Rig, workload: &'a Workload) -> Result<Self> {
        let (mut buffers, mut originals) = (Vec::new(), Vec::new());
        for operand in &workload.operands {
            let mut original =
                operand.initial_bytes().map(|bytes| rig.upload(bytes)).transpose()?;
            let read_only = original.take_if(|_| !operand.is_written());
            buffers.push(read_only.unwrap_or_else(|| rig.buffer(operand.size())));
            originals.push(original);
        }
        let Workload { operands, has_second_buffers, .. } = workload;
        Ok(Self { rig, operands, has_second_buffers: *has_second_buffers, buffers, originals })
    }

    /// Returns, for each operand, a buffer that keeps its initial contents. An output has none, and gives its own.
    pub(crate) fn initial_contents(&self) -> impl Iterator<Item = &wgpu::Buffer> {
        self.originals
            .iter()
            .zip(&self.buffers)
            .map(|(original, buffer)| original.as_ref().unwrap_or(buffer))
    }

    /// Returns the buffers for `Setup::sources`.
    pub(crate) fn sources(&self) -> impl Iterator<Item = &wgpu::Buffer> {
        self.originals.iter().flatten().filter(|_| self.has_second_buffers)
    }

    /// Resets all that the operation writes, so that no run can pass on an earlier run's result.
    pub(crate) fn restore(&self, encoder: &mut wgpu::CommandEncoder) {
        for ((operand, buffer), original) in
            self.operands.iter().zip(&self.buffers).zip(&self.originals)
        {
            match original.as_ref().filter(|_| !self.has_second_buffers) {
                Some(original) => encoder.copy_buffer_to_buffer(original, 0, buffer, 0, None),
                None if operand.is_written() => encoder.clear_buffer(buffer, 0, None),
                None => {}
            }
        }
    }

    /// Compares what the last run wrote with the reference.
    pub(crate) fn check(&self) -> Result<()> {
        for (index, (operand, buffer)) in self.operands.iter().zip(&self.buffers).enumerate() {
            if let Some(checker) = operand.checker(index) {
                self.rig.read(buffer, operand.size(), checker)?;
            } else if let Operand::Checked { size, check } = operand {
                let mut bytes = Vec::new();
                self.rig.read(buffer, *size, |piece| {
                    bytes.extend_from_slice(piece);
                    Ok(())
                })?;
                check(&bytes)?;
            }
        }
        Ok(())
    }
}
