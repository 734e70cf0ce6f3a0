/** The planner's WebAssembly, gzipped and in base64. `js/embed.js` generates this module when the package is built. */
declare const embedded: string;
export default embedded;
