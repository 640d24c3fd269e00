// The public interface. It turns options into the command's arguments, and replaces an instance of
// the module that has trapped or grown large.
import {filesInMemory, isContents} from './files.js';
import {CallbackFailure, Instance, emptyResult, isTrap} from './instance.js';
import {decode} from './memory.js';

/**
 * @import * as api from './index.js'
 * @import {FileSystem} from './files.js'
 * @typedef {[description: string, accepts: (value: unknown) => boolean]} Kind
 */

// WebAssembly's memory never shrinks. This is more than a context keeps for the next compile: up to
// 64 MiB each of headers, classes and free blocks.
const MAX_KEPT_MEMORY = 256 << 20;

/** @param {unknown} value */
const isWord = value => typeof value === 'string' && !value.includes('\0');
/** @type {(value: unknown) => value is object} */
const isRecord = value => Object.prototype.toString.call(value) === '[object Object]';

/** @type {Record<string, Kind>} */
const KINDS = {
    word: ['a string without a zero character', isWord],
    words: ['an array of strings', value => Array.isArray(value) && value.every(isWord)],
    settings: ['an object of strings and numbers', value => isRecord(value) &&
        Object.entries(value).every(([name, setting]) => !isRecord(setting) &&
            setting !== undefined && setting !== null && isWord(`${name}${setting}`))],
    files: ['an object from paths to contents', isRecord],
    contents: ['a string or a Uint8Array', isContents],
    flag: ['true or false', value => typeof value === 'boolean'],
    time: ['a number of milliseconds', value => typeof value === 'number' && value >= 0],
    callback: ['a function', value => typeof value === 'function'],
};

/** @type {Record<keyof api.CommonOptions, Kind>} */
const COMMON_OPTIONS = {
    profile: KINDS.word,
    target: KINDS.word,
    defines: KINDS.settings,
    includeFolders: KINDS.words,
    arguments: KINDS.words,
    files: KINDS.files,
    reflect: KINDS.flag,
    listing: KINDS.flag,
    timeLimit: KINDS.time,
};
/** @type {Record<keyof api.CompileOptions, Kind>} */
const COMPILE_OPTIONS = {
    ...COMMON_OPTIONS,
    source: KINDS.contents,
    fileName: KINDS.word,
    entryPoint: KINDS.word,
    include: KINDS.callback,
};
/** @type {Record<keyof api.MixOptions, Kind>} */
const MIX_OPTIONS = {
    ...COMMON_OPTIONS,
    classes: KINDS.word,
    effect: KINDS.word,
    parameters: KINDS.settings,
};

/**
 * @param {unknown} options
 * @param {Record<string, Kind>} known
 */
function checkOptions(options, known) {
    if (!isRecord(options))
        throw new TypeError('the options must be an object');
    for (const [name, value] of Object.entries(options)) {
        if (!Object.hasOwn(known, name))
            throw new TypeError(`'${name}' is not one of ${Object.keys(known).join(', ')}`);
        const [description, accepts] = known[name];
        if (value !== undefined && !accepts(value))
            throw new TypeError(`the option '${name}' must be ${description}`);
    }
}

/** @type {(flag: string, value: string | undefined) => string[]} */
const flagFor = (flag, value) => value === undefined ? [] : [flag, value];

/** @type {(flag: string, settings?: object) => string[]} */
const flagsFor = (flag, settings = {}) =>
    Object.entries(settings).flatMap(([name, value]) => [flag, `${name}=${value}`]);

/** @param {api.CommonOptions} options */
function commonWords(options) {
    return [
        ...flagFor('-T', options.profile),
        ...flagFor('--target', options.target),
        ...flagsFor('-D', options.defines),
        ...(options.includeFolders ?? []).flatMap(folder => ['-I', folder]),
        ...options.arguments ?? [],
    ];
}

/**
 * @param {api.Output[]} outputs
 * @param {api.MixStage} [stage]
 */
