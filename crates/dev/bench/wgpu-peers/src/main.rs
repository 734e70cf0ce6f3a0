//! The benchmark's peer for the other wgpu libraries. It times lampshade or wgpu_sort, whichever its one argument
//! names. The benchmark's `peers/mod.rs` describes the requests that it answers.

mod on_wgpu19;
mod on_wgpu30;

use std::fs::{File, OpenOptions};
use std::io::{self, Read};

use anyhow::{Context as _, Result, bail};

/// An operation whose operands have been uploaded.
trait Workload {
    /// Runs the operation `runs` times, and returns the microseconds of each run.
    fn time(&mut self, runs: u32) -> Result<Vec<f64>>;
    /// Writes each written operand to its file.
    fn save(&self) -> Result<()>;
}

#[derive(Clone, Copy)]
struct Operand {
    index: usize,
    is_read: bool,
    is_written: bool,
    size: u64,
}

impl Operand {
    fn parse((index, text): (usize, &&str)) -> Result<Self> {
        let (mode, size) = text.split_at_checked(1).context("an empty operand")?;
        Ok(Self { index, is_read: mode != "o", is_written: mode != "i", size: size.parse()? })
    }

    fn read(&self) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.size as usize];
        File::open(format!("in{}", self.index))?.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    fn output_file(&self) -> io::Result<File> {
        let name = format!("out{}", self.index);
        OpenOptions::new().create(true).write(true).truncate(false).open(name)
    }
}

fn main() -> Result<()> {
    match std::env::args().nth(1).as_deref() {
        Some("lampshade") => {
            let peer = on_wgpu30::Lampshade::open()?;
            println!("lampshade 0.13 on {}", peer.context.adapter_info.name);
            serve(|operation, operands| peer.load(operation, operands))
        }
        Some("wgpu_sort") => {
            let peer = on_wgpu19::WgpuSort::open()?;
            println!("wgpu_sort 0.1 on {}", peer.adapter_name);
            serve(|_, operands| peer.load(operands))
        }
        _ => bail!("the benchmark runs this program, with `lampshade` or `wgpu_sort`"),
    }
}

/// Answers the benchmark's requests until its standard input ends.
fn serve<J: Workload>(load: impl Fn(&str, Vec<Operand>) -> Result<J>) -> Result<()> {
    let mut workload = None;
    for line in io::stdin().lines() {
        let line = line?;
        let mut reply = "ok".to_owned();
        match (&line.split(' ').collect::<Vec<_>>()[..], &mut workload) {
            (["load", operation, _width, operands @ ..], _) => {
                let operands = operands.iter().enumerate().map(Operand::parse);
                workload = Some(load(operation, operands.collect::<Result<_>>()?)?);
            }
            (["time", runs], Some(workload)) => {
                let times = workload.time(runs.parse()?)?;
                reply = times.iter().map(f64::to_string).collect::<Vec<_>>().join(" ");
            }
            (["save"], Some(loaded)) => {
                loaded.save()?;
                workload = None;
            }
            _ => bail!("unexpected request `{line}`"),
        }
        println!("{reply}");
    }
    Ok(())
}
