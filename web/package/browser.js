// The package's entry in browsers and workers.
import {Compiler, compileModule} from './compiler.js';
import {filesInMemory} from './files.js';

/** @param {string | URL} address */
async function download(address) {
    const response = await fetch(address);
    if (!response.ok)
        throw new Error(`cannot load ${address}: status ${response.status}`);
    return response.arrayBuffer();
}

/** @type {typeof import('./index.js').createCompiler} */
export async function createCompiler({wasm = new URL('./refract.wasm', import.meta.url)} = {}) {
    return new Compiler(await compileModule(wasm, download), filesInMemory({}));
}
