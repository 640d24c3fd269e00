// What the compiler sees as files, and the kind that is only in memory.

/** The numbers are WASI's. */
export const FileType = {DEVICE: 2, FOLDER: 3, FILE: 4, LINK: 7};

/**
 * A method fails by throwing an error with a `code` such as `ENOENT`, as Node's do.
 * @typedef {object} FileSystem
 * @property {(path: string, followsLinks: boolean) => FileStatus | undefined} stat
 * @property {(path: string) => OpenFile} open
 * @property {(path: string) => FolderEntry[]} list
 * @property {(path: string) => string} readLink
 * @property {(path: string) => OpenFile} create
 * @property {(from: string, to: string) => void} rename
 * @property {(path: string) => void} remove
 *
 * @typedef {{type: number} & Record<'device' | 'number' | 'links' | 'size', bigint>} FileStatus
 * @typedef {{name: string, type: number}} FolderEntry
 *
 * @typedef {object} OpenFile
 * @property {(bytes: Uint8Array) => number} [read]
 * @property {(bytes: Uint8Array) => number} [write]
 * @property {() => void} [close]
 * @property {FolderEntry[]} [entries]
 * @property {boolean} [isTerminal]
 *
 * @typedef {{number: bigint, contents?: Contents, children?: Map<string, Node>}} Node
 * @import {Contents} from './index.js'
 */

const encoder = new TextEncoder();

/** @param {Contents} contents */
export function bytesOf(contents) {
    return typeof contents === 'string' ? encoder.encode(contents) : contents;
}

/**
 * @param {unknown} value
 * @returns {value is Contents}
 */
export function isContents(value) {
    return typeof value === 'string' || ArrayBuffer.isView(value) && 'subarray' in value &&
        value.byteLength === /** @type {Uint8Array} */ (value).length;
}

/**
 * @param {string} code
 * @returns {never}
 */
export function fail(code) {
    throw Object.assign(new Error(code), {code});
}

/**
 * The current folder is the root.
 * @param {string} path
 */
function partsOf(path) {
    const parts = [];
    for (const part of path.split(/[/\\]/)) {
        if (part === '..')
            parts.pop();
        else if (part && part !== '.')
            parts.push(part);
    }
    return parts;
}

/** @param {Record<string, Contents>} files */
function buildTree(files) {
    let count = 0n;
    /** @type {Node} */
    const root = {number: ++count, children: new Map()};
    for (const [path, contents] of Object.entries(files)) {
        if (!isContents(contents))
            throw new TypeError(`the file '${path}' must be a string or a Uint8Array`);
        let node = root;
        for (const name of partsOf(path)) {
            const children = node.children ??= new Map();
            if (!children.has(name))
                children.set(name, {number: ++count});
            node = children.get(name);
        }
        node.contents = contents;
    }
    return root;
}

/** @param {Node} node */
const typeOf = node => node.children ? FileType.FOLDER : FileType.FILE;

/** @param {Node} node */
const bytesIn = node => node.contents = bytesOf(node.contents ?? '');

/**
 * @param {Record<string, Contents>} files
 * @returns {FileSystem}
 */
export function filesInMemory(files) {
    const root = buildTree(files);
    /** @param {string} path */
    function find(path) {
        /** @type {Node | undefined} */
        let node = root;
        for (const name of partsOf(path))
            node = node?.children?.get(name);
        return node;
    }
    return {
        stat(path) {
            const node = find(path);
            if (!node)
                return undefined;
            const size = BigInt(bytesIn(node).length);
            return {type: typeOf(node), device: 0n, number: node.number, links: 1n, size};
        },
        open(path) {
            let rest = bytesIn(find(path) ?? fail('ENOENT'));
            return {
                read(bytes) {
                    const part = rest.subarray(0, bytes.length);
                    bytes.set(part);
                    rest = rest.subarray(part.length);
                    return part.length;
                },
            };
        },
        list: path => [...find(path)?.children ?? fail('ENOENT')]
            .map(([name, node]) => ({name, type: typeOf(node)})),
        readLink: () => fail('EINVAL'),
        create: () => fail('EROFS'),
        rename: () => fail('EROFS'),
        remove: () => fail('EROFS'),
    };
}
