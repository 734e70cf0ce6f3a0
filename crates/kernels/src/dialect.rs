//! The forms that the same WGSL has to take for different shader compilers.

use upsweep_shaders::Choice;
use upsweep_shaders::workgroup::{broadcast, vote};

/// The compiler that gets a device's WGSL, as far as that changes a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// naga, on its way to SPIR-V or HLSL.
    Naga,
    /// naga, which may be on its way to Metal: natively on a Mac, in Firefox or in Deno.
    NagaForMetal,
    /// Chromium's Tint, or WebKit's compiler.
    Browser,
}

impl Dialect {
    /// The dialect of `backend`. A browser is told by its `navigator.userAgent`, since WebGPU does not
    /// name its compiler.
    pub fn of(backend: wgpu::Backend, user_agent: &str) -> Self {
        let is_on_wgpu = ["Firefox/", "Deno/"].iter().any(|name| user_agent.contains(name));
        match backend {
            wgpu::Backend::BrowserWebGpu if is_on_wgpu => Self::NagaForMetal,
            wgpu::Backend::BrowserWebGpu => Self::Browser,
            wgpu::Backend::Metal => Self::NagaForMetal,
            _ => Self::Naga,
        }
    }

    /// The broadcast and the vote that are safe in this dialect. Each file says why.
    pub(crate) fn choices(self) -> [Choice; 2] {
        match self {
            Self::Naga => [broadcast::PLAIN.into(), vote::DIRECT.into()],
            Self::NagaForMetal => [broadcast::ATOMIC.into(), vote::DIRECT.into()],
            Self::Browser => [broadcast::PLAIN.into(), vote::COPIED.into()],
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
