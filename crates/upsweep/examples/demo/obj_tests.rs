//! Tests the OBJ reader and writer of `common/obj.rs`, on well-formed files of many kinds and on damaged ones. The
//! tests are here so that they run once, and not in every example that includes that file.

use crate::common::obj::{parse, write};

const CLEAN: &str = "v 0 0.5 -1\nv 1 2 3\nv 4 5 6\nf 1 2 3\n";
const POSITIONS: [[f64; 3]; 3] = [[0.0, 0.5, -1.0], [1.0, 2.0, 3.0], [4.0, 5.0, 6.0]];

#[test]
fn every_encoding_and_line_ending_reads_like_the_clean_file() {
    let utf16 = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(unit).collect()
    };
    let files: [Vec<u8>; 9] = [
        CLEAN.into(),
        CLEAN.replace('\n', "\r\n").into(),
        CLEAN.replace('\n', "\r").into(),
        format!("\u{feff}{CLEAN}").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        [b"# caf\xe9 in C:\\scans\\\n", CLEAN.as_bytes(), b"# end"].concat(),
        "o a\n\n  v\t0 .5 -1e0 1 0 0 # red\nvn 0 0 1\nv +1 \\\n 2 3 1.0\nv 4 5 6#\n".into(),
        format!("{CLEAN}vt 0 0\nf 1/1/1 2/1/1 3//1 -1\n").into(),
    ];
    for file in files {
        let mesh = parse(&file).unwrap();
        assert_eq!((&mesh.positions[..], mesh.may_be_truncated), (&POSITIONS[..], false));
    }
}

#[test]
fn a_bad_file_gets_a_message_that_names_the_cause() {
    let cases = [
        ("v 1 2 3\nv 1 2", "truncated in line 2: a vertex needs three"),
        ("v 1 2 3\nv 1 2 -", "truncated in line 2"),
        ("v 1 2 3\nf 1 2 3\n", "vertex 3, but there are only 1"),
        ("v 1 2 3\nf -1 -2 -3\n", "line 2: a face uses vertex -2, but only 1 come before it"),
        ("v 1 2\nv 1 2 3\n", "line 1: a vertex needs three"),
        ("\r\nv 1,5 2 3\r\n", "line 2: `1,5` is not a number"),
        ("v 1 nan 3\n", "`nan` is not a finite"),
        ("v 1 1e300 3\n", "`1e300` is not a finite"),
        ("v 1 2 3\n\0\0\0", "zero bytes"),
        ("ply\nformat ascii 1.0\n", "a PLY file"),
        ("ply\r\nformat binary_little_endian 1.0\r\n\0\0", "a PLY file"),
        ("", "no vertices"),
    ];
    for (file, cause) in cases {
        let message = format!("{:#}", parse(file.as_bytes()).unwrap_err());
        assert!(message.contains(cause), "{file:?}: {message}");
    }
}

#[test]
fn a_last_number_without_a_line_break_is_read_but_marked_as_possibly_truncated() {
    let mesh = parse(b"v 1 2 3.1").unwrap();
    assert_eq!((mesh.positions, mesh.may_be_truncated), (vec![[1.0, 2.0, 3.1]], true));
}

#[test]
fn a_written_mesh_counts_its_vertices_from_one() {
    let file = tempfile::NamedTempFile::new().unwrap();
    write(file.path(), &POSITIONS, &[[0, 1, 2]]).unwrap();
    assert_eq!(std::fs::read_to_string(file.path()).unwrap(), CLEAN);
}

#[test]
fn a_bad_face_is_reported_and_no_vertex_is_lost() {
    let mesh = parse(format!("{CLEAN}f 1 2\nf a b c\nf 1 1").as_bytes()).unwrap();
    assert_eq!(mesh.positions, POSITIONS);
    assert_eq!((mesh.bad_faces, mesh.may_be_truncated), (vec![5, 6, 7], true));
}

#[test]
fn negative_indices_and_full_corners_read_like_plain_ones() {
    for face in ["f -3 -2 -1", "f 1/1/1 2/1/1 -1/1/1", "f 1//1 -2//1 3//1"] {
        let file = CLEAN.replace("f 1 2 3", face) + "v 7 8 9\n";
        assert_eq!(parse(file.as_bytes()).unwrap().triangles, [[0, 1, 2]], "{face}");
    }
}

#[test]
fn the_triangles_of_a_concave_polygon_cover_it_exactly() {
    // This L has an area of 3. A fan from its first corner would reach outside it.
    let mesh =
        parse(b"v 2 1 5\nv 1 1 5\nv 1 2 5\nv 0 2 5\nv 0 0 5\nv 2 0 5\nf 1 2 3 4 5 6\n").unwrap();
    let area = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|it| mesh.positions[it as usize]);
        ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])).abs() / 2.0
    };
    assert_eq!(mesh.triangles.iter().map(area).sum::<f64>(), 3.0);
}
