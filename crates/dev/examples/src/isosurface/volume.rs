//! Volumes, from a file or made up.

use std::fs;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};

/// The voxels along x, y and z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size(pub [u32; 3]);

impl FromStr for Size {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let side = |side: &str| side.trim().parse().ok().filter(|side| (2..=65_535).contains(side));
        let sides: Option<Vec<_>> = text.split(['x', 'X', '×']).map(side).collect();
        let sides = sides.and_then(|sides| sides.try_into().ok());
        sides.map(Self).ok_or("write three numbers from 2 to 65535, such as 128x128x256")
    }
}

impl Size {
    /// The size in a file name such as `stent_128x128x256_uint8.raw`.
    pub fn in_name(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let size = name.split(['_', '-', '.', ' ']).find_map(|part| part.parse().ok());
        size.with_context(|| format!("the name `{name}` has no size in it: add --size XxYxZ"))
    }

    /// The product of the sides.
    pub fn voxels(self) -> u64 {
        self.0.map(u64::from).iter().product()
    }
}

/// A byte for each voxel, x fastest.
#[allow(missing_docs)]
pub struct Volume {
    pub size: Size,
    pub voxels: Vec<u8>,
}

impl Volume {
    /// Reads a file that holds nothing but the voxels.
    pub fn read(path: &Path, size @ Size([x, y, z]): Size) -> Result<Self> {
        let unreadable = || format!("cannot read {}", path.display());
        let (len, needed) = (fs::metadata(path).with_context(unreadable)?.len(), size.voxels());
        let cause = match len / needed {
            0 => "it is truncated, or the size is wrong",
            2 | 4 if len.is_multiple_of(needed) => {
                "its voxels are wider than a byte, or the size is wrong"
            }
            _ => "it has a header, or the size is wrong",
        };
        let name = path.display();
        ensure!(len == needed, "{name} has {len} bytes, but {x}x{y}x{z} needs {needed}: {cause}");
        Ok(Self { size, voxels: fs::read(path).with_context(unreadable)? })
    }

    /// A gyroid, cut to a ball.
    pub fn gyroid(size: Size) -> Self {
        let [xs, ys, zs] = size.0.map(|side| side as usize);
        let voxel = |index: usize| {
            let at = [(index % xs, xs), (index / xs % ys, ys), (index / xs / ys, zs)];
            let [x, y, z] = at.map(|(at, side)| 16.0 * at as f32 / (side - 1) as f32 - 8.0);
            let gyroid = x.sin() * y.cos() + y.sin() * z.cos() + z.sin() * x.cos();
            let depth = (0.5 - gyroid.abs()).min(7.7 - x.hypot(y).hypot(z));
            (128.0 + 128.0 * depth) as u8
        };
        Self { size, voxels: (0..xs * ys * zs).map(voxel).collect() }
    }
}
