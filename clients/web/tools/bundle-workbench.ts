// The page of `croupier dev`. It is kept apart from the web client, so that no lobby serves it.
import { cpSync, rmSync } from "node:fs";
import { build } from "esbuild";

export async function bundleWorkbench(outdir: string): Promise<void> {
  rmSync(outdir, { recursive: true, force: true });
  cpSync("app/workbench", outdir, { recursive: true });
  cpSync("app/static/icon.svg", `${outdir}/icon.svg`);
  await build({
    entryPoints: { workbench: "app/src/workbench/main.tsx" },
    outdir,
    bundle: true,
    minify: true,
    format: "esm",
    target: ["chrome111", "firefox121", "safari16.4"],
    logLevel: "warning",
  });
}
