// Gives Node the `navigator.gpu` and the globals of a browser, from Dawn. Import this before the libraries.

import { create, globals } from "webgpu";

// Turn off only the rounding of timestamps. The bounds checks that a browser adds to shaders stay on.
const gpu = create(["disable-dawn-features=timestamp_quantization"]);
Object.assign(globalThis, globals);
Object.defineProperty(globalThis, "navigator", { value: { gpu, userAgent: "" } });
