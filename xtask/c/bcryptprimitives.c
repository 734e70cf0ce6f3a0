// A stand-in for Windows' bcryptprimitives.dll, for `cargo xtask test --dx12`. Rust's standard library imports its
// random bytes from that library, and Wine 8 lacks it.

#include <windows.h>

#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T size) {
    return RtlGenRandom(bytes, size);
}
