import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      // tsc checks this, and knows Node's globals.
      "no-undef": "off",
    },
  },
];