function shaderIn(outputs, stage) {
    /** @type {api.Shader} */
    const shader = {};
    for (const {kind, data} of outputs.filter(output => output.stage === stage)) {
        if (kind === 'listing') {
            shader.listing = decode(data);
        } else if (kind === 'object' || kind === 'preprocessed') {
            shader.code = data;
            // Every binary format has a zero in its header.
            if (!data.includes(0))
                shader.text = decode(data);
        }
    }
    return shader;
}

/**
 * @param {Error} trap
 * @returns {api.Result}
 */
function crashResult(trap) {
    const message = `the compiler crashed: ${trap.message}`;
    return {
        ...emptyResult('crashed'),
        diagnostics: [{severity: 'error', id: 'crashed', message}],
        messages: `refract: error: ${message}\n`,
    };
}

/**
 * @param {NonNullable<api.CompilerOptions['wasm']>} wasm
 * @param {(place: string | URL) => Promise<BufferSource>} read
 */
export async function compileModule(wasm, read) {
    if (wasm instanceof WebAssembly.Module)
        return wasm;
    const given = /** @type {string | URL | BufferSource} */ (wasm);
    const isPlace = typeof given === 'string' || given instanceof URL;
    return WebAssembly.compile(isPlace ? await read(given) : given);
}

/** @implements {api.Compiler} */
export class Compiler {
    #module;
    #defaultFiles;
    /** @type {Instance | undefined} */
    #idle;

    /**
     * @param {WebAssembly.Module} module
     * @param {FileSystem} defaultFiles
     */
    constructor(module, defaultFiles) {
        this.#module = module;
        this.#defaultFiles = defaultFiles;
        this.#idle = new Instance(module);
        this.version = this.#idle.version;
    }

    get memorySize() {
        return this.#idle?.memorySize ?? 0;
    }

    /** @param {api.CompileOptions} options */
    compile(options) {
        checkOptions(options, COMPILE_OPTIONS);
        return this.#run([...flagFor('-E', options.entryPoint), ...commonWords(options)], options);
    }

    /** @param {api.MixOptions} options */
    mix(options) {
        checkOptions(options, MIX_OPTIONS);
        const words = [
            'mix',
            ...options.classes === undefined ? [] : [options.classes],
            ...flagFor('--effect', options.effect),
            ...flagsFor('--param', options.parameters),
            ...commonWords(options),
            ...options.files && !options.includeFolders ? ['-I', '.'] : [],
        ];
        const result = this.#run(words, options);
        const stages = result.outputs.flatMap(
            ({stage}) => stage ? [[stage, shaderIn(result.outputs, stage)]] : []);
        return {...result, stages: Object.fromEntries(stages)};
    }

    /**
     * @param {string[]} words
     * @param {api.CompileOptions} options
     * @returns {api.CompileResult}
     */
    #run(words, {source, fileName, include, files, reflect, listing, timeLimit}) {
        /** @type {api.OutputKind[]} */
        const outputs = [];
        if (reflect)
            outputs.push('reflection');
        if (listing)
            outputs.push('listing');
        const result = this.#runOnInstance({
            words,
            source,
            fileName,
            include,
            outputs,
            files: files ? filesInMemory(files) : this.#defaultFiles,
            deadline: timeLimit === undefined ? undefined : performance.now() + timeLimit,
        });
        const reflection = result.outputs.find(output => output.kind === 'reflection');
        if (reflection)
            result.reflection = JSON.parse(decode(reflection.data));
        return Object.assign(result, shaderIn(result.outputs));
    }

    /**
     * The instance is not idle meanwhile, so a compile from an include callback gets another.
     * @param {import('./instance.js').Request} request
     */
    #runOnInstance(request) {
        const instance = this.#idle ?? new Instance(this.#module);
        this.#idle = undefined;
        try {
            const result = instance.compile(request);
            if (instance.memorySize <= MAX_KEPT_MEMORY)
                this.#idle = instance;
            return result;
        } catch (error) {
            if (isTrap(error))
                return crashResult(error);
            throw error instanceof CallbackFailure ? error.cause : error;
        }
    }
}
