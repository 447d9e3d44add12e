// Bundles the game in the current folder with that folder's esbuild, and prints a line of JSON.
// With `watch` it prints another whenever a source changes, until its input is closed.
import { readdirSync, watch } from "node:fs";
import { dirname } from "node:path";

const mode = process.argv[1];
const print = (line) => process.stdout.write(`${JSON.stringify(line)}\n`);
const esbuild = await import("esbuild").catch(() => {
  console.error("esbuild is missing from this folder: run `npm install`");
  process.exit(1);
});

const folders = new Set(["."]);
const named = (pattern) => readdirSync(".").filter((name) => pattern.test(name));

/** Gives the text of each output by its ending. */
async function build(entry, options) {
  const { outputFiles, metafile } = await esbuild.build({
    entryPoints: [entry],
    outfile: "bundle.js",
    bundle: true,
    write: false,
    metafile: true,
    format: "esm",
    charset: "utf8",
    logLevel: "silent",
    define: { "process.env.NODE_ENV": '"production"' },
    ...options,
  });
  for (const input of Object.keys(metafile.inputs)) {
    if (!/node_modules|:/.test(input)) folders.add(dirname(input));
  }
  return Object.fromEntries(outputFiles.map(({ path, text }) => [path.split(".").at(-1), text]));
}

async function rules(entry) {
  const { js, map } = await build(entry, {
    platform: "neutral",
    mainFields: ["module", "main"],
    target: "es2023",
    sourcemap: "external",
    sourcesContent: false,
  });
  const { sources, mappings } = JSON.parse(map);
  return { rules: js, sourceMap: JSON.stringify({ version: 3, sources, mappings }) };
}

async function page(entry) {
  const pictures = [".svg", ".png", ".jpg", ".webp"].map((ending) => [ending, "dataurl"]);
  const { js, css } = await build(entry, {
    minify: true,
    target: ["chrome111", "firefox121", "safari16.4"],
    loader: Object.fromEntries(pictures),
  });
  return css ? `${js}const pageStyles=${JSON.stringify(css)};export{pageStyles as css};\n` : js;
}

async function test(entry) {
  return [entry, (await build(entry, { platform: "node", sourcemap: "inline" })).js];
}

async function bundle() {
  try {
    const [[rulesEntry], [pageEntry]] = [named(/^rules\.[jt]s$/), named(/^page\.[jt]sx?$/)];
    const tests = mode === "test" ? named(/\.test\.[jt]s$/) : [];
    print({
      ...(await rules(rulesEntry ?? "./rules.ts")),
      page: pageEntry && (await page(pageEntry)),
      tests: await Promise.all(tests.map(test)),
    });
  } catch (thrown) {
    const lines = thrown.errors?.map(({ text, location: at }) => {
      if (at) folders.add(dirname(at.file));
      return at ? `${text}\n    at ${at.file}:${at.line}` : text;
    });
    print({ error: lines?.join("\n") ?? String(thrown) });
  }
}

await bundle();
if (mode === "watch") {
  const watched = new Set();
  let [timer, latest] = [undefined, Promise.resolve()];
  // Folders are watched, since an editor may save a file by replacing it. One save is several changes.
  function watchFolders() {
    for (const folder of [...folders].filter((it) => !watched.has(it))) {
      watched.add(folder);
      watch(folder, (_, name) => {
        if (!/^[^.#].*\.([cm]?[jt]sx?|json|css|txt|svg|png|jpg|webp)$/.test(name ?? "any.ts")) return;
        clearTimeout(timer);
        timer = setTimeout(() => {
          latest = latest.then(bundle).then(watchFolders);
        }, 30);
      });
    }
  }
  watchFolders();
  process.stdin.on("end", () => process.exit()).resume();
}
