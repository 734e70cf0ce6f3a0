//! Times the peers, which are the other libraries that Upsweep is compared with. Each runs in a process of its own.
//!
//! A peer only runs an operation and times it. The benchmark supplies the data, chooses the number of runs and checks
//! the result, just as it does for Upsweep. A peer first prints its version, or `absent: REASON`. It then answers
//! each line on its standard input with one line:
//!
//! | Request | What the peer does | Reply |
//! |---|---|---|
//! | `load OPERATION WIDTH OPERAND..` | reads operand K from the file `inK` | `ok`, or `absent: REASON` |
//! | `time RUNS` | runs that often, restoring what it writes before each run | the microseconds |
//! | `save` | writes each written operand K to the file `outK`, and frees them all | `ok` |
//!
//! An `OPERAND` is a letter and then a size in bytes. The letter is `i` for an input, `o` for an output that starts
//! as zeros, or `m` for an operand that is modified in place. A file may be longer than its operand, because
//! overwriting a file is much faster than making a new one.

mod launch;
mod process;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, OpenOptions};
use std::io::{Read, Write};
use std::thread::{self, JoinHandle};

use anyhow::{Context as _, Result, anyhow, ensure};
use tempfile::TempDir;
use upsweep_registry::{Operand, Workload};

use crate::figure::Implementation;
use crate::gpu::{Card, Heater};
use crate::journal::Journal;
use crate::measure::{median, outer_pass_cost};
use launch::{Launch, launch};
use process::Process;

/// NVIDIA's PCI vendor id. CUB and PyTorch run only on that vendor's GPUs.
const NVIDIA: u32 = 0x10de;
const PIECE: u64 = 4 << 20;

/// What a peer makes of a workload.
pub(crate) enum Answer {
    /// The median time, in microseconds.
    Time(f64),
    /// The reason why this version of the peer cannot run the workload.
    Absent(String),
}

/// The peers' processes, and the folder through which they exchange operands with the benchmark.
pub(crate) struct Peers {
    starting: BTreeMap<Implementation, JoinHandle<Result<Launch>>>,
    running: BTreeMap<Implementation, Process>,
    folder: TempDir,
    is_nvidia: bool,
    /// Whether the user named the peers with `--impl`, which makes an absent one a failure.
    required: bool,
}

impl Peers {
    /// Starts `peers` in the background, because compiling CUB and importing PyTorch are slow.
    pub(crate) fn start(
        peers: BTreeSet<Implementation>,
        gpu: &Card,
        required: bool,
    ) -> Result<Self> {
        let folder = TempDir::with_prefix("upsweep-bench-")?;
        let (starting, running) = Default::default();
        let mut all =
            Self { starting, running, folder, is_nvidia: gpu.info.vendor == NVIDIA, required };
        peers.into_iter().for_each(|peer| all.launch(peer));
        Ok(all)
    }

    fn launch(&mut self, peer: Implementation) {
        let (folder, is_nvidia) = (self.folder.path().to_owned(), self.is_nvidia);
        self.starting.insert(peer, thread::spawn(move || launch(peer, &folder, is_nvidia)));
    }

    pub(crate) fn is_starting(&self, peer: Implementation) -> bool {
        self.starting.get(&peer).is_some_and(|thread| !thread.is_finished())
    }

    /// Waits for `peer` to start, and returns whether it is running. The first call also reports its version, or why
    /// it is absent.
    pub(crate) fn is_present(&mut self, peer: Implementation, journal: &mut Journal) -> bool {
        if let Some(thread) = self.starting.remove(&peer) {
            journal.progress.set_message(format!("waiting for {peer}"));
            let join = || thread.join().map_err(|_| anyhow!("it could not be started"))?;
            match journal.attempt(&peer.to_string(), join) {
                Some(Launch::Running { process, version }) => {
                    journal.say(format_args!("{peer} is {version}."));
                    journal.versions.insert(peer, version);
                    self.running.insert(peer, process);
                }
                Some(Launch::Absent { reason }) if self.required => {
                    journal.fail(format!("{peer}: {reason}"));
                }
                Some(Launch::Absent { reason }) => {
                    journal.say(format_args!("Skipped {peer}: {reason}."));
                }
                None => {}
            }
        }
        self.running.contains_key(&peer)
    }

    /// Writes the inputs of `workload` to the files that the peers read.
    pub(crate) fn write_inputs(&self, workload: &Workload) -> Result<()> {
        for (index, operand) in workload.operands.iter().enumerate() {
            if let Some(bytes) = operand.initial_bytes() {
                let path = self.folder.path().join(format!("in{index}"));
                let file = OpenOptions::new().create(true).write(true).truncate(false).open(&path);
                let written = file.and_then(|mut file| file.write_all(bytes));
                written.with_context(|| format!("cannot write {}", path.display()))?;
            }
        }
        Ok(())
    }

    /// Times a running `peer` on `workload`, checks its result, and returns its answer. Call `write_inputs` first.
    pub(crate) fn measure(
        &mut self,
        peer: Implementation,
        workload: &Workload,
        gpu: &Card,
        heater: &Heater,
    ) -> Result<Answer> {
        let mut process = self.running.remove(&peer).context("it is not running")?;
        // After an error the peer's state is unknown, so the next workload gets a new process.
        let answer = time(&mut process, workload, heater).inspect_err(|_| self.launch(peer))?;
        self.running.insert(peer, process);
        let Answer::Time(us) = answer else { return Ok(answer) };
        self.check(workload)?;
        let overhead = if peer.uses_wgpu() { outer_pass_cost(gpu, heater)? } else { 0.0 };
        Ok(Answer::Time((us - overhead).max(0.0)))
    }

    fn check(&self, workload: &Workload) -> Result<()> {
        for (index, operand) in workload.operands.iter().enumerate().filter(|it| it.1.is_written())
        {
            let mut file = File::open(self.folder.path().join(format!("out{index}")))?;
            let Some(mut check) = operand.checker(index) else {
                let mut bytes = vec![0; operand.size() as usize];
                file.read_exact(&mut bytes)?;
                operand.check(index, &bytes)?;
                continue;
            };
            let mut buffer = vec![0; PIECE as usize];
            for start in (0..operand.size()).step_by(PIECE as usize) {
                let piece = &mut buffer[..PIECE.min(operand.size() - start) as usize];
                file.read_exact(piece)?;
                check(piece)?;
            }
        }
        Ok(())
    }
}

fn time(process: &mut Process, workload: &Workload, heater: &Heater) -> Result<Answer> {
    let describe = |operand: &Operand| match operand {
        Operand::Input(_) => format!(" i{}", operand.size()),
        Operand::Output(_) | Operand::Checked { .. } => format!(" o{}", operand.size()),
        Operand::InPlace { .. } => format!(" m{}", operand.size()),
    };
    let operands: String = workload.operands.iter().map(describe).collect();
    let reply =
        process.ask(&format!("load {} {}{operands}", workload.operation, workload.width))?;
    if let Some(reason) = reply.strip_prefix("absent: ") {
        return Ok(Answer::Absent(reason.to_owned()));
    }
    ensure!(reply == "ok", "it answered `{reply}` to `load`");
    // This first run is not counted, because the peer may compile or allocate in it. The heater keeps running
    // meanwhile.
    process.ask("time 1")?;
    let us = median(|runs| {
        let _alone = heater.pause();
        let reply = process.ask(&format!("time {runs}"))?;
        Ok(reply.split_whitespace().map(str::parse).collect::<Result<_, _>>()?)
    })?;
    process.expect_ok("save")?;
    Ok(Answer::Time(us))
}
