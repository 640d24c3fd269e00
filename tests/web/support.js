// Where things are, and the package as a user installs it.
import {execFileSync, spawnSync} from 'node:child_process';
import fs from 'node:fs';
import {tmpdir} from 'node:os';
import path from 'node:path';
import {fileURLToPath} from 'node:url';

export const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
export const NATIVE = path.resolve(process.env.REFRACT ?? path.join(PROJECT, 'build/refract'));
export const BUILD = path.dirname(NATIVE);

export const readProjectFile = name => fs.readFileSync(path.join(PROJECT, name), 'utf8');

export const TARGETS =
    [...readProjectFile('src/api/targets.def').matchAll(/^TARGET\("(.+?)"/gm)].map(row => row[1]);

// It is removed when the process ends.
export function makeFolder(files = {}) {
    const folder = fs.mkdtempSync(path.join(tmpdir(), 'refract-web-'));
    process.on('exit', () => fs.rmSync(folder, {recursive: true, force: true}));
    for (const [name, contents] of Object.entries(files)) {
        fs.mkdirSync(path.dirname(path.join(folder, name)), {recursive: true});
        fs.writeFileSync(path.join(folder, name), contents);
    }
    return folder;
}

export function run(program, words, cwd, options = {}) {
    const {status, stdout, stderr} =
        spawnSync(program, words, {cwd, encoding: 'latin1', maxBuffer: 1 << 28, ...options});
    return {status, stdout, stderr};
}

export function installPackage() {
    const version = readProjectFile('CMakeLists.txt').match(/Refract VERSION (\S+)/)[1];
    const archive = path.join(BUILD, 'web', `refract-compiler-${version}.tgz`);
    const folder = makeFolder();
    execFileSync('npm', ['install', '--silent', '--offline', '--prefix', folder, archive],
                 {cwd: folder});
    return {version, archive, folder, command: path.join(folder, 'node_modules/.bin/refract')};
}
