// One instance of the module: the other side of module/exports.c.
import {bytesOf, filesInMemory, isContents} from './files.js';
import {Memory, decode} from './memory.js';
import {Exit, systemCalls} from './wasi.js';

/**
 * @import {CompileOptions, Contents, Diagnostic, Output, Result, Status} from './index.js'
 * @import {FileSystem, OpenFile} from './files.js'
 *
 * @typedef {object} Request
 * @property {string[]} words The command's arguments.
 * @property {Output['kind'][]} outputs What to make besides the object.
 * @property {FileSystem} files
 * @property {string} [fileName]
 * @property {Contents} [source]
 * @property {CompileOptions['include']} [include]
 * @property {number} [deadline] As `performance.now` counts.
 *
 * @typedef {{id: number, environment: string[], streams: OpenFile[]}} Process
 */

// The enumerations of refract.h.
/** @type {Status[]} */
const STATUSES = [
    'ok', 'compile-error', 'invalid-argument', 'out-of-memory', 'limit-exceeded', 'internal-error',
    'cancelled',
];
/** @type {Output['kind'][]} */
const OUTPUT_KINDS = [
    'object', 'header', 'listing', 'preprocessed', 'dependencies', 'reflection', 'debug', 'log',
    'messages', 'dxil-reflection', 'root-signature', 'hash', 'private-data',
];
/** @type {Diagnostic['severity'][]} */
const SEVERITIES = ['note', 'warning', 'error'];

/** @type {Process} */
const NO_PROCESS = {id: 0, environment: [], streams: []};
const NO_FILES = filesInMemory({});

/**
 * Engines report the overflow of their own stack as a RangeError, and Firefox as an InternalError.
 * @param {unknown} error
 * @returns {error is Error}
 */
export function isTrap(error) {
    const names = ['RuntimeError', 'RangeError', 'InternalError'];
    return names.includes(/** @type {Error} */ (error)?.name);
}

/**
 * @param {Status} status
 * @returns {Result}
 */
export function emptyResult(status) {
    return {ok: status === 'ok', status, diagnostics: [], messages: '', sources: [], outputs: []};
}

/** What an include callback threw. It is no fault of the compiler, whatever its kind. */
export class CallbackFailure {
    /** @param {unknown} cause */
    constructor(cause) {
        this.cause = cause;
    }
}

/** After a method has thrown, the instance is of no further use. */
export class Instance {
    /** @type {Record<string, (...numbers: number[]) => number>} */
    #exports;
    /** @type {import('./wasi.js').System} */
    #system;
    #context;
    /** @type {Request | undefined} */
    #request;
    #result = emptyResult('ok');
    /** @type {number[]} What is released after the compile. */
    #blocks = [];

    /** @param {WebAssembly.Module} module */
    constructor(module, {id, environment, streams} = NO_PROCESS) {
        // The memory exists only once the instance does, which needs the calls.
        const system = /** @type {import('./wasi.js').System} */ (
            {files: NO_FILES, descriptors: new Map(streams.entries()), environment});
        const {exports} = new WebAssembly.Instance(module, {
            wasi_snapshot_preview1: systemCalls(module, system),
            refract: {...this.#hostCalls(), process_id: () => id},
        });
        system.memory = new Memory(/** @type {WebAssembly.Memory} */ (exports.memory));
        this.#system = system;
        this.#exports = /** @type {Record<string, () => number>} */ (exports);
        this.#exports._initialize();
        this.#context = this.#exports.create_context();
    }

    get #memory() {
        return this.#system.memory;
    }

    get version() {
        return this.#memory.text(this.#exports.version());
    }

    get memorySize() {
        return this.#memory.bytes.length;
    }

