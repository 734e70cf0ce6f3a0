//! The GPU's work for one picture:
//!
//! 1. A build makes a tree over the mesh's indexed triangles.
//! 2. The kernel in `shade.wgsl` traces one path for each pixel, and adds its light to the pixel's sum. It walks the
//!    tree with the WGSL from [`Walks`].
//! 3. That kernel runs once for each ray of a pixel. Each run is a submit of its own, so that none takes long enough
//!    for the system to reset a slow GPU.

use anyhow::Result;
use upsweep::bvh::Node;
use upsweep::{Bvh, Gpu, Kernel, Primitives, Walks};

use crate::common::picture::Picture;
use crate::scene::{Camera, Scene};

/// Draws `scene` with so many `rays` for each pixel.
pub(crate) fn render(gpu: &Gpu, scene: &Scene, camera: Camera, rays: u32) -> Result<Picture> {
    let (vertices, indices) =
        (gpu.upload(&scene.vertices)?, gpu.upload(scene.triangles.as_flattened())?);
    let mesh = Primitives::triangles(&vertices).indexed(&indices);
    let nodes = gpu.zeros::<Node>(mesh.node_capacity())?;
    gpu.run(&Bvh::new(gpu)?.build(mesh, &nodes).plan()?);

    let wgsl =
        Walks::new().ray("scene", "nodes", "hit_triangle").shader(include_str!("shade.wgsl"))?;
    let shade = Kernel::new(gpu, &wgsl, "shade")?;
    let [width, height] = camera.size.map(|it| it as usize);
    let (camera, sums) = (gpu.upload(&[camera])?, gpu.zeros::<[f32; 2]>(width * height)?);
    let dispatch = shade.threads(width * height).bind("camera", &camera).bind("sums", &sums);
    let plan = dispatch
        .bind("nodes", &nodes)
        .bind("vertices", &vertices)
        .bind("indices", &indices)
        .plan()?;
    (0..rays).for_each(|_| gpu.run(&plan));

    let pixel = |&[light, paths]: &[f32; 2]| {
        let grey = (255.0 * (light / paths).powf(1.0 / 2.2)).round() as u8;
        [grey, grey, grey, 255]
    };
    Ok(Picture { width, height, pixels: gpu.read_blocking(&sums)?.iter().map(pixel).collect() })
}
