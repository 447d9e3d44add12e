// Builds the web client and the console into lobby/web, and the workbench into src/workbench/web; or into the two
// folders given.
import { cpSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { gzipSync } from "fflate";
import { bundleWorkbench } from "./bundle-workbench.ts";

const MAX_GZIPPED_BYTES = 150_000;
const outdir = process.argv[2] ?? "../../lobby/web";

rmSync(outdir, { recursive: true, force: true });
cpSync("app/static", outdir, { recursive: true });
cpSync("app/static/icon.svg", `${outdir}/console/icon.svg`);
const { metafile } = await build({
  entryPoints: { app: "app/src/main.tsx", "console/console": "app/src/console/main.tsx" },
  metafile: true,
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome111", "firefox121", "safari16.4"],
  logLevel: "warning",
});

// The page holds nothing of the AdminService, and the console has no player's connection to call with.
for (const [bundle, stranger] of Object.entries({
  "app.js": "admin_pb.ts",
  "console.js": "app/src/server.ts",
})) {
  const [, output] = Object.entries(metafile.outputs).find(([path]) => path.endsWith(`/${bundle}`)) ?? [];
  if (!output || Object.keys(output.inputs).some((path) => path.endsWith(stranger))) {
    throw new Error(`${bundle} must not import ${stranger}`);
  }
}

// The lobby serves these in the files' place. Node's own zlib gives other bytes from release to release.
for (const name of ["app.js", "app.css", "console/console.js", "console/console.css"]) {
  const file = `${outdir}/${name}`;
  writeFileSync(`${file}.gz`, gzipSync(readFileSync(file), { level: 9, mtime: 0 }));
}

await bundleWorkbench(process.argv[3] ?? "../../src/workbench/web");

const gzipped = statSync(`${outdir}/app.js.gz`).size;
console.log(`app.js: ${gzipped} bytes gzipped`);
if (gzipped > MAX_GZIPPED_BYTES) throw new Error(`app.js is over ${MAX_GZIPPED_BYTES} bytes gzipped`);
