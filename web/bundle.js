// usage: node bundle.js page|tests FOLDER
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { argv } from "node:process";
import { buildSync } from "esbuild";

function minified(entry) {
  const options = { bundle: true, minify: true, write: false, legalComments: "none" };
  return buildSync({ entryPoints: [entry], target: "es2022", ...options }).outputFiles[0].text;
}

function licences() {
  const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
  return Object.entries(packages)
    .filter(([folder, { dev }]) => folder && !dev)
    .map(([folder]) => {
      const name = folder.replace("node_modules/", "");
      return `/* ${name}\n${readFileSync(join(folder, "LICENSE"), "utf8")}*/\n`;
    })
    .join("");
}

function hash(text) {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

function page(folder) {
  const script = (licences() + minified("src/main.ts")).replaceAll("\r", "");
  const style = minified("src/style/index.css");
  const policy = [
    "default-src 'none'",
    `script-src ${hash(script)} 'wasm-unsafe-eval'`,
    `style-src ${hash(style)}`,
    "img-src data:",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
  const parts = { policy, style: `<style>${style}</style>`, script: `<script>${script}</script>` };
  const template = readFileSync("src/page.html", "utf8");
  writeFileSync(
    join(folder, "page.html"),
    template.replace(/\{\{(\w+)\}\}/g, (_, name) => parts[name]),
  );
}

function tests(folder) {
  const programs = readdirSync("tests").filter((name) => /\.(test|bench)\.ts$/.test(name));
  buildSync({
    entryPoints: programs.map((name) => join("tests", name)),
    bundle: true,
    platform: "node",
    packages: "external",
    outdir: folder,
    outExtension: { ".js": ".cjs" },
  });
}

({ page, tests })[argv[2]](argv[3]);
