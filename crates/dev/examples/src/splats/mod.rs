//! A Gaussian splat renderer with no read-back in its frame. [`Frame`] is the part to copy.

mod camera;
mod frame;
mod scene;

pub use camera::Camera;
pub use frame::{Entry, Frame};
pub use scene::{Splat, knot, parse};