    /** @param {Request} request */
    compile(request) {
        const {words, fileName, include, deadline} = request;
        const source = request.source === undefined ? undefined : bytesOf(request.source);
        const result = this.#result = emptyResult('ok');
        this.#request = request;
        this.#system.files = request.files;
        try {
            const status = this.#exports.compile(
                this.#context, this.#storeWords(words), words.length, this.#store(fileName),
                this.#store(source), source?.length ?? 0,
                request.outputs.reduce((set, kind) => set | 1 << OUTPUT_KINDS.indexOf(kind), 0),
                Number(Boolean(include)), Number(deadline !== undefined));
            this.#blocks.splice(0).forEach(block => this.#exports.release(block));
            return Object.assign(result, {ok: STATUSES[status] === 'ok', status: STATUSES[status]});
        } finally {
            // A trap may have left a file open.
            this.#system.descriptors.forEach(file => file.close?.());
            this.#system.descriptors.clear();
        }
    }

    /**
     * Returns the exit status.
     * @param {string[]} words With the program's name.
     * @param {FileSystem} files
     */
    runCommand(words, files) {
        this.#system.files = files;
        try {
            return this.#exports.command(this.#storeWords(words), words.length);
        } catch (error) {
            if (error instanceof Exit)
                return error.status;
            throw error;
        }
    }

    /**
     * Copies it into the module, with a zero byte after it. Nothing gives NULL.
     * @param {Contents | undefined} contents
     */
    #store(contents) {
        if (contents === undefined)
            return 0;
        const bytes = bytesOf(contents);
        const address = this.#exports.allocate(bytes.length + 1);
        if (!address)
            throw new RangeError(`there is no memory for an input of ${bytes.length} bytes`);
        this.#blocks.push(address);
        this.#memory.bytes.set(bytes, address);
        this.#memory.bytes[address + bytes.length] = 0;
        return address;
    }

    /** @param {string[]} words */
    #storeWords(words) {
        return this.#store(words.join('\0'));
    }

    /** @returns {import('./wasi.js').Calls} */
    #hostCalls() {
        /** @param {number} address */
        const text = address => this.#memory.text(address);
        return {
            include: (name, includer, isSystem, answer) => {
                const file = this.#askForInclude(text(name), text(includer), Boolean(isSystem));
                if (file) {
                    const bytes = bytesOf(file.contents);
                    this.#exports.found(answer, this.#store(file.name), this.#store(bytes),
                                        bytes.length);
                }
            },
            is_late: () => Number(performance.now() >= (this.#request?.deadline ?? Infinity)),
            output: (kind, path, stage, data, size) => {
                this.#result.outputs.push({
                    kind: OUTPUT_KINDS[kind],
                    data: this.#memory.at(data, size).slice(),
                    ...path && {path: text(path)},
                    ...stage && {stage: /** @type {Output['stage']} */ (text(stage))},
                });
            },
            diagnostic: (severity, id, message, file, line, column, sourceLine) => {
                this.#result.diagnostics.push({
                    severity: SEVERITIES[severity],
                    id: text(id),
                    message: text(message),
                    ...file && {file: text(file), line, column: this.#widen(column, sourceLine)},
                });
            },
            source: name => {
                this.#result.sources.push(text(name));
            },
            messages: messages => {
                this.#result.messages = text(messages);
            },
        };
    }

    /**
     * Turns a column in bytes into one in UTF-16 units. A very long line has lost its end.
     * @param {number} column
     * @param {number} sourceLine
     */
    #widen(column, sourceLine) {
        const before = this.#memory.at(sourceLine).subarray(0, column - 1);
        return column - before.length + decode(before).length;
    }

    /**
     * @param {string} name
     * @param {string} includer
     * @param {boolean} isSystem
     * @returns {{name?: string, contents: Contents} | undefined}
     */
    #askForInclude(name, includer, isSystem) {
        try {
            const answer = this.#request?.include?.({name, includer, isSystem}) ?? undefined;
            if (isContents(answer))
                return {contents: answer};
            if (answer === undefined || isContents(answer.contents))
                return answer;
            throw new TypeError('`include` must return the contents at once, or nothing');
        } catch (error) {
            throw new CallbackFailure(error);
        }
    }
}
