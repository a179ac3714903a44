import js from "@eslint/js";

// The page scripts are joined into one, so a top-level name of one file is used by the others.
// tsc sees them together, and finds the names that are undefined.
export default [
  {
    files: ["runtime/browser/src/page/**/*.js", "tests/src/bin/drift/page/*.js", "runtime/server/src/dashboard/page/*.js", "tests/src/bin/miniwob/page/*.js", "tests/src/**/*.mjs"],
    languageOptions: { sourceType: "script" },
    rules: {
      ...js.configs.recommended.rules,
      "no-undef": "off",
      "no-redeclare": ["error", { builtinGlobals: false }],
      "no-unused-vars": ["error", { vars: "local", argsIgnorePattern: "^_" }],
      eqeqeq: ["error", "smart"],
      "no-eval": "error",
      "no-new-func": "error",
      "no-var": "error",
    },
  },
  { files: ["runtime/server/src/dashboard/page/*.js", "tests/src/bin/drift/page/*.js", "tests/src/**/*.mjs"], ignores: ["**/capture.js"], languageOptions: { sourceType: "module" } },
  { files: ["guest-sdk/**/*.js"], rules: js.configs.recommended.rules },
];
