// The system calls that the module's C library makes: the part of WASI's first preview that the
// compiler needs. Paths arrive as they were written (see module/paths.c), so the descriptor of the
// folder that goes with each is ignored.
import {FileType, bytesOf, fail} from './files.js';

/**
 * @import {FileSystem, OpenFile} from './files.js'
 * @import {Memory} from './memory.js'
 *
 * @typedef {object} System
 * @property {Memory} memory
 * @property {FileSystem} files
 * @property {Map<number, OpenFile>} descriptors
 * @property {string[]} environment
 *
 * @typedef {Record<string, (...numbers: number[]) => number | void>} Calls
 */

/** @type {Record<string, number>} */
const ERRORS = {
    EACCES: 2,
    EBADF: 8,
    EDQUOT: 19,
    EFBIG: 22,
    EAGAIN: 27, // As EINTR, after which the C code tries again.
    EINVAL: 28,
    EIO: 29,
    EISDIR: 31,
    ELOOP: 32,
    ENAMETOOLONG: 37,
    ENOENT: 44,
    ENOSPC: 51,
    ENOSYS: 52,
    ENOTDIR: 54,
    EPERM: 63,
    EPIPE: 64,
    EROFS: 69,
};

// The offsets of the fields of WASI's structs.
const FILE_STATUS = {device: 0, number: 8, type: 16, links: 24, size: 32, end: 64};
const DESCRIPTOR_STATUS = {type: 0, end: 24};
const FOLDER_ENTRY = {next: 0, number: 8, nameSize: 16, type: 20, name: 24};
const PIECE = {address: 0, size: 4, end: 8};

const FOLLOWS_LINKS = 1;
const OPEN_CREATES = 1;
const OPEN_FOLDER = 2;
const FIRST_FREE_DESCRIPTOR = 4;
const POINTER_SIZE = 4;
const NANOSECONDS_PER_MILLISECOND = 1e6;

/** Thrown by C's `exit`. */
export class Exit {
    /** @param {number} status */
    constructor(status) {
        this.status = status;
    }
}

/**
 * @param {System} system
 * @returns {Calls}
 */
function pathCalls(system) {
    /** @type {(address: number, size: number) => string} */
    const pathAt = (address, size) => system.memory.text(address, size);
    return {
        path_filestat_get(_folder, flags, path, pathSize, result) {
            const {memory, files} = system;
            const status = files.stat(pathAt(path, pathSize), Boolean(flags & FOLLOWS_LINKS));
            // The search for includes often fails, and an exception would be slow.
            if (!status)
                return ERRORS.ENOENT;
            memory.at(result, FILE_STATUS.end).fill(0)[FILE_STATUS.type] = status.type;
            memory.setLong(result + FILE_STATUS.device, status.device);
            memory.setLong(result + FILE_STATUS.number, status.number);
            memory.setLong(result + FILE_STATUS.links, status.links);
            memory.setLong(result + FILE_STATUS.size, status.size);
        },
        path_open(_folder, _lookup, path, pathSize, flags, _rights, _inherited, _modes, result) {
            const {memory, files, descriptors} = system;
            const name = pathAt(path, pathSize);
            let descriptor = FIRST_FREE_DESCRIPTOR;
            while (descriptors.has(descriptor))
                descriptor++;
            if (flags & OPEN_FOLDER)
                descriptors.set(descriptor, {entries: files.list(name)});
            else
                descriptors.set(descriptor, files[flags & OPEN_CREATES ? 'create' : 'open'](name));
            memory.setWord(result, descriptor);
        },
        path_readlink(_folder, path, pathSize, buffer, capacity, result) {
            const link = bytesOf(system.files.readLink(pathAt(path, pathSize)));
            system.memory.bytes.set(link.subarray(0, capacity), buffer);
            system.memory.setWord(result, Math.min(link.length, capacity));
        },
        path_rename(_folder, from, fromSize, _otherFolder, to, toSize) {
            system.files.rename(pathAt(from, fromSize), pathAt(to, toSize));
        },
        path_unlink_file(_folder, path, pathSize) {
            system.files.remove(pathAt(path, pathSize));
        },
    };
}

/**
 * @param {System} system
 * @returns {Calls}
 */
