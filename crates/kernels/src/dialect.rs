//! Tells apart the shader compilers that need different WGSL for the same thing.
//!
//! No single way of sharing a word within a workgroup works with every compiler. So the two collectives that do so,
//! the broadcast and the vote, each have two forms, and the device's dialect chooses between them.

use upsweep_shaders::Choice;
use upsweep_shaders::workgroup::{broadcast, vote};

/// The compiler that receives a device's WGSL, as far as that changes a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// naga, translating to SPIR-V or HLSL.
    Naga,
    /// naga, where it may be translating to Metal: natively on a Mac, in Firefox or in Deno.
    NagaForMetal,
    /// Chromium's Tint, or WebKit's compiler.
    Browser,
}

impl Dialect {
    /// Returns the dialect of `backend`. WebGPU does not name its compiler, so a browser is recognised by its
    /// `navigator.userAgent`.
    pub fn of(backend: wgpu::Backend, user_agent: &str) -> Self {
        let is_on_wgpu = ["Firefox/", "Deno/"].iter().any(|name| user_agent.contains(name));
        match backend {
            wgpu::Backend::BrowserWebGpu if is_on_wgpu => Self::NagaForMetal,
            wgpu::Backend::BrowserWebGpu => Self::Browser,
            wgpu::Backend::Metal => Self::NagaForMetal,
            _ => Self::Naga,
        }
    }

    /// Returns the forms of the broadcast and the vote that are safe in this dialect. Metal's compiler may move a
    /// plain load of workgroup memory above a barrier, so it gets an atomic broadcast. Safari's
    /// `workgroupUniformLoad` takes no atomic, so browsers get a vote that first copies its outcome.
    pub(crate) fn choices(self) -> [Choice; 2] {
        match self {
            Self::Naga => [broadcast::PLAIN, vote::DIRECT],
            Self::NagaForMetal => [broadcast::ATOMIC, vote::DIRECT],
            Self::Browser => [broadcast::PLAIN, vote::COPIED],
        }
    }
}

#[test]
fn the_browsers_that_are_built_on_wgpu_get_the_forms_for_metal() {
    for (user_agent, dialect) in [
        ("Mozilla/5.0 (Macintosh; rv:153.0) Gecko/20100101 Firefox/153.0", Dialect::NagaForMetal),
        ("Deno/2.9.0", Dialect::NagaForMetal),
        ("Mozilla/5.0 (iPad) AppleWebKit/605.1.15 FxiOS/153.0 Safari/605.1.15", Dialect::Browser),
        (
            "Mozilla/5.0 (Macintosh) AppleWebKit/605.1.15 Version/26.0 Safari/605.1.15",
            Dialect::Browser,
        ),
        (
            "Mozilla/5.0 (Macintosh) AppleWebKit/537.36 Chrome/156.0.0.0 Safari/537.36",
            Dialect::Browser,
        ),
        ("", Dialect::Browser),
    ] {
        assert_eq!(Dialect::of(wgpu::Backend::BrowserWebGpu, user_agent), dialect, "{user_agent}");
    }
}
