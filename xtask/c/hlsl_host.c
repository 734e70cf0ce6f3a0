// hlsl_host.exe TARGET ENTRY FILE: compiles HLSL as a release build of wgpu does, with the
// d3dcompiler_47.dll (for cs_5_1) or the dxcompiler.dll beside this program.

#define COBJMACROS
#include <d3dcompiler.h>
#include <stdio.h>
#include <windows.h>

// MinGW has no dxcapi.h, so DXC's interfaces are declared here, each only as far as the last method that is called.
// An IDxcBlob starts with the same methods as an ID3DBlob, so that type stands in for it.
typedef struct {
    const void *bytes;
    SIZE_T size;
    UINT encoding;
} DxcBuffer;

typedef const struct DxcResultMethods {
    void *unknown[3];
    HRESULT (*get_status)(void *self, HRESULT *status);
    void *get_result;
    HRESULT (*get_error_buffer)(void *self, ID3DBlob **errors);
} *DxcResult;

typedef const struct DxcCompilerMethods {
    void *unknown[3];
    HRESULT (*compile)(void *self, const DxcBuffer *source, LPCWSTR *arguments, UINT count,
                       void *include_handler, const GUID *result_interface, DxcResult **result);
} *DxcCompiler;

typedef HRESULT (*DxcCreateInstance)(const GUID *class, const GUID *interface_id, DxcCompiler **made);

static const GUID COMPILER_CLASS = {0x73e22d93, 0xe6ce, 0x47f3, {0xb5, 0xbf, 0xf0, 0x66, 0x4f, 0x39, 0xc1, 0xb0}};
static const GUID COMPILER_3 = {0x228b4687, 0x5a6a, 0x4730, {0x90, 0x0c, 0x97, 0x02, 0xb2, 0x20, 0x3f, 0x54}};
static const GUID OPERATION_RESULT = {0xcedb484a, 0xd4e9, 0x445a, {0xb9, 0x91, 0xca, 0x21, 0xca, 0x15, 0x7d, 0xc2}};

static void require(BOOL holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "error: cannot %s\n", what);
        exit(2);
    }
}

static void *load(const char *library, const char *function) {
    void *found = (void *)GetProcAddress(LoadLibraryA(library), function);
    require(found != NULL, "load the compiler");
    return found;
}

static HRESULT with_fxc(const DxcBuffer *source, const char *target, const char *entry, ID3DBlob **errors) {
    pD3DCompile compile = load("d3dcompiler_47.dll", "D3DCompile");
    ID3DBlob *code;
    return compile(source->bytes, source->size, entry, NULL, NULL, entry, target,
                   D3DCOMPILE_ENABLE_STRICTNESS, 0, &code, errors);
}

static HRESULT with_dxc(const DxcBuffer *source, const char *target, const char *entry, ID3DBlob **errors) {
    DxcCreateInstance create = load("dxcompiler.dll", "DxcCreateInstance");
    DxcCompiler *compiler;
    require(SUCCEEDED(create(&COMPILER_CLASS, &COMPILER_3, &compiler)), "create the compiler");

    WCHAR wide_target[16] = {0}, wide_entry[256] = {0};
    mbstowcs(wide_target, target, ARRAYSIZE(wide_target) - 1);
    mbstowcs(wide_entry, entry, ARRAYSIZE(wide_entry) - 1);
    LPCWSTR arguments[] = {L"-E", wide_entry, L"-T", wide_target, L"-HV", L"2018", L"-no-warnings", L"-Ges"};
    DxcResult *result;
    HRESULT status = (*compiler)->compile(compiler, source, arguments, ARRAYSIZE(arguments), NULL,
                                          &OPERATION_RESULT, &result);
    require(SUCCEEDED(status), "run the compiler");
    (*result)->get_status(result, &status);
    (*result)->get_error_buffer(result, errors);
    return status;
}

int main(int count, char **arguments) {
    require(count == 4, "run without TARGET ENTRY FILE");
    HANDLE file = CreateFileA(arguments[3], GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL);
    HANDLE mapping = CreateFileMappingA(file, NULL, PAGE_READONLY, 0, 0, NULL);
    DxcBuffer source = {MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0), GetFileSize(file, NULL), CP_UTF8};
    require(source.bytes != NULL, "read the source");

    ID3DBlob *errors = NULL;
    BOOL is_fxc = strcmp(arguments[1], "cs_5_1") == 0;
    HRESULT status = (is_fxc ? with_fxc : with_dxc)(&source, arguments[1], arguments[2], &errors);
    if (FAILED(status) && errors != NULL) {
        fprintf(stderr, "%.*s", (int)ID3D10Blob_GetBufferSize(errors), (char *)ID3D10Blob_GetBufferPointer(errors));
    }
    // A compile error exits with 3, because Wine exits with 1 when it cannot start a program.
    return FAILED(status) ? 3 : 0;
}
