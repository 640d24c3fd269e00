// The command of the npm package must do what the native one does.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {NATIVE, PROJECT, TARGETS, installPackage, makeFolder, run} from './support.js';

const {command} = installPackage();

function filesIn(folder) {
    const names = fs.readdirSync(folder, {recursive: true, encoding: 'utf8'}).sort();
    return names.filter(name => fs.statSync(path.join(folder, name)).isFile());
}

function readFolder(folder) {
    return Object.fromEntries(
        filesIn(folder).map(name => [name, fs.readFileSync(path.join(folder, name), 'latin1')]));
}

// Runs both commands, each in a folder with these files. Returns what both did.
function assertAlike(files, words, options = {}) {
    const [expected, found] = [NATIVE, command].map(program => {
        const folder = makeFolder(files);
        options.prepare?.(folder);
        return {...run(program, words, folder, options), files: readFolder(folder)};
    });
    const names = Object.keys({...expected.files, ...found.files});
    assert.deepEqual(names.filter(name => expected.files[name] !== found.files[name]), []);
    assert.deepEqual(found, expected);
    return found;
}

const EXAMPLES = Object.fromEntries(Object.entries(readFolder(path.join(PROJECT, 'examples')))
    .filter(([name]) => !name.startsWith('cpu')));
const onExamples = (line, options) => assertAlike(EXAMPLES, line.split(' '), options);

test('it writes files and prints', () => {
    const {files} = onExamples('-T ps_6_0 tint.hlsl -Fo a.dxil -Fh a.h --reflect a.json -MD');
    assert.match(files['a.dxil'], /^DXBC/);
    assert.match(onExamples('-T ps_5_0 -E pixel_main mesh.hlsl').stdout, /sample/);
    assert.match(onExamples('-T ps_6_0 -spirv tint.hlsl -Fo -').stdout, /^.{2}#/);
    assert.match(onExamples('--help').stdout, /^Usage/);
});

test('it runs batches and mixes', () => {
    assert.equal(onExamples('batch shaders.batch -j 4', {
        prepare: folder => fs.mkdirSync(path.join(folder, 'build')),
    }).status, 0);
    assert.ok(onExamples('mix --effect Ball -I . -spirv -Fo ball').files['ball.ps.spv']);
});

test('it fails with a message, and spares its input', () => {
    const prepare = folder => fs.symlinkSync('tint.hlsl', path.join(folder, 'link'));
    for (const line of ['-T ps_5_0 absent.hlsl', '-T ps_5_0 -E absent tint.hlsl', '--absent',
                        '-T ps_5_0 tint.hlsl -Fo absent/a', '-T ps_5_0 tint.hlsl -Fo material',
                        '-T ps_5_0 tint.hlsl -Fo link']) {
        const {status, stderr, files} = onExamples(line, {prepare});
        assert.deepEqual([status, files['tint.hlsl']], [1, EXAMPLES['tint.hlsl']], line);
        assert.match(stderr, /error: /);
    }
});

test('it names what it cannot do', () => {
    const folder = makeFolder({'a.hlsl': `static int a = ${'('.repeat(100_000)}`});
    const render = run(command, ['render', 'a.hlsl'], folder);
    assert.equal(render.status, 1);
    assert.match(render.stderr, /needs the program refract-cpu/);
    assert.match(run(command, ['lsp'], folder).stderr, /error: .*language server/);
    const deep = run(command, ['-T', 'ps_5_0', '--max-nesting', '0', 'a.hlsl'], folder);
    assert.equal(deep.status, 1);
    assert.match(deep.stderr, /^refract: error: the compiler crashed/);
});

// A difference is most often an order of evaluation that C leaves open, as of a call's arguments.
test('the shaders of the tests give the native bytes and messages', () => {
    const files = {};
    const jobs = [];
    const section = /^\[(pixel|vertex|compute) shader\]\n([^]*?)(?=^\[)/gm;
    const families = TARGETS.filter(target => !/sl\d/.test(target) || /450|300/.test(target));
    for (const [name, text] of Object.entries(readFolder(path.join(PROJECT, 'tests/shaders')))) {
        for (const [, stage, source] of text.matchAll(section)) {
            const file = `${path.basename(name)}-${jobs.length}`;
            files[file] = source;
            for (const target of families) {
                const model = {d3d9: '3_0', dxbc: '5_0', hlsl: '5_0'}[target] ?? '6_0';
                const profile = `${stage[0]}s_${model}`;
                jobs.push(`${file} -T ${profile} --target ${target} -Fo ${file}.${target}`);
            }
        }
    }
    const written = assertAlike({...files, jobs: jobs.join('\n')}, ['batch', 'jobs']).files;
    const count = Object.keys(written).length - Object.keys(files).length;
    assert.ok(count > 1000, `only ${count} of ${jobs.length} jobs compile`);
});
