// What `import … from "refrain"` gives.

export { expect } from "refrain:expect";
