// The machine's own files, in Node.
import fs from 'node:fs';
import {FileType} from './files.js';

/** @import {FileSystem, OpenFile} from './files.js' */

/** @param {fs.BigIntStats | fs.Dirent} entry */
function typeOf(entry) {
    if (entry.isFile())
        return FileType.FILE;
    if (entry.isDirectory())
        return FileType.FOLDER;
    return entry.isSymbolicLink() ? FileType.LINK : FileType.DEVICE;
}

/**
 * @param {number} descriptor
 * @returns {OpenFile}
 */
export function fileOf(descriptor) {
    return {
        read: bytes => fs.readSync(descriptor, bytes, 0, bytes.length, null),
        write: bytes => fs.writeSync(descriptor, bytes),
        close: () => fs.closeSync(descriptor),
    };
}

/** @type {FileSystem} */
export const disk = {
    stat(path, followsLinks) {
        const stat = followsLinks ? fs.statSync : fs.lstatSync;
        const status = stat(path, {bigint: true, throwIfNoEntry: false});
        return status && {
            type: typeOf(status),
            device: status.dev,
            number: status.ino,
            links: status.nlink,
            size: status.size,
        };
    },
    open: path => fileOf(fs.openSync(path, 'r')),
    list: path => fs.readdirSync(path, {withFileTypes: true})
        .map(entry => ({name: entry.name, type: typeOf(entry)})),
    readLink: path => fs.readlinkSync(path),
    create: path => fileOf(fs.openSync(path, 'w')),
    rename: fs.renameSync,
    remove: fs.unlinkSync,
};
