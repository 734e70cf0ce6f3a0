//! Passes the options of the operations on a BVH to the builders of `upsweep-bvh`.

use upsweep_bvh::{Bvh, ListQuery, Slice, View, Walks};
use upsweep_kernels::internal::Format;
use wasm_bindgen::prelude::*;

use crate::element::Element;
use crate::operand::Operand;
use crate::options::Options;
use crate::piece::Piece;
use crate::refusal::{Refusal, Result};
use crate::request::Request;
use crate::table::spatial::*;

/// The function that writes the WGSL of the walks that its options list.
pub(super) static WALKS: Piece<fn(&Options) -> Result<String>> = Piece::new("load_spatial");

/// Returns the WGSL of some walks, for a caller's own shader.
#[wasm_bindgen(js_name = bvhWalks)]
pub fn bvh_walks(options: JsValue) -> Result<String> {
    WALKS.get()?(&Options::new("options", options)?)
}

pub(super) fn walks(options: &Options) -> Result<String> {
    let options: BvhWalksOptions = options.read_rest()?;
    let add = |all: Walks, walk: &Walk| match walk {
        Walk::Ray(it) => all.ray(&it.prefix, &it.nodes, &it.test),
        Walk::Point(it) => all.point(&it.prefix, &it.nodes, &it.test),
        Walk::Overlap(it) => all.overlap(&it.prefix, &it.nodes, &it.test),
    };
    Ok(options.walks.iter().map(|it| &it.0).fold(Walks::new(), add).wgsl()?)
}

/// Returns the element of `size` bytes that holds only floats.
fn floats(size: u32) -> Element {
    Element::fixed(8 * u64::from(size), |class| class.holds(Format::of::<f32>()))
}

/// Returns the element of `size` bytes that holds both floats and indices, as a node or a hit does.
fn mixed(size: u64) -> Element {
    Element::fixed(8 * size, |class| class.format.bits == 32)
}

/// Makes the view of `size` bytes of coordinates in each of the `records`.
fn coordinates<'o, T>(
    request: &Request<'_>,
    records: &'o Operand,
    strided: &Strided,
    size: u32,
) -> Result<View<'o, T>> {
    let own_size = records.ty.filter(|it| it.format.is_none()).map(|it| it.size as u32);
    let stride = strided.stride.or(own_size).unwrap_or(size);
    if stride < size {
        let reason = format!("has records of {stride} bytes: make the `stride` at least {size}");
        return Err(Refusal::of(records.name, &reason));
    }
    let offset = strided.fieldOffset.unwrap_or(0);
    Ok(request.slice(records, &floats(stride))?.field(stride as usize, offset as usize))
}

/// Makes the primitives of the option `name`.
fn primitives<'o>(
    request: &Request<'_>,
    name: &str,
    given: &'o Primitives,
) -> Result<upsweep_bvh::Primitives<'o>> {
    use upsweep_bvh::Primitives as Made;
    let Primitives { strided, vertices, boxes, points, padded, indices, indexType } = given;
    let made = match (vertices, boxes, points) {
        (Some(it), ..) => Made::triangles(coordinates(request, it, strided, 12)?),
        (_, Some(it), _) if *padded => Made::padded_boxes(coordinates(request, it, strided, 32)?),
        (_, Some(it), _) => Made::boxes(coordinates(request, it, strided, 24)?),
        (.., Some(it)) => Made::points(coordinates(request, it, strided, 12)?),
        _ => {
            return Err(Refusal::of(
                name,
                "names nothing: give it `vertices`, `boxes` or `points`",
            ));
        }
    };
    let Some(indices) = indices else { return Ok(made) };
    let is_short = indices.class().is_some_and(|class| class.is_integer(16));
    Ok(match indexType.given.map_or(is_short, |it| it.size == 2) {
        true => made.indexed_u16(request.slice(indices, &Element::index(16))?),
        false => made.indexed(request.words(indices)?),
    })
}

fn nodes<'o>(request: &Request<'_>, nodes: &'o Operand) -> Result<Slice<'o>> {
    request.slice(nodes, &mixed(32))
}

fn points<'o>(request: &Request<'_>, from: &'o FromPoints) -> Result<View<'o, [f32; 3]>> {
    coordinates(request, &from.points, &from.strided, 12)
}

