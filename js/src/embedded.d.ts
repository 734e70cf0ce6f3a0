/** The planner's WebAssembly, gzipped and in base64. `embed.js` writes the module. */
declare const embedded: string;
export default embedded;
