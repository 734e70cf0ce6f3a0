//! Reads the vertices and the faces of a Wavefront OBJ file, and writes a mesh as one.
//!
//! The usual mesh loaders drop every vertex that no face uses, and a scanned point cloud may have no faces at all,
//! so the examples have a reader of their own. Upsweep's benchmark includes this file too, so it must not use the
//! other helpers.

#![allow(dead_code, reason = "each example uses only part of this file")]

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

/// The geometry of a file, and the signs of damage that were found on the way.
#[derive(Debug)]
pub(crate) struct Mesh {
    /// The positions, in the file's order.
    pub(crate) positions: Vec<[f64; 3]>,
    /// The faces, cut into triangles. Their indices count from 0.
    pub(crate) triangles: Vec<[u32; 3]>,
    /// Whether the file ends in a line of numbers without a line break. The last number may then have lost digits.
    pub(crate) may_be_truncated: bool,
    /// The line numbers of the faces that do not have three or more valid vertex indices.
    pub(crate) bad_faces: Vec<usize>,
}

/// Reads the file at `path`. Prints a warning if the file may be truncated or has malformed faces.
pub(crate) fn read(path: &Path) -> Result<Mesh> {
    let name = path.display();
    let bytes = fs::read(path).with_context(|| format!("cannot read {name}"))?;
    let mesh = parse(&bytes).with_context(|| name.to_string())?;
    if mesh.may_be_truncated {
        eprintln!("warning: {name} ends without a line break, so it may be truncated");
    }
    if let [first, ..] = mesh.bad_faces[..] {
        let count = mesh.bad_faces.len();
        eprintln!(
            "warning: {name}: skipped {count} faces without three vertex indices, the first in line {first}"
        );
    }
    Ok(mesh)
}

/// Parses the `v` and `f` lines of a file, ignoring any weight or colour after a position. A face that uses a missing
/// vertex is an error, because it shows that part of the file has been lost.
pub(crate) fn parse(bytes: &[u8]) -> Result<Mesh> {
    // Scanned clouds often come as PLY, so that mistake gets its own message.
    let is_ply = bytes.starts_with(b"ply\n") || bytes.starts_with(b"ply\r");
    ensure!(!is_ply, "this is a PLY file: convert it to OBJ");
    // `decode` switches to UTF-16 if a byte-order mark says so. It replaces bytes that are not valid, so names and
    // comments may be in any encoding.
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    ensure!(!text.contains('\0'), "it has zero bytes, so it is damaged or is not an OBJ file");
    // A file that was made by concatenating others can have byte-order marks in the middle too.
    let text = text.replace('\u{feff}', "").replace("\r\n", "\n").replace('\r', "\n");
    let (mut positions, mut faces, mut bad_faces) = (Vec::new(), Vec::new(), Vec::new());
    let mut may_be_truncated = false;
    let (mut statement, mut lines) = (String::new(), (1..).zip(text.split('\n')).peekable());
    while let Some((number, line)) = lines.next() {
        // The text after the last line break is empty, unless the file was cut off within a line.
        let is_unterminated = lines.peek().is_none();
        let code = line.split('#').next().unwrap_or_default().trim_end();
        // A backslash at the end of a line continues the statement in the next line.
        if let Some(start) = code.strip_suffix('\\').filter(|_| !is_unterminated) {
            statement.extend([start, " "]);
            continue;
        }
        statement.push_str(code);
        let mut fields = statement.split_whitespace();
        let keyword = fields.next();
        let result = match keyword {
            Some("v") => parse_position(fields).map(|it| positions.push(it)),
            Some("f") => parse_face(fields, positions.len()).map(|face| match face {
                Some(face) => faces.push(face),
                None => bad_faces.push(number),
            }),
            _ => Ok(()),
        };
        result.with_context(|| match is_unterminated {
            true => format!("the file is truncated in line {number}"),
            false => format!("line {number}"),
        })?;
        may_be_truncated = is_unterminated && matches!(keyword, Some("v" | "vn" | "vt" | "f"));
        statement.clear();
    }
    let count = positions.len();
    ensure!(count > 0, "it has no vertices: an OBJ file has lines such as `v 0.5 1 2`");
    let highest_index = faces.iter().flatten().max().map_or(0, |&index| index + 1);
    ensure!(
        highest_index <= count,
        "a face uses vertex {highest_index}, but there are only {count}: the file is truncated or has lost lines"
    );
    let triangles = faces.iter().flat_map(|face| triangulate(face, &positions)).collect();
    Ok(Mesh { positions, triangles, may_be_truncated, bad_faces })
}

/// Parses the first three fields of a `v` line.
fn parse_position<'a>(mut fields: impl Iterator<Item = &'a str>) -> Result<[f64; 3]> {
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

/// Returns the vertices of an `f` line, counted from 0. A corner is `vertex/texture/normal`, and a negative vertex
/// counts back from the `earlier` ones. Returns `None` if there are fewer than three corners, or if one has no vertex
/// index.
fn parse_face<'a>(
    corners: impl Iterator<Item = &'a str>,
    earlier: usize,
) -> Result<Option<Vec<usize>>> {
    let indices =
        corners.map(|corner| corner.split('/').next()?.parse().ok().filter(|&it| it != 0));
    let indices: Option<Vec<isize>> = indices.collect();
    let resolve = |index: isize| {
        let from_zero =
            if index > 0 { Some(index as usize - 1) } else { earlier.checked_add_signed(index) };
        from_zero.with_context(|| {
            format!("a face uses vertex {index}, but only {earlier} come before it")
        })
    };
    indices.filter(|it| it.len() >= 3).map(|it| it.into_iter().map(resolve).collect()).transpose()
}

/// Cuts a polygon, which may be concave, into triangles. One without area gives none, unless it is a triangle already.
fn triangulate(face: &[usize], positions: &[[f64; 3]]) -> Vec<[u32; 3]> {
    let mut corners = vec![0, 1, 2];
    if face.len() > 3 {
        let (outline, mut flat) =
            (Vec::from_iter(face.iter().map(|&it| positions[it])), Vec::new());
        earcut::utils3d::project3d_to_2d(&outline, outline.len(), &mut flat);
        earcut::Earcut::new().earcut(flat, &[], &mut corners);
    }
    corners.as_chunks().0.iter().map(|triangle| triangle.map(|it: usize| face[it] as u32)).collect()
}

/// Writes a mesh. The indices in `triangles` count from 0, and are written counting from 1, as the format asks.
pub(crate) fn write<T: Display>(
    path: &Path,
    vertices: &[[T; 3]],
    triangles: &[[u32; 3]],
) -> Result<()> {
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