/// Lays out `refitBvh` if `is_refit`, and otherwise `buildBvh`.
pub(super) fn build(
    request: &Request<'_>,
    options: &BuildBvhOptions,
    is_refit: bool,
) -> Result<JsValue> {
    let (bvh, start) = (Bvh::new(request.context)?, if is_refit { Bvh::refit } else { Bvh::build });
    let primitives = primitives(request, "primitives", &options.primitives.0)?;
    let build = start(&bvh, primitives, nodes(request, &options.nodes)?);
    finish!(request, with!(build, left_out = request.maybe_words(&options.leftOut)?), options.count)
}

/// Lays out `anyHits` if `takes_any`, and otherwise `closestHits`.
pub(super) fn hits(
    request: &Request<'_>,
    options: &RayOptions,
    takes_any: bool,
) -> Result<JsValue> {
    let RayOptions { mesh, rays, hits, count } = options;
    let (bvh, start) =
        (Bvh::new(request.context)?, if takes_any { Bvh::any_hits } else { Bvh::closest_hits });
    let (nodes, triangles) =
        (nodes(request, &mesh.tree.nodes)?, primitives(request, "triangles", &mesh.triangles.0)?);
    let (rays, hits) = (request.slice(rays, &floats(32))?, request.slice(hits, &mixed(16))?);
    finish!(request, start(&bvh, nodes, triangles, rays, hits), count)
}

pub(super) fn closest_points(
    request: &Request<'_>,
    options: &ClosestPointsOptions,
) -> Result<JsValue> {
    let ClosestPointsOptions { mesh, from, closest, maxDistance, count } = options;
    let (bvh, closest) = (Bvh::new(request.context)?, request.slice(closest, &mixed(32))?);
    let (nodes, triangles) =
        (nodes(request, &mesh.tree.nodes)?, primitives(request, "triangles", &mesh.triangles.0)?);
    let query = bvh.closest_points(nodes, triangles, points(request, from)?, closest);
    finish!(request, with!(query, max_distance = maxDistance.map(|it| it as f32)), count)
}

pub(super) fn nearest(request: &Request<'_>, options: &NearestOptions) -> Result<JsValue> {
    let NearestOptions { tree, from, k, indices, distances, maxDistance, count } = options;
    let (bvh, nodes) = (Bvh::new(request.context)?, nodes(request, &tree.nodes)?);
    let query = with!(
        bvh.nearest(nodes, points(request, from)?, *k, request.words(indices)?),
        distances = request.maybe(distances, &floats(4))?,
        max_distance = maxDistance.map(|it| it as f32),
    );
    finish!(request, query, count)
}

/// The operands of every query that makes lists: the nodes, the offsets and the indices, and any total.
type ListOperands<'o> = ([Slice<'o>; 3], Option<Slice<'o>>);

fn list_operands<'o>(request: &Request<'_>, listing: &'o Listing) -> Result<ListOperands<'o>> {
    let Listing { tree, offsets, indices, total, .. } = listing;
    let slices = [nodes(request, &tree.nodes)?, request.words(offsets)?, request.words(indices)?];
    Ok((slices, request.maybe_words(total)?))
}

fn finish_lists(request: &Request<'_>, query: ListQuery<'_>, listing: &Listing) -> Result<JsValue> {
    let query =
        with!(query, owners = request.maybe_words(&listing.owners)?, clamped if listing.clamped);
    finish!(request, query, listing.count)
}

pub(super) fn within_radius(
    request: &Request<'_>,
    options: &WithinRadiusOptions,
) -> Result<JsValue> {
    let WithinRadiusOptions { listing, from, radius } = options;
    let ([nodes, offsets, indices], total) = list_operands(request, listing)?;
    let (bvh, points) = (Bvh::new(request.context)?, points(request, from)?);
    finish_lists(
        request,
        bvh.within_radius(nodes, points, *radius as f32, offsets, indices, total),
        listing,
    )
}

pub(super) fn overlaps(request: &Request<'_>, options: &OverlapsOptions) -> Result<JsValue> {
    let ([nodes, offsets, indices], total) = list_operands(request, &options.listing)?;
    let (bvh, regions) =
        (Bvh::new(request.context)?, primitives(request, "regions", &options.regions.0)?);
    finish_lists(request, bvh.overlaps(nodes, regions, offsets, indices, total), &options.listing)
}

pub(super) fn overlapping_pairs(
    request: &Request<'_>,
    options: &OverlappingPairsOptions,
) -> Result<JsValue> {
    let ([nodes, offsets, indices], total) = list_operands(request, &options.listing)?;
    let (bvh, own) =
        (Bvh::new(request.context)?, primitives(request, "primitives", &options.primitives.0)?);
    finish_lists(
        request,
        bvh.overlapping_pairs(nodes, own, offsets, indices, total),
        &options.listing,
    )
}
