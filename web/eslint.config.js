import js from "@eslint/js";
import typescript from "typescript-eslint";

// Names from the profiled program must stay text, so nothing may parse markup.
const parsesMarkup = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  js.configs.recommended,
  ...typescript.configs.strict,
  ...typescript.configs.stylistic,
  {
    rules: {
      eqeqeq: "error",
      "no-restricted-properties": ["error", ...parsesMarkup.map((property) => ({ property }))],
    },
  },
];