function descriptorCalls(system) {
    /** @param {number} descriptor */
    const fileOf = descriptor => system.descriptors.get(descriptor) ?? fail('EBADF');

    /** @type {(direction: 'read' | 'write') => Calls[string]} */
    const transfer = direction => (descriptor, pieces, count, result) => {
        const {memory} = system;
        const move = fileOf(descriptor)[direction] ?? fail('EBADF');
        // A transfer may be partial, so one piece is enough.
        let moved = 0;
        for (let piece = pieces; !moved && piece < pieces + count * PIECE.end; piece += PIECE.end) {
            const address = memory.word(piece + PIECE.address);
            moved = move(memory.at(address, memory.word(piece + PIECE.size)));
        }
        memory.setWord(result, moved);
    };

    return {
        fd_read: transfer('read'),
        fd_write: transfer('write'),
        fd_close(descriptor) {
            const file = fileOf(descriptor);
            system.descriptors.delete(descriptor);
            file.close?.();
        },
        fd_fdstat_get(descriptor, result) {
            const isTerminal = system.descriptors.get(descriptor)?.isTerminal;
            const status = system.memory.at(result, DESCRIPTOR_STATUS.end).fill(0);
            status[DESCRIPTOR_STATUS.type] = isTerminal ? FileType.DEVICE : FileType.FILE;
        },
        // The last entry is cut off where the buffer ends, which tells the caller to ask again.
        fd_readdir(descriptor, buffer, capacity, first, result) {
            const entries = fileOf(descriptor).entries ?? fail('ENOTDIR');
            let size = 0;
            for (let index = Number(first); index < entries.length && size < capacity; index++) {
                const record = encodeEntry(entries[index], index).subarray(0, capacity - size);
                system.memory.bytes.set(record, buffer + size);
                size += record.length;
            }
            system.memory.setWord(result, size);
        },
    };
}

/**
 * @param {import('./files.js').FolderEntry} entry
 * @param {number} index
 */
function encodeEntry(entry, index) {
    const name = bytesOf(entry.name);
    const record = new Uint8Array(FOLDER_ENTRY.name + name.length);
    const fields = new DataView(record.buffer);
    fields.setUint32(FOLDER_ENTRY.next, index + 1, true);
    fields.setUint32(FOLDER_ENTRY.number, index + 1, true);
    fields.setUint32(FOLDER_ENTRY.nameSize, name.length, true);
    record[FOLDER_ENTRY.type] = entry.type;
    record.set(name, FOLDER_ENTRY.name);
    return record;
}

/**
 * @param {System} system
 * @returns {Calls}
 */
function processCalls(system) {
    const variables = () => system.environment.map(variable => bytesOf(`${variable}\0`));
    return {
        environ_sizes_get(count, size) {
            system.memory.setWord(count, system.environment.length);
            system.memory.setWord(size, variables().reduce((sum, {length}) => sum + length, 0));
        },
        environ_get(pointers, buffer) {
            for (const [index, variable] of variables().entries()) {
                system.memory.setWord(pointers + index * POINTER_SIZE, buffer);
                system.memory.bytes.set(variable, buffer);
                buffer += variable.length;
            }
        },
        clock_time_get(_clock, _precision, result) {
            const nanoseconds = Math.round(performance.now() * NANOSECONDS_PER_MILLISECOND);
            system.memory.setLong(result, BigInt(nanoseconds));
        },
        proc_exit(status) {
            throw new Exit(status);
        },
    };
}

/**
 * @param {Calls[string]} call
 * @returns {Calls[string]}
 */
function returningErrors(call) {
    return (...numbers) => {
        try {
            return call(...numbers) ?? 0;
        } catch (error) {
            const {code} = /** @type {{code?: string}} */ (error);
            if (typeof code !== 'string')
                throw error;
            return ERRORS[code] ?? ERRORS.EIO;
        }
    };
}

/**
 * @param {WebAssembly.Module} module
 * @param {System} system
 * @returns {Calls}
 */
export function systemCalls(module, system) {
    const calls = {...pathCalls(system), ...descriptorCalls(system), ...processCalls(system)};
    return Object.fromEntries(WebAssembly.Module.imports(module).map(
        ({name}) => [name, returningErrors(calls[name] ?? (() => ERRORS.ENOSYS))]));
}
