#!/usr/bin/env node
// The `refract` command. It is the C program, with Node's files and streams.
import {readFileSync} from 'node:fs';
import {isatty} from 'node:tty';
import {disk, fileOf} from './disk.js';
import {Instance, isTrap} from './instance.js';

const STANDARD_STREAMS = [0, 1, 2];

const wasm = readFileSync(new URL('./refract.wasm', import.meta.url));
const instance = new Instance(new WebAssembly.Module(wasm), {
    id: process.pid,
    environment: Object.entries(process.env).map(([name, value]) => `${name}=${value}`),
    streams: STANDARD_STREAMS.map(number => ({...fileOf(number), isTerminal: isatty(number)})),
});
try {
    process.exitCode = instance.runCommand(['refract', ...process.argv.slice(2)], disk);
} catch (error) {
    if (!isTrap(error))
        throw error;
    console.error(`refract: error: the compiler crashed: ${error.message}`);
    process.exitCode = 1;
}
