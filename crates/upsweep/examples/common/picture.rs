//! An image in host memory, which can be saved as a PNG file.

#![allow(dead_code, reason = "each example uses only part of this file")]

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use anyhow::{Context, Result};

/// An sRGB picture.
#[derive(Clone, Debug)]
pub(crate) struct Picture {
    pub(crate) width: usize,
    pub(crate) height: usize,
    /// Each pixel's red, green, blue and alpha, row by row from the top.
    pub(crate) pixels: Vec<[u8; 4]>,
}

impl Picture {
    /// Makes a picture of one colour.
    pub(crate) fn filled(width: usize, height: usize, colour: [u8; 4]) -> Self {
        Self { width, height, pixels: vec![colour; width * height] }
    }

    /// Joins this picture and `right` side by side. The two must have the same height.
    pub(crate) fn beside(&self, right: &Self) -> Self {
        let rows = self.pixels.chunks(self.width).zip(right.pixels.chunks(right.width));
        let pixels = rows.flat_map(|(left, right)| left.iter().chain(right)).copied().collect();
        Self { width: self.width + right.width, height: self.height, pixels }
    }

    /// Writes a PNG file.
    pub(crate) fn save(&self, path: &Path) -> Result<()> {
        let write = || {
            let file = BufWriter::new(File::create(path)?);
            let mut encoder = png::Encoder::new(file, self.width as u32, self.height as u32);
            encoder.set_color(png::ColorType::Rgba);
            encoder.set_compression(png::Compression::Fast);
            let mut writer = encoder.write_header()?;
            writer.write_image_data(self.pixels.as_flattened())?;
            writer.finish()
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }
}
