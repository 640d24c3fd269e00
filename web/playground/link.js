// A link's fragment is the project as JSON, deflated and in base64url. It never reaches a server.
import {BLANK, CHOICES} from './project.js';

/** @import {Project} from './project.js' */

const PREFIX = '#1.';
const MAX_JSON_SIZE = 4 << 20;

/**
 * @param {BlobPart} data
 * @param {CompressionStream | DecompressionStream} transform
 */
async function pipe(data, transform) {
    const reader = new Blob([data]).stream().pipeThrough(transform).getReader();
    const chunks = [];
    let size = 0;
    for (let chunk; (chunk = (await reader.read()).value);) {
        if ((size += chunk.length) > MAX_JSON_SIZE)
            throw new Error('it is too large');
        chunks.push(chunk);
    }
    return new Blob(chunks);
}

/** @param {Project} project */
export async function encodeLink(project) {
    const packed = await pipe(JSON.stringify(project), new CompressionStream('deflate'));
    const bytes = new Uint8Array(await packed.arrayBuffer());
    const base64 = btoa(Array.from(bytes, byte => String.fromCharCode(byte)).join(''));
    return PREFIX + base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

/**
 * Anyone can write a link, so only what has the right form is taken.
 * @param {Record<string, unknown>} given
 * @returns {Project}
 */
function checkProject(given) {
    if (typeof given.source !== 'string')
        throw new Error('it has no source');
    /** @type {Record<string, string[][] | undefined>} */
    const choices = CHOICES;
    const fields = Object.keys(BLANK).map(name => /** @type {const} */ ([name, given[name]]))
        .filter(([name, value]) => typeof value === 'string' &&
            (choices[name]?.some(([choice]) => choice === value) ?? true));
    const values = Object.entries(given.values ?? {})
        .filter(([, numbers]) => Array.isArray(numbers) && numbers.every(Number.isFinite));
    return {...BLANK, ...Object.fromEntries(fields), values: Object.fromEntries(values)};
}

/**
 * Throws if the link is damaged.
 * @param {string} fragment
 */
export async function decodeLink(fragment) {
    if (!fragment.startsWith(PREFIX))
        throw new Error('it is of an unknown version');
    const base64 = fragment.slice(PREFIX.length).replaceAll('-', '+').replaceAll('_', '/');
    const bytes = Uint8Array.from(atob(base64), character => character.charCodeAt(0));
    const json = await pipe(bytes, new DecompressionStream('deflate'));
    return checkProject(JSON.parse(await json.text()));
}
