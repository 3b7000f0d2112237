// Builds the committed bundle. File names are fixed, and the same sources give the same bytes.
import { cpSync } from "node:fs";
import { build } from "esbuild";

const outdir = "keytrack_web/static";

await build({
  entryPoints: { console: "src/console/main.tsx", work: "src/editor/main.tsx" },
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome111", "firefox132", "safari16.4"],
  logLevel: "warning",
});
cpSync("public", outdir, { recursive: true });
