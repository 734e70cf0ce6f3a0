//! Wavefront OBJ files. Mesh loaders drop the vertices that no face uses, which in a scan may be
//! all of them, so the vertices are read here.

use std::fmt::Display;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

/// The vertices of a file.
#[derive(Debug)]
pub struct Vertices {
    /// In the file's order.
    pub positions: Vec<[f64; 3]>,
    /// Whether the file stops within a line of numbers, whose last may have lost digits.
    pub may_be_truncated: bool,
    /// The lines of the faces that lack three vertex indices.
    pub bad_faces: Vec<usize>,
}

/// The vertices of the file at `path`, with a warning if it may be truncated or has bad faces.
pub fn read_vertices(path: &Path) -> Result<Vec<[f64; 3]>> {
    let name = path.display();
    let vertices = parse_vertices(&crate::read_file(path)?).with_context(|| name.to_string())?;
    if vertices.may_be_truncated {
        eprintln!("warning: {name} ends without a line break, so it may be truncated");
    }
    if let [first, ..] = vertices.bad_faces[..] {
        let count = vertices.bad_faces.len();
        eprintln!(
            "warning: {name}: skipped {count} faces without three vertex indices, the first in line {first}"
        );
    }
    Ok(vertices.positions)
}

/// Reads the `v` lines, without their weights or colours. Faces are only checked, since they show
/// when part of a file is missing.
pub fn parse_vertices(bytes: &[u8]) -> Result<Vertices> {
    ensure!(!crate::is_ply(bytes), "this is a PLY file: convert it to OBJ");
    // Names and comments may be in any encoding.
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    ensure!(!text.contains('\0'), "it has zero bytes, so it is damaged or is not an OBJ file");
    // Files that were joined have a byte-order mark in the middle too.
    let text = text.replace('\u{feff}', "").replace("\r\n", "\n").replace('\r', "\n");
    let mut bad_faces = Vec::new();
    let mut positions = Vec::new();
    let (mut highest_index, mut may_be_truncated) = (0, false);
    let (mut statement, mut lines) = (String::new(), (1..).zip(text.split('\n')).peekable());
    while let Some((number, line)) = lines.next() {
        let is_cut = lines.peek().is_none();
        let code = line.split('#').next().unwrap_or_default().trim_end();
        if let Some(start) = code.strip_suffix('\\').filter(|_| !is_cut) {
            statement.extend([start, " "]);
            continue;
        }
        statement.push_str(code);
        let mut fields = statement.split_whitespace();
        let keyword = fields.next();
        let outcome = match keyword {
            Some("v") => position(fields).map(|it| positions.push(it)),
            Some("f") => {
                let highest = highest_of_face(fields);
                bad_faces.extend(highest.is_none().then_some(number));
                highest_index = highest_index.max(highest.unwrap_or(0));
                Ok(())
            }
            _ => Ok(()),
        };
        outcome.with_context(|| match is_cut {
            true => format!("the file is truncated in line {number}"),
            false => format!("line {number}"),
        })?;
        may_be_truncated = is_cut && matches!(keyword, Some("v" | "vn" | "vt" | "f"));
        statement.clear();
    }
    let count = positions.len();
    ensure!(count > 0, "it has no vertices: an OBJ file has lines such as `v 0.5 1 2`");
    ensure!(
        highest_index <= count as i64,
        "a face uses vertex {highest_index}, but there are only {count}: the file is truncated or has lost lines"
    );
    Ok(Vertices { positions, may_be_truncated, bad_faces })
}

fn position<'a>(mut fields: impl Iterator<Item = &'a str>) -> Result<[f64; 3]> {
    let mut coordinate = || {
        let field = fields.next().context("a vertex needs three coordinates")?;
        match field.parse::<f64>() {
            Ok(value) if (value as f32).is_finite() => Ok(value),
            Ok(_) => bail!("the coordinate `{field:.40}` is not a finite 32-bit float"),
            Err(_) => bail!("`{field:.40}` is not a number: write `-1.5`, with spaces between"),
        }
    };
    Ok([coordinate()?, coordinate()?, coordinate()?])
}

/// None unless it has three corners or more, each with an index.
fn highest_of_face<'a>(corners: impl Iterator<Item = &'a str>) -> Option<i64> {
    let indices = corners.map(|corner| corner.split('/').next()?.parse().ok());
    let indices: Vec<i64> = indices.collect::<Option<_>>()?;
    indices.get(2).and(indices.iter().copied().max())
}

/// Writes vertices, and triangles whose indices count from 0.
pub fn write<T: Display>(path: &Path, vertices: &[[T; 3]], triangles: &[[u32; 3]]) -> Result<()> {
    let write = || {
        let mut file = BufWriter::new(File::create(path)?);
        for [x, y, z] in vertices {
            writeln!(file, "v {x} {y} {z}")?;
        }
        for [a, b, c] in triangles {
            writeln!(file, "f {} {} {}", a + 1, b + 1, c + 1)?;
        }
        file.flush()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
