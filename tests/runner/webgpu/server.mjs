// Serves client.c. A request is a line of JSON. A reply is a line that is empty or says what went
// wrong; after a Work that ran, a line follows for each resource with its bytes if it was written.
import {createInterface} from 'node:readline';
import {judge, oneLine, openDevice} from './dawn.mjs';
import {dispatch, draw} from './passes.mjs';
import {Lack, Storage} from './storage.mjs';

const NAP_MILLISECONDS = 1;

const runner = await openDevice('vulkan');
const judging = runner ?? await openDevice('null');

const decode = text => Buffer.from(text, 'base64').toString();

// Dawn polls in a busy loop while a promise of its own is open, which starves the driver's thread.
async function patiently(promise) {
    let isOpen = true;
    const word = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
    const nap = () => {
        if (isOpen) {
            Atomics.wait(word, 0, 0, NAP_MILLISECONDS);
            setImmediate(nap);
        }
    };
    setImmediate(nap);
    return promise.finally(() => isOpen = false);
}

async function run(work) {
    if (!runner)
        return ['skip: Dawn finds no adapter'];
    for (const shader of [work.vertex, work.pixel, work.compute].filter(Boolean))
        shader.code = decode(shader.code);
    const storage = new Storage(runner, work.resources);
    let thrown;
    runner.pushErrorScope('validation');
    try {
        (work.compute ? dispatch : draw)(storage, work);
        await patiently(storage.submit());
    } catch (error) {
        thrown = error;
    }
    const error = await runner.popErrorScope();
    storage.destroy();
    if (thrown instanceof Lack)
        return [`skip: ${thrown.message}`];
    if (error || thrown)
        return [oneLine(error?.message ?? String(thrown))];
    return ['', ...storage.resources.map(r => r.isWritten ? r.data.toString('base64') : '')];
}

for await (const line of createInterface({input: process.stdin})) {
    const request = JSON.parse(line);
    const reply =
        request.judge ? [await judge(judging, decode(request.judge))] : await run(request);
    process.stdout.write(`${reply.join('\n')}\n`);
}
process.exit(0);
