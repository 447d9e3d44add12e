// Bundles the game in the current folder with that folder's esbuild, and prints a line of JSON.
// With `watch` it prints another whenever a source changes, until its input is closed.
import { existsSync, readdirSync, watch } from "node:fs";
import { basename, dirname, join } from "node:path";

const PICTURES = [".svg", ".png", ".jpg", ".jpeg", ".webp"];
const NOT_THE_GAMES = /^(\.|node_modules$|vendor$)/;
/** The names whose change starts a new bundle. One with no ending counts, since it may be a new folder. */
const SOURCE = /^[^.#][^.]*$|^[^.#].*\.([cm]?[jt]sx?|json|css|txt|svg|png|jpe?g|webp)$/;

const mode = process.argv[1];
const print = (line) => process.stdout.write(`${JSON.stringify(line)}\n`);
const esbuild = await import("esbuild").catch(() => {
  console.error("esbuild is missing from this folder: run `npm install`");
  process.exit(1);
});

/** The folders that sources have come from, which may lie outside the game's own. */
const sourceFolders = new Set();
const named = (pattern, folder = ".") => readdirSync(folder).filter((name) => pattern.test(name));

function ownFolders(folder = ".") {
  const inner = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && !NOT_THE_GAMES.test(entry.name))
    .flatMap(({ name }) => ownFolders(join(folder, name)));
  return [folder, ...inner];
}

/** Gives the text of each output by its name, and the names that the module exports. */
async function build(entry, options) {
  const { outputFiles, metafile } = await esbuild.build({
    entryPoints: [`./${entry}`],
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
    if (!/node_modules|:/.test(input)) sourceFolders.add(dirname(input));
  }
  const texts = Object.fromEntries(outputFiles.map(({ path, text }) => [basename(path), text]));
  return { texts, exported: metafile.outputs["bundle.js"].exports };
}

async function rules(entry) {
  const { texts, exported } = await build(entry, {
    platform: "neutral",
    mainFields: ["module", "main"],
    target: "es2023",
    sourcemap: "external",
    sourcesContent: false,
  });
  if (!exported.includes("default")) throw new Error(`${entry} needs \`export default defineGame({ … })\``);
  const { sources, mappings } = JSON.parse(texts["bundle.js.map"]);
  return { rules: texts["bundle.js"], sourceMap: JSON.stringify({ version: 3, sources, mappings }) };
}

async function page(entry) {
  const { texts, exported } = await build(entry, {
    minify: true,
    target: ["chrome111", "firefox121", "safari16.4"],
    loader: Object.fromEntries(PICTURES.map((ending) => [ending, "dataurl"])),
    sourcemap: mode === "watch" && "external",
  });
  if (!exported.includes("default")) throw new Error(`${entry} needs \`export default definePage({ … })\``);
  const { "bundle.js": js, "bundle.css": css, "bundle.js.map": map } = texts;
  return {
    page: css ? `${js}const pageStyles=${JSON.stringify(css)};export{pageStyles as css};\n` : js,
    pageMap:
      map && `//# sourceMappingURL=data:application/json;base64,${Buffer.from(map).toString("base64")}\n`,
  };
}

/** Gives a file name for the bundled test, and its code. */
async function test(entry) {
  const { texts } = await build(entry, { platform: "node", sourcemap: "inline" });
  return [encodeURIComponent(entry).replaceAll("%", "_"), texts["bundle.js"]];
}

const testFiles = () =>
  ownFolders().flatMap((folder) => named(/\.test\.[jt]sx?$/, folder).map((name) => join(folder, name)));

async function bundle() {
  try {
    const [rulesEntry = "rules.ts"] = named(/^rules\.[jt]s$/);
    const [pageEntry] = named(/^page\.[jt]sx?$/);
    print({
      ...(await rules(rulesEntry)),
      ...(pageEntry && (await page(pageEntry))),
      tests: mode === "test" ? await Promise.all(testFiles().map(test)) : [],
    });
  } catch (thrown) {
    const lines = thrown.errors?.map(({ text, location: at }) => {
      if (at) sourceFolders.add(dirname(at.file));
      return at ? `${text}\n    at ${at.file}:${at.line}` : text;
    });
    print({ error: lines?.join("\n") ?? thrown.message });
  }
}

function bundleOnEachSave() {
  let watchers = [];
  let timer;
  let latest = Promise.resolve();

  // One save causes several changes, so bundling waits until they stop.
  function onChange(_, name) {
    if (name && !SOURCE.test(name)) return;
    clearTimeout(timer);
    timer = setTimeout(() => {
      latest = latest.then(watchFolders).then(bundle).then(watchFolders);
    }, 30);
  }

  // Folders are watched, since an editor may save a file by replacing it. They are watched afresh
  // each time, since Git may replace a folder too.
  function watchFolders() {
    const earlier = watchers;
    const folders = [...new Set([...ownFolders(), ...sourceFolders])].filter(existsSync);
    watchers = folders.map((folder) => watch(folder, onChange));
    for (const watcher of earlier) watcher.close();
  }

  watchFolders();
  latest = bundle().then(watchFolders);
  process.stdin.on("end", () => process.exit()).resume();
}

if (mode === "watch") bundleOnEachSave();
else await bundle();
