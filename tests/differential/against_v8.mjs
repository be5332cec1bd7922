// Compares Oribi's engines with each other and with V8, on modules that binaryen makes of random bytes.
// usage: node --wasm-allow-mixed-eh-for-testing against_v8.mjs TRANSCRIBE WASM_OPT FIRST_SEED COUNT
// TRANSCRIBE is the program of that name in the build. A module on which they differ stays in the current folder.
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";

const FEATURES = [
  ...["sign-ext", "nontrapping-float-to-int", "multivalue", "bulk-memory", "mutable-globals", "reference-types", "simd"],
  ...["tail-call", "exception-handling", "extended-const", "gc", "threads"],
].map((name) => `--enable-${name}`);
const BATCH = 50;

const [transcribe, wasmOpt, first, count] = process.argv.slice(2);

// JavaScript cannot be given a vector.
const LOG_HALVES = `(module (import "js" "log" (func $log (param i64 i64)))
  (func (export "log") (param v128) (call $log (i64x2.extract_lane 0 (local.get 0)) (i64x2.extract_lane 1 (local.get 0)))))`;
const logHalves = new WebAssembly.Module(execFileSync(wasmOpt, ["-", "-q", ...FEATURES, "-o", "-"], { input: LOG_HALVES }));

/** @param {number} seed @returns {string} the module's file */
function generate(seed) {
  const file = `ttf-${seed}.wasm`;
  const outputLength = 2000 << seed % 5;
  writeFileSync(file, createHash("shake256", { outputLength }).update(String(seed)).digest());
  // Engines may differ in the bits of a NaN, so none is made.
  execFileSync(wasmOpt, [file, "-ttf", "--denan", ...FEATURES, "-o", file], { stdio: "pipe" });
  return file;
}

/** @param {unknown} value @param {string} type @returns {string} as transcribe shows it */
function show(value, type) {
  if (type === "f32" || type === "f64")
    return Number.isNaN(value) ? "nan" : String(new BigUint64Array(new Float64Array([Number(value)]).buffer)[0]);
  return value === null || typeof value === "number" || typeof value === "bigint" ? String(value) : typeof value;
}

/** @param {() => string} run @returns {string} the line for how it ends */
function endingOf(run) {
  try {
    return run();
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError) return "trap";
    if (error instanceof WebAssembly.Exception) return "exception";
    throw error;
  }
}

/** @param {string} file @param {string[]} calls transcribe's lines for them @returns {string[]} V8's transcript */
function replay(file, calls) {
  const lines = [];
  const module = new WebAssembly.Module(readFileSync(file));
  const imports = {};
  for (const { module: from, name } of WebAssembly.Module.imports(module))
    (imports[from] ??= {})[name] = (...values) => {
      lines.push(...values.map((value) => `log ${show(value, name.slice(-3))}`));
      return null;
    };
  const support = imports["fuzzing-support"];
  support["log-v128"] = new WebAssembly.Instance(logHalves, { js: { log: support["log-v128"] } }).exports.log;
  let exports = null;
  lines.push(endingOf(() => (({ exports } = new WebAssembly.Instance(module, imports)), "results")));
  for (const call of exports ? calls : []) {
    lines.push(call);
    const [, name, ...lists] = call.split(" ");
    const [params, results] = lists.map((list) => list.split(",").filter(Boolean));
    const ending = endingOf(() => {
      const given = exports[name](...params.map((type) => (type === "i64" ? 0n : type.endsWith("ref") ? null : 0)));
      return ["results", ...results.map((type, i) => show(results.length > 1 ? given[i] : given, type))].join(" ");
    });
    lines.push(ending);
  }
  return lines;
}

let differing = 0;
let calls = 0;
let invalid = 0;
for (let done = 0; done < Number(count); done += BATCH) {
  const files = Array.from({ length: Math.min(BATCH, Number(count) - done) }, (_, i) => generate(Number(first) + done + i));
  const { error, stdout, stderr } = spawnSync(transcribe, files, { encoding: "utf8", maxBuffer: 1 << 30 });
  if (error) throw error;
  const transcripts = new Map(
    stdout.split(/^module /m).map((text) => text.trimEnd().split("\n")).map(([file, ...lines]) => [file, lines]),
  );
  for (const file of files) {
    // Now and then binaryen writes a module that is invalid, and both must say so.
    if (!WebAssembly.validate(readFileSync(file)) && stderr.includes(`${file}: invalid module`)) {
      ++invalid;
      rmSync(file);
      continue;
    }
    const ours = transcripts.get(file) ?? [];
    const made = ours.filter((line) => line.startsWith("call "));
    const theirs = replay(file, made);
    const at = theirs.findIndex((line, i) => line !== ours[i]);
    calls += made.length;
    if (at === -1 && ours.length === theirs.length && !stderr.includes(`${file}:`)) {
      rmSync(file);
      continue;
    }
    ++differing;
    console.log(`${file} differs at line ${at}: '${ours[at]}' from Oribi, and '${theirs[at]}' from V8`);
    console.log(stderr.split("\n").filter((line) => line.startsWith(`${file}:`)).join(""));
  }
}
console.log(`${count} modules, ${invalid} of them invalid; ${calls} calls; ${differing} differ`);
process.exitCode = differing === 0 ? 0 : 1;
