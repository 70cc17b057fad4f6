#!/usr/bin/env node
// The npm package's command. It runs the program that was built for this machine.
"use strict";
const { spawn } = require("node:child_process");
const { existsSync } = require("node:fs");
const { constants } = require("node:os");
const { join } = require("node:path");

const machine = `${process.platform}-${process.arch}`;
const program = join(__dirname, machine, process.platform === "win32" ? "afterimage.exe" : "afterimage");
if (!existsSync(program)) {
  console.error(`There is no build for ${machine}. Install it with cargo.`);
  process.exit(2);
}
const child = spawn(program, process.argv.slice(2), { stdio: "inherit" });
// A host ends the server by a signal, on which it saves what it must.
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) process.on(signal, () => child.kill(signal));
child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
