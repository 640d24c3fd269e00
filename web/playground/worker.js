// Compiles off the page's thread. It says `ready` once, and then answers each request.
import {createCompiler} from '../package/browser.js';

/**
 * @import {Job} from './project.js'
 * @import {CompileResult, MixResult} from '../package/index.js'
 * @typedef {{output: Job, picture?: Job}} Request
 * @typedef {CompileResult & Partial<MixResult>} AnyResult
 * @typedef {{output: AnyResult, picture?: AnyResult, milliseconds: number}} Answer
 */

/** @param {import('../package/index.js').Compiler} compiler */
function serve(compiler) {
    /** @param {Job} job */
    const run = ({isMix, options}) => isMix ? compiler.mix(options) : compiler.compile(options);
    addEventListener('message', (/** @type {MessageEvent<Request>} */ {data}) => {
        // The picture goes first, so that the time shown is not that of the engine warming up.
        const picture = data.picture && run(data.picture);
        const start = performance.now();
        const output = run(data.output);
        postMessage({output, picture, milliseconds: performance.now() - start});
    });
    postMessage('ready');
}

createCompiler().then(serve, reportError);
