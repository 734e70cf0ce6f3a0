//! A random seed, for algorithms that an input could slow down if it knew their choices in advance.

/// Returns a word that differs between calls and between processes. It is not fit for cryptography.
pub fn random_word() -> u32 {
    // In a browser the standard library has no source of randomness.
    #[cfg(all(target_family = "wasm", target_os = "unknown"))]
    return (js_sys::Math::random() * f64::from(u32::MAX)) as u32;
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    {
        std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ()) as u32
    }
}
