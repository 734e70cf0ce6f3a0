//! The peers, each in a process of its own.
//!
//! A peer only runs and times: its data, the number of runs and the check are the benchmark's, the
//! same as for Upsweep. It greets with its version, or `absent: REASON`, then answers each line:
//!
//! | Request | What the peer does | Reply |
//! |---|---|---|
//! | `load OPERATION WIDTH OPERAND..` | reads operand K from the file `inK` | `ok` |
//! | `time RUNS` | runs that often, restoring what it writes before each run | the microseconds |
//! | `save` | writes each written operand K to the file `outK`, and frees them all | `ok` |
//!
//! An operand is `i` (input), `o` (output, zeros at first) or `m` (modified in place), then its
//! bytes. A file may be longer than its operand: overwriting one is much faster than making one.

mod launch;
mod process;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, OpenOptions};
use std::io::{Read, Write};
use std::thread::{self, JoinHandle};

use anyhow::{Context as _, Result, anyhow};
use tempfile::TempDir;
use upsweep_registry::{Job, Operand};

use crate::figure::Implementation;
use crate::gpu::{Card, Heater};
use crate::journal::Journal;
use crate::measure::median;
use launch::{Launch, launch};
use process::Process;

const NVIDIA: u32 = 0x10de;
const PIECE: u64 = 4 << 20;

pub(crate) struct Peers {
    starting: BTreeMap<Implementation, JoinHandle<Result<Launch>>>,
    running: BTreeMap<Implementation, Process>,
    folder: TempDir,
    is_nvidia: bool,
    /// Whether the user named them, so that an absent one is a failure.
    required: bool,
}

impl Peers {
    /// Starts them in the background.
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

    pub(crate) fn is_late(&self, peer: Implementation) -> bool {
        self.starting.get(&peer).is_some_and(|thread| !thread.is_finished())
    }

    /// Waits for `peer` to start, and says once how that went.
    pub(crate) fn is_present(&mut self, peer: Implementation, journal: &mut Journal) -> bool {
        if let Some(thread) = self.starting.remove(&peer) {
            journal.progress.set_message(format!("waiting for {peer}"));
            let join = || thread.join().map_err(|_| anyhow!("it could not be started"))?;
            match journal.attempt(&peer.to_string(), join) {
                Some(Launch::Running { process, version }) => {
                    journal.say(format_args!("{peer} is {version}."));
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

    /// Leaves the input of `job` where the peers read it.
    pub(crate) fn offer(&self, job: &Job) -> Result<()> {
        for (index, operand) in job.operands.iter().enumerate() {
            if let Some(bytes) = operand.initial_bytes() {
                let path = self.folder.path().join(format!("in{index}"));
                let file = OpenOptions::new().create(true).write(true).truncate(false).open(&path);
                let written = file.and_then(|mut file| file.write_all(bytes));
                written.with_context(|| format!("cannot write {}", path.display()))?;
            }
        }
        Ok(())
    }

    /// The checked time of a present peer on the job last offered.
    pub(crate) fn measure(
        &mut self,
        peer: Implementation,
        job: &Job,
        heater: &Heater,
    ) -> Result<f64> {
        let mut process = self.running.remove(&peer).context("it is not running")?;
        // After an error its state is unknown, so the next job gets a new process.
        let us = time(&mut process, job, heater).inspect_err(|_| self.launch(peer))?;
        self.running.insert(peer, process);
        self.check(job)?;
        Ok(us)
    }

    fn check(&self, job: &Job) -> Result<()> {
        for (index, operand) in job.operands.iter().enumerate().filter(|it| it.1.is_written()) {
            let mut file = File::open(self.folder.path().join(format!("out{index}")))?;
            let Some(mut check) = operand.checker(index) else {
                let mut bytes = vec![0; operand.size() as usize];
                file.read_exact(&mut bytes)?;
                operand.judge(index, &bytes)?;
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

fn time(process: &mut Process, job: &Job, heater: &Heater) -> Result<f64> {
    let describe = |operand: &Operand| match operand {
        Operand::Input(_) => format!(" i{}", operand.size()),
        Operand::Output(_) | Operand::Judged { .. } => format!(" o{}", operand.size()),
        Operand::InPlace { .. } => format!(" m{}", operand.size()),
    };
    let operands: String = job.operands.iter().map(describe).collect();
    process.order(&format!("load {} {}{operands}", job.operation, job.width))?;
    // Whatever the peer compiles or allocates on first use happens while the card is kept warm.
    process.ask("time 1")?;
    let us = median(|runs| {
        let _alone = heater.pause();
        let reply = process.ask(&format!("time {runs}"))?;
        Ok(reply.split_whitespace().map(str::parse).collect::<Result<_, _>>()?)
    })?;
    process.order("save")?;
    Ok(us)
}
