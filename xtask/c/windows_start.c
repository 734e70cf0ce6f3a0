// What Rust's standard library for MSVC expects of Microsoft's static start-up library, which only
// Visual Studio has. Rust reads its arguments from Windows, so `main` needs none.

#include <windows.h>

int main(int count, char **arguments);

void mainCRTStartup(void) {
    ExitProcess(main(0, NULL));
}

// GCC has `main` called through this, and MSVC marks the use of floats with that.
void __main(void) {}
int _fltused;

// The linker sorts sections by what follows the `$`, so each pair brackets everyone's entries.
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

// A panic names the virtual table of C++'s `type_info`, and never calls through it.
const void *type_info_table __asm__("\"??_7type_info@@6B@\"") = NULL;

// The stack probe, which libgcc has under another name.
__asm__(".text\n.globl __chkstk\n__chkstk: jmp ___chkstk_ms");
