//! The input of the example: a volume of bytes, which is read from a `.raw` file or generated.

use std::fs;
use std::path::Path;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};

/// The number of voxels along x, y and z. It is parsed from text such as `128x128x256`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Size(pub(crate) [u32; 3]);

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
    /// Finds the size in a file name such as `stent_128x128x256_uint8.raw`.
    pub(crate) fn in_name(path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let size = name.split(['_', '-', '.', ' ']).find_map(|part| part.parse().ok());
        size.with_context(|| format!("the name `{name}` has no size in it: add --size XxYxZ"))
    }

    /// Returns the total number of voxels.
    pub(crate) fn voxels(self) -> u64 {
        self.0.map(u64::from).iter().product()
    }
}

/// A 3-D grid of values.
pub(crate) struct Volume {
    pub(crate) size: Size,
    /// A byte for each voxel, with x changing fastest.
    pub(crate) voxels: Vec<u8>,
}

impl Volume {
    /// Reads a file that holds nothing but the voxels. If the file's length is wrong, the error suggests a cause.
    pub(crate) fn read(path: &Path, size @ Size([x, y, z]): Size) -> Result<Self> {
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

    /// Generates the default volume: a thickened gyroid, which is a periodic minimal surface, clipped to a ball.
    pub(crate) fn gyroid(size: Size) -> Self {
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
