//! Checks the renderer against a renderer on the CPU. The CPU's uses rotation matrices and finite differences, where
//! the shader uses quaternions and a derivative, so that the two are unlikely to share a mistake.

use crate::camera::Camera;
use crate::common::canvas::Canvas;
use crate::common::gpu::submit_and_wait;
use crate::common::test_devices::both_paths;
use crate::frame::Frame;
use crate::scene::{Splat, knot, parse};

const SIDE: usize = 64;

/// Returns a point's pixel coordinates and depth.
fn project(camera: &Camera, point: [f64; 3]) -> [f64; 3] {
    let [x, y, z] = [0, 1, 2].map(|axis| point[axis] - f64::from(camera.eye[axis]));
    let (sin, cos) = f64::from(camera.yaw).sin_cos();
    let depth = x * sin + z * cos;
    let pixel = |along: f64| (1.0 + f64::from(camera.focal) * along / depth) * SIDE as f64 / 2.0;
    [pixel(x * cos - z * sin), pixel(y), depth]
}

fn centre(camera: &Camera, splat: &Splat) -> [f64; 3] {
    project(camera, splat.position.map(f64::from))
}

/// Returns the indices of the splats in view, from back to front.
fn drawing_order(camera: &Camera, splats: &[Splat]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..splats.len()).collect();
    order.retain(|&index| {
        let [x, y, depth] = centre(camera, &splats[index]);
        depth > camera.near.into() && [x, y].iter().all(|at| (at / SIDE as f64 - 0.5).abs() < 0.6)
    });
    let depth = |index: &usize| centre(camera, &splats[*index])[2];
    order.sort_by(|a, b| depth(b).total_cmp(&depth(a)));
    order
}

/// Returns the xx, xy and yy of a splat's covariance on the picture, in square pixels.
fn covariance(camera: &Camera, splat: &Splat) -> [f64; 3] {
    const STEP: f64 = 1e-5;
    let [w, x, y, z] = splat.rotation.map(|part| f64::from(part) - 128.0);
    let norm = w * w + x * x + y * y + z * z;
    let axes = [
        [w * w + x * x - y * y - z * z, 2.0 * (x * y + w * z), 2.0 * (x * z - w * y)],
        [2.0 * (x * y - w * z), w * w - x * x + y * y - z * z, 2.0 * (y * z + w * x)],
        [2.0 * (x * z + w * y), 2.0 * (y * z - w * x), w * w - x * x - y * y + z * z],
    ];
    axes.iter().zip(splat.scale).fold([0.3, 0.0, 0.3], |[xx, xy, yy], (axis, scale)| {
        let moved = [0, 1, 2].map(|i| f64::from(splat.position[i]) + STEP * axis[i] / norm);
        let (from, to) = (centre(camera, splat), project(camera, moved));
        let [dx, dy] = [0, 1].map(|i| (to[i] - from[i]) / STEP * f64::from(scale));
        [xx + dx * dx, xy + dx * dy, yy + dy * dy]
    })
}

/// Blends `splats` over a white picture, in the given order.
fn paint<'a>(camera: &Camera, splats: impl Iterator<Item = &'a Splat>) -> Vec<[f64; 3]> {
    let mut pixels = vec![[255.0; 3]; SIDE * SIDE];
    for splat in splats {
        let ([x, y, _], [xx, xy, yy]) = (centre(camera, splat), covariance(camera, splat));
        for (index, pixel) in pixels.iter_mut().enumerate() {
            let (dx, dy) = ((index % SIDE) as f64 + 0.5 - x, (index / SIDE) as f64 + 0.5 - y);
            let squared = (yy * dx * dx - 2.0 * xy * dx * dy + xx * dy * dy) / (xx * yy - xy * xy);
            if squared < 9.0 {
                let alpha = f64::from(splat.colour[3]) / 255.0 * (-squared / 2.0).exp();
                *pixel =
                    [0, 1, 2].map(|i| pixel[i] + alpha * (f64::from(splat.colour[i]) - pixel[i]));
            }
        }
    }
    pixels
}

#[test]
fn one_frame_serves_every_camera_and_matches_the_cpu() {
    let splats = knot(1500);
    let outside = Camera::framing(&splats, 0.7, SIDE as u32);
    let (mut inside, mut turned_away) = (outside, outside);
    (inside.eye, inside.yaw) = ([3.1, 0.2, 0.3], -1.3);
    (turned_away.eye, turned_away.yaw) = ([0.0, 0.0, 50.0], 0.0);
    let orders = [outside, inside, turned_away].map(|it| (it, drawing_order(&it, &splats)));
    let [all, some, none] = [0, 1, 2].map(|camera| orders[camera].1.len());
    assert!(all == splats.len() && (1..all / 2).contains(&some) && none == 0, "{all} {some}");

    for gpu in both_paths() {
        let (frame, canvas) = (Frame::new(gpu, &splats).unwrap(), Canvas::new(gpu, SIDE as u32));
        for (camera, order) in &orders {
            frame.set_camera(gpu.queue(), camera).unwrap();
            submit_and_wait(gpu, |encoder| frame.record(encoder, &canvas)).unwrap();
            let draw_arguments = gpu.read_blocking(&frame.draw_arguments).unwrap();
            assert_eq!(draw_arguments, [6, order.len() as u32, 0, 0]);

            // The order must be the CPU's, except that rounding may swap splats at nearly the same depth.
            let entries = gpu.read_blocking(&frame.visible).unwrap();
            assert!(entries.is_sorted_by(|a, b| (b.depth, a.splat) < (a.depth, b.splat)));
            let depth = |index: usize| centre(camera, &splats[index])[2];
            for (entry, &expected) in entries.iter().zip(order) {
                assert!(order.contains(&(entry.splat as usize)));
                assert!((depth(entry.splat as usize) - depth(expected)).abs() < 0.01, "{entry:?}");
            }

            // The pictures cannot be equal, because the GPU rounds each pixel to a byte after every splat.
            let expected = paint(camera, entries.iter().map(|entry| &splats[entry.splat as usize]));
            let pixels = canvas.read(gpu).unwrap().pixels.into_iter().zip(expected);
            let errors =
                pixels.flat_map(|(a, b)| [0, 1, 2].map(|i| (f64::from(a[i]) - b[i]).abs()));
            let (sum, worst) =
                errors.fold((0.0, 0.0), |(sum, worst), it| (sum + it, it.max(worst)));
            let mean = sum / (3 * SIDE * SIDE) as f64;
            assert!(mean < 1.5 && worst < 12.0, "mean {mean}, worst {worst}");
        }
    }
}

#[test]
fn a_good_file_is_parsed_and_a_bad_one_gets_its_cause_named() {
    let mut splats = knot(4);
    let bytes = bytemuck::cast_slice(&splats).to_vec();
    assert_eq!(parse(&bytes).unwrap(), splats);
    splats[2].scale[1] = f32::NAN;
    splats[3].position[0] = f32::INFINITY;
    assert_eq!(
        parse(bytemuck::cast_slice(&splats)).unwrap(),
        [&splats[..2], &splats[4..]].concat()
    );
    let mut rng = fastrand::Rng::with_seed(1);
    let noise: Vec<u32> = (0..80_000).map(|_| rng.u32(..)).collect();
    let faulty: [(&[u8], _); 4] = [
        (&bytes[..100], "truncated"),
        (b"", "empty"),
        (b"ply\r\nformat binary_little_endian", "PLY"),
        (bytemuck::cast_slice(&noise), "not a .splat"),
    ];
    for (bytes, cause) in faulty {
        let error = parse(bytes).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
