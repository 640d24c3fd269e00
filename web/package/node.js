// The package's entry in Node, where a compile may read the disk.
import {readFile} from 'node:fs/promises';
import {Compiler, compileModule} from './compiler.js';
import {disk} from './disk.js';

/** @type {typeof import('./index.js').createCompiler} */
export async function createCompiler({wasm = new URL('./refract.wasm', import.meta.url)} = {}) {
    return new Compiler(await compileModule(wasm, readFile), disk);
}
