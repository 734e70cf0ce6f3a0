//! [`Walks`], which joins the templates in `shaders/bvh/walks` with a user's kernel.

use std::sync::Arc;

use upsweep_kernels::Error;
use upsweep_kernels::internal::naga::valid::Capabilities;
use upsweep_kernels::internal::shaders::File;
use upsweep_kernels::internal::shaders::bvh::walks as wgsl;
use upsweep_kernels::internal::{
    Composed, Reader, UserCode, Variant, is_reserved_name, refuse_built_in_names,
};

/// The file names that errors give for the user's kernel, and for the code that calls the user's functions.
const KERNEL: &str = "kernel";
const WALK: &str = "walk";

/// A template, and the WGSL around it. In that WGSL, `{hidden}` is the prefix of the template's copy, `{prefix}` that
/// of the public functions, and `{test}` the user's function.
#[derive(Debug)]
struct Template(File, &'static str);

const RAY: Template = Template(
    wgsl::ALONG_RAY,
    "fn {hidden}_users(ups_primitive: u32, ups_ray: UpsBvhRay) -> f32 { return {test}(ups_primitive, ups_ray); }
fn {prefix}_closest(ray: UpsBvhRay) -> UpsBvhFound { return {hidden}_cast(ray, false); }
fn {prefix}_any(ray: UpsBvhRay) -> UpsBvhFound { return {hidden}_cast(ray, true); }",
);
const POINT: Template = Template(
    wgsl::AROUND_POINT,
    "fn {hidden}_users(ups_primitive: u32, ups_point: vec3f) -> f32 { return {test}(ups_primitive, ups_point); }
fn {prefix}_closest(point: vec3f, most_squared: f32) -> UpsBvhFound { return {hidden}_closest(point, most_squared); }",
);
const BOX: Template = Template(
    wgsl::OVER_BOX,
    "fn {hidden}_users(ups_primitive: u32) -> bool { return {test}(ups_primitive); }
fn {prefix}_visit(lower: vec3f, upper: vec3f) { {hidden}_visit_below(lower, upper, UPS_BVH_NONE); }",
);
/// How every template reads the user's binding `{nodes}`.
const NODES: &str = "fn {hidden}_node(ups_index: u32) -> UpsBvhNode { return {nodes}[ups_index]; }
fn {hidden}_capacity() -> u32 { return arrayLength(&{nodes}); }";

/// Gives a shader of your own the walks that Upsweep's queries use, with your own test of a primitive.
///
/// Each method adds one walk, as WGSL functions whose names start with the `prefix` that you give, for which `P` stands
/// below. `nodes` names your storage binding of the type `array<UpsBvhNode>`, and `test` names your function. A walk
/// has no barrier and needs no feature, so any thread of any stage may call it. A test may call another walk, but not
/// its own.
///
/// ```
/// use upsweep_bvh::{Aabb, Bvh, Error, Gpu, Kernel, Node, Primitives, Walks};
///
/// // The tree is over the boxes of some unit spheres, and the kernel tests the spheres themselves.
/// let shader = Walks::new().ray("spheres", "nodes", "hit_sphere").shader("
///     @group(0) @binding(0) var<storage> nodes: array<UpsBvhNode>;
///     @group(0) @binding(1) var<storage> centres: array<vec4f>;
///     @group(0) @binding(2) var<storage, read_write> seen: array<u32>;
///
///     fn hit_sphere(primitive: u32, ray: UpsBvhRay) -> f32 {
///         let to_centre = centres[primitive].xyz - ray.origin;
///         let along = dot(to_centre, ray.direction);
///         let inside = 1 - dot(to_centre, to_centre) + along * along;
///         return select(-1, along - sqrt(max(inside, 0)), inside >= 0);
///     }
///
///     @compute @workgroup_size(1)
///     fn main() {
///         seen[0] = spheres_closest(UpsBvhRay(vec3f(0), 0, vec3f(0, 0, 1), 1000)).primitive;
///     }")?;
///
/// let gpu = Gpu::open_blocking()?;
/// let centres = [[0.0f32, 0.0, 9.0, 0.0], [0.9, 0.9, 3.0, 0.0], [0.0, 0.5, 6.0, 0.0]];
/// let corner = |[x, y, z, _]: [f32; 4], side: f32| [x + side, y + side, z + side];
/// let around = |centre| Aabb { lower: corner(centre, -1.0), upper: corner(centre, 1.0) };
/// let (boxes, centres) = (gpu.upload(&centres.map(around))?, gpu.upload(&centres)?);
/// let (nodes, seen) = (gpu.zeros::<Node>(6)?, gpu.zeros::<u32>(1)?);
/// gpu.run(&Bvh::new(&gpu)?.build(Primitives::boxes(&boxes), &nodes).plan()?);
/// let kernel = Kernel::new(&gpu, &shader, "main")?;
/// gpu.run(&kernel.threads(1).bind("nodes", &nodes).bind("centres", &centres).output("seen", &seen).plan()?);
/// assert_eq!(gpu.read_blocking(&seen)?, [2]);
/// # Ok::<(), Error>(())
/// ```
///
/// Your shader can also use these names. All others that start with `ups_`, `Ups` or `UPS_` are reserved.
///
/// | Name | Is |
/// |---|---|
/// | `UpsBvhNode`, `UpsBvhRay` | [`Node`](crate::Node) and [`Ray`](crate::Ray), with the same fields |
/// | `UpsBvhFound` | A walk's result: its `primitive`, and as its `distance` what your test returned for that |
/// | `UPS_BVH_NONE` | The `primitive` of a walk that has found none |
/// | `ups_bvh_ray_triangle(ray, a, b, c)` | The watertight test. Its result has `u`, `v`, and the `t` as `distance`, which is negative for a miss. |
/// | `ups_bvh_closest_on_triangle(point, a, b, c)` | The closest point, with `u`, `v` and its squared `distance` |
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Walks {
    /// Each walk's template, and its prefix, binding and test.
    walks: Vec<(&'static Template, [String; 3])>,
}

impl Walks {
    /// Starts an empty list of walks.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the walk along a ray: `P_closest(ray: UpsBvhRay) -> UpsBvhFound`, and `P_any`, which stops at its first
    /// hit.
    ///
    /// Your `test(primitive: u32, ray: UpsBvhRay) -> f32` returns the `t` of a hit, or a negative number for a miss.
    /// The ray's `t_max` is the closest hit so far, and the walk ignores a `t` outside the ray's range.
    pub fn ray(self, prefix: &str, nodes: &str, test: &str) -> Self {
        self.add(&RAY, [prefix, nodes, test])
    }

    /// Adds the walk outward from a point: `P_closest(point: vec3f, most_squared: f32) -> UpsBvhFound`, which looks no
    /// further than that squared distance.
    ///
    /// Your `test(primitive: u32, point: vec3f) -> f32` returns the squared distance to the primitive, and the walk
    /// then stops looking further away. A negative result passes the primitive over, so a test that always
    /// returns -1 sees every box within the radius.
    pub fn point(self, prefix: &str, nodes: &str, test: &str) -> Self {
        self.add(&POINT, [prefix, nodes, test])
    }

    /// Adds the walk over all that overlaps or touches a box: `P_visit(lower: vec3f, upper: vec3f)`.
    ///
    /// Your `test(primitive: u32) -> bool` handles one primitive, and returns whether the walk should go on.
    pub fn overlap(self, prefix: &str, nodes: &str, test: &str) -> Self {
        self.add(&BOX, [prefix, nodes, test])
    }

    fn add(mut self, template: &'static Template, names: [&str; 3]) -> Self {
        self.walks.push((template, names.map(Into::into)));
        self
    }

    /// Returns a complete WGSL shader, which consists of `kernel` and the walks.
    ///
    /// # Errors
    /// Fails with [`Error::InvalidArgument`] if a walk was given something that is not a name, and with
    /// [`Error::Shader`] if the shader does not compile. That error gives a line of the `kernel`, or names the `walk`
    /// if a binding or a test is missing or has the wrong type.
    pub fn shader(&self, kernel: &str) -> Result<String, Error> {
        let kernel = kernel.strip_prefix('\u{feff}').unwrap_or(kernel);
        refuse_built_in_names(&Composed::of_text(KERNEL, kernel))?;
        // If the kernel leaves a brace open, this function makes the parser fail there, and not in Upsweep's own text.
        let variant = self.variant(&format!("{kernel}\nfn ups_end_of_kernel() {{}}"), "")?;
        (Reader::NAGA.survey)(&variant.draft()?, Capabilities::all())?;
        Ok(variant.compose(false)?.source)
    }

    /// Returns the walks alone and unchecked, for you to append to a shader that is put together in some other way,
    /// such as by `upsweep-workgroup` or by an engine's preprocessor.
    ///
    /// # Errors
    /// Fails with [`Error::InvalidArgument`] if a walk was given something that is not a name.
    pub fn wgsl(&self) -> Result<String, Error> {
        Ok(self.variant("", "")?.compose(false)?.source)
    }

    fn variant(&self, kernel: &str, entry: &'static str) -> Result<Variant, Error> {
        let mut code = UserCode::default();
        code.text(KERNEL, kernel.into());
        for (index, (Template(file, glue), names)) in self.walks.iter().enumerate() {
            let hidden = format!("ups_bvh_walk{index}");
            let mut text = format!("{glue}\n{NODES}").replace("{hidden}", &hidden);
            for (argument, name) in ["prefix", "nodes", "test"].into_iter().zip(names) {
                check_name(argument, name)?;
                text = text.replace(&format!("{{{argument}}}"), name);
            }
            code.text(WALK, text);
            let given = [("test", "users"), ("node", "node"), ("capacity", "capacity")];
            let given = given.map(|(need, name)| (need.to_owned(), format!("{hidden}_{name}")));
            code.instantiate(*file, hidden, given.into());
        }
        Ok(Variant::new(wgsl::TRIANGLE, entry).user_code(Arc::new(code)))
    }
}

/// Fails unless `name` is an identifier of the user's own, which is safe to paste into WGSL.
fn check_name(argument: &'static str, name: &str) -> Result<(), Error> {
    let is_identifier = name.starts_with(|it: char| it.is_alphabetic() || it == '_')
        && name.chars().all(|it| it.is_alphanumeric() || it == '_');
    if is_identifier && !is_reserved_name(&format!("{name}_")) {
        return Ok(());
    }
    let reason = format!(
        "{name:?} is not a name of your own: use letters, digits and `_`, and not the prefix `ups`"
    );
    Err(Error::InvalidArgument { argument, reason })
}

/// Returns a sample kernel that calls every walk, so that shader validation compiles them as users get them.
pub(crate) fn variants() -> Vec<Variant> {
    let kernel = "@group(0) @binding(0) var<storage> nodes: array<UpsBvhNode>;
@group(0) @binding(1) var<storage, read_write> words: array<u32>;
fn hit(primitive: u32, ray: UpsBvhRay) -> f32 { return near_closest(ray.origin, f32(primitive)).distance; }
fn gap(primitive: u32, point: vec3f) -> f32 { return f32(words[primitive]) + point.x; }
fn mark(primitive: u32) -> bool { words[primitive] = 1u; return primitive > 0u; }
@compute @workgroup_size(64)
fn sample_walks(@builtin(global_invocation_id) id: vec3u) {
    touching_visit(vec3f(id), vec3f(id + 1u));
    words[id.x] = cast_any(UpsBvhRay(vec3f(id), 0.0, vec3f(1.0), 9.0)).primitive;
}";
    let walks = Walks::new().ray("cast", "nodes", "hit").point("near", "nodes", "gap");
    let variant = walks.overlap("touching", "nodes", "mark").variant(kernel, "sample_walks");
    vec![variant.expect("the sample's names are valid")]
}
