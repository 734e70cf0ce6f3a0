//! The BVH cases of `--mesh`, with the build by the crate obvhs that the benchmark times as `cpu`.

use anyhow::{Result, ensure};
use upsweep_bvh_reference::obvhs::BvhBuildParams;
use upsweep_bvh_reference::obvhs::bvh2::builder::build_bvh2_from_tris;
use upsweep_bvh_reference::obvhs::triangle::Triangle;
use upsweep_registry::{Case, Workload};

use crate::obj::Mesh;

/// Returns the cases for `mesh`, or none if it is a cloud of points without faces.
pub(crate) fn cases(mesh: &Mesh) -> Vec<Case> {
    if mesh.triangles.is_empty() {
        return Vec::new();
    }
    let vertex = |index: u32| mesh.positions[index as usize].map(|it| it as f32);
    let cases =
        upsweep_registry::bvh_cases(mesh.triangles.iter().map(|it| it.map(vertex)).collect());
    let with_peer = |mut case: Case| {
        let make = case.workload;
        case.workload = Box::new(move |size| {
            let mut workload: Workload = make(size);
            workload.on_cpu = Some(Box::new(build));
            workload
        });
        case
    };
    cases.into_iter().map(with_peer).collect()
}

/// Builds a tree over the triangles in `bytes` with obvhs's fastest settings, which are plain PLOC.
fn build(bytes: &[u8]) -> Result<()> {
    let triangle = |bytes: &[u8; 36]| {
        let [v0, v1, v2] = bytemuck::pod_read_unaligned::<[[f32; 3]; 3]>(bytes).map(Into::into);
        Triangle { v0, v1, v2 }
    };
    let triangles = Vec::from_iter(bytes.as_chunks().0.iter().map(triangle));
    let tree =
        build_bvh2_from_tris(&triangles, BvhBuildParams::fastest_build(), &mut Default::default());
    ensure!(
        tree.primitive_indices.len() == triangles.len(),
        "wrong result: the tree lacks triangles"
    );
    Ok(())
}
