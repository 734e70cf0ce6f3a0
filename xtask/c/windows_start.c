// The start-up code of a Windows program that is linked on Linux, for `cargo xtask test --dx12`. Rust's standard
// library for MSVC expects these symbols from Microsoft's static start-up library, which only Visual Studio has. Rust
// asks Windows for the command line itself, so `main` is given no arguments.

#include <windows.h>

int main(int count, char **arguments);

void mainCRTStartup(void) {
    ExitProcess(main(0, NULL));
}

// GCC's code calls `__main` before `main`, and code for MSVC refers to `_fltused` if it uses floats.
void __main(void) {}
int _fltused;

// These symbols mark the two ends of thread-local storage and of its list of callbacks. The linker sorts sections by
// the text after the `$`, so each pair encloses the entries of all other object files.
__attribute__((section(".tls"))) char _tls_start;
__attribute__((section(".tls$ZZZ"))) char _tls_end;
__attribute__((section(".CRT$XLA"))) PIMAGE_TLS_CALLBACK before_callbacks;
__attribute__((section(".CRT$XLZ"))) PIMAGE_TLS_CALLBACK after_callbacks;
ULONG _tls_index;

const IMAGE_TLS_DIRECTORY _tls_used = {
    .StartAddressOfRawData = (ULONG_PTR)&_tls_start,
    .EndAddressOfRawData = (ULONG_PTR)&_tls_end,
    .AddressOfIndex = (ULONG_PTR)&_tls_index,
    .AddressOfCallBacks = (ULONG_PTR)(&before_callbacks + 1),
};

// The code of a panic refers to the virtual table of C++'s `type_info`, but never calls through it.
const void *type_info_table __asm__("\"??_7type_info@@6B@\"") = NULL;

// Code for MSVC calls the stack probe `__chkstk`, which libgcc has under another name.
__asm__(".text\n.globl __chkstk\n__chkstk: jmp ___chkstk_ms");
