// The library of the npm package, in Node.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import {test} from 'node:test';
import {pathToFileURL} from 'node:url';
import {
    NATIVE, PROJECT, TARGETS, installPackage, makeFolder, readProjectFile, run,
} from './support.js';

const {version, archive, folder} = installPackage();
fs.writeFileSync(path.join(folder, 'entry.mjs'), "export * from 'refract-compiler';");
/** @type {typeof import('../../web/package/index.js')} */
const {createCompiler} = await import(pathToFileURL(path.join(folder, 'entry.mjs')).href);
const compiler = await createCompiler();
const installed = path.join(folder, 'node_modules/refract-compiler');

const TINT = readProjectFile('examples/tint.hlsl');
const MATERIAL = path.join(PROJECT, 'examples/material');
const returning = value => `float4 main() : SV_Target { return ${value}; }`;
const toHlsl = (options, by = compiler) =>
    by.compile({profile: 'ps_5_0', target: 'hlsl', ...options});
const nativeBytes = (...words) => new Uint8Array(
    Buffer.from(run(NATIVE, [...words, '-Fo', '-'], PROJECT).stdout, 'latin1'));

function assertStillWorks(by = compiler) {
    assert.deepEqual(by.compile({source: TINT, profile: 'ps_5_0'}).code,
                     nativeBytes('-T', 'ps_5_0', 'examples/tint.hlsl'));
}

function macroBomb(depth) {
    const doublings = Array.from({length: depth}, (_, i) => `#define M${i + 1} M${i} M${i}\n`);
    return `#define M0 ;\n${doublings.join('')}M${depth}\n`;
}

test('the archive is small, and needs nothing else', () => {
    assert.ok(fs.statSync(archive).size < 900_000, `${fs.statSync(archive).size} bytes`);
    const modules = fs.readdirSync(path.dirname(installed));
    assert.deepEqual(modules.filter(name => !name.startsWith('.')), ['refract-compiler']);
    assert.equal(compiler.version, version);
});

test('the options mean what the flags mean', () => {
    const result = compiler.compile({
        fileName: path.join(PROJECT, 'examples/mesh.hlsl'),
        profile: 'vs_6_0',
        entryPoint: 'vertex_main',
        target: 'spirv',
        arguments: ['-fvk-invert-y'],
    });
    assert.deepEqual(result.code, nativeBytes(
        '-T', 'vs_6_0', '-E', 'vertex_main', '-spirv', '-fvk-invert-y', 'examples/mesh.hlsl'));
    assert.equal(result.text, undefined);
    assert.match(toHlsl({source: returning('A * B'), defines: {A: 6, B: '(3 + 4)'}}).text, /42/);
    assert.match(toHlsl({source: 'A', defines: {A: 'é'}, arguments: ['-P']}).text, /é/);
});

test('GLSL follows from the name, and bytes may be UTF-16', () => {
    const source = readProjectFile('examples/tint.frag');
    assert.deepEqual(compiler.compile({source, fileName: 'a.frag'}).code,
                     nativeBytes('examples/tint.frag'));
    assert.match(toHlsl({source: Buffer.from(`\ufeff${returning(17)}`, 'utf16le')}).text, /17/);
});

test('reflection, listings and other outputs', () => {
    const cwd = process.cwd();
    const {reflection, listing, outputs} = compiler.compile({
        source: 'cbuffer C : register(b3) { float a; float3 b; }' + returning('b.xyzz * a'),
        profile: 'ps_5_0',
        reflect: true,
        listing: true,
        arguments: ['-Fh', 'never-written.h'],
    });
    const [{name, binding, type}] = reflection.resources;
    assert.deepEqual([name, binding], ['C', 3]);
    assert.deepEqual(type.kind === 'struct' && type.members.map(({offset}) => offset), [0, 4]);
    assert.match(listing, /mul o0.xyzw, cb3\[0\]/);
    assert.equal(outputs.find(({kind}) => kind === 'header').path, 'never-written.h');
    assert.ok(!fs.existsSync(path.join(cwd, 'never-written.h')));
});

test('the names of statuses and outputs follow refract.h', () => {
    const header = readProjectFile('include/refract.h');
    const script = fs.readFileSync(path.join(installed, 'instance.js'), 'utf8');
    for (const [enumeration, prefix, list] of [['status', '', 'STATUSES'],
                                               ['output_kind', 'OUTPUT_', 'OUTPUT_KINDS']]) {
        const body = header.match(`enum refract_${enumeration} {([^}]*)}`)[1];
        const expected = [...body.matchAll(new RegExp(`^ +REFRACT_${prefix}(\\w+)`, 'gm'))];
        assert.deepEqual(script.match(`${list} = \\[([^\\]]*)`)[1].match(/[\w-]+/g),
                         expected.map(match => match[1].toLowerCase().replaceAll('_', '-')));
    }
});

test('a mistake is a result, with columns in UTF-16 units', () => {
    const source = `\n/* é😀 */ ${returning('missing')}`;
    const {ok, status, code, diagnostics: [first], messages} = toHlsl({source, fileName: 'é.hlsl'});
    assert.deepEqual([ok, status, code], [false, 'compile-error', undefined]);
    assert.deepEqual([first.severity, first.file, first.line, first.column],
                     ['error', 'é.hlsl', 2, source.indexOf('missing')]);
    assert.match(messages, /^é.hlsl:2:\d+: error: .*'missing'/);

    const refused = toHlsl({source, arguments: ['--no-such-flag']});
    assert.equal(refused.status, 'invalid-argument');
    assert.equal(refused.diagnostics[0].line, undefined);
    assert.equal(toHlsl({source: ''}).status, 'compile-error');
});

test('a wrong option is an exception', () => {
    for (const options of [{entry: 'main'}, {source: 5}, {source: new Float32Array(2)},
                           {arguments: '-O0'}, {profile: 'a\0b'}, {defines: {A: undefined}},
                           {files: new Map()}, {files: {a: null}}, {timeLimit: NaN}])
        assert.throws(() => toHlsl(options), TypeError, JSON.stringify(options));
    assert.throws(() => compiler.compile(undefined), TypeError);
});

test('includes come from the disk, as it is now', () => {
    const disk = makeFolder({'Lib/Gain.h': '#define GAIN 21'});
    const options = {source: `#include <lib/gain.h>\n${returning('GAIN')}`, includeFolders: [disk]};
    assert.match(toHlsl(options).text, /21/);
    fs.writeFileSync(path.join(disk, 'Lib/Gain.h'), '#define GAIN 37');
    assert.match(toHlsl(options).text, /37/);
    assert.match(toHlsl({...options, files: {}}).messages, /error: .*lib\/gain.h/);
});

test('includes come from files in memory', () => {
    const files = {
        'src/a.hlsl': '#include "../lib/b.h"\n#include <B.h>\n#include "empty.h"\n' +
            returning('b'),
        'src/empty.h': '',
        'lib/b.h': '#pragma once\n#include "deep/c.h"\nstatic const float b = C;',
        './lib/deep/c.h': new TextEncoder().encode('#define C 19'),
    };
    const result = toHlsl({files, fileName: 'src/a.hlsl', includeFolders: ['lib']});
    assert.match(result.text ?? result.messages, /19/);
    assert.deepEqual(result.sources.map(name => path.basename(name)),
                     ['a.hlsl', 'b.h', 'c.h', 'empty.h']);
    files['./lib/deep/c.h'] = new TextEncoder().encode('#define C 23');
    assert.match(toHlsl({files, fileName: 'src/a.hlsl', includeFolders: ['lib']}).text, /23/);
});

test('includes come from a callback, which may compile too', () => {
    const requests = [];
    const include = request => {
        requests.push(request);
        assertStillWorks();
        return {'a.h': {name: 'found/a.h', contents: '#include <b.h>'}, 'b.h': ''}[request.name];
    };
    assert.ok(toHlsl({source: `#include "a.h"\n${TINT}`, fileName: 'main', include}).ok);
    assert.deepEqual(requests, [
        {name: 'a.h', includer: 'main', isSystem: false},
        {name: 'b.h', includer: 'found/a.h', isSystem: true},
    ]);
    assert.match(toHlsl({source: '#include "c.h"', include}).messages, /error: .*c\.h/);
});

test('what a callback throws reaches the caller', () => {
    const thrown = new RangeError('no trap');
    const source = '#include "a.h"';
    assert.throws(() => toHlsl({source, include: () => { throw thrown; }}), thrown);
    assert.throws(() => toHlsl({source, include: async () => ''}), TypeError);
    assertStillWorks();
});

test('mixes, from the disk and from memory', () => {
    const output = path.join(makeFolder(), 'ball');
    run(NATIVE, ['mix', '--effect', 'Ball', '--param', 'Ball.Rusty=true', '-I', MATERIAL, '-spirv',
                 '-Fo', output]);
    const expected = new Uint8Array(fs.readFileSync(`${output}.ps.spv`));
    /** @type {import('../../web/package/index.js').MixOptions} */
    const options = {effect: 'Ball', parameters: {'Ball.Rusty': true}, target: 'spirv'};
    assert.deepEqual(compiler.mix({...options, includeFolders: [MATERIAL]}).stages.pixel.code,
                     expected);
    const files = Object.fromEntries(fs.readdirSync(MATERIAL).map(
        name => [`deep/${name}`, fs.readFileSync(path.join(MATERIAL, name))]));
    assert.deepEqual(compiler.mix({...options, files}).stages.pixel.code, expected);
});

test('a mix sees changed classes, also in a large folder', () => {
    const files = Object.fromEntries(Array.from({length: 500}, (_, i) => [`Other${i}.sdsl`, '']));
    for (const value of [31, 47]) {
        files['Z.sdsl'] = `shader Z { stream float4 C : SV_Target; [Range(0, 2)] float Gain;
                                      void PSMain() { streams.C = Gain * ${value}; } }`;
        const {text, reflection} =
            compiler.mix({classes: 'Z', files, target: 'hlsl', reflect: true});
        assert.match(text, new RegExp(`${value}`));
        assert.deepEqual(reflection.classes[0].members[0].attributes[0].arguments, [0, 2]);
    }
});

test('it survives each kind of limit', () => {
    const nested = `${'('.repeat(100_000)}1${')'.repeat(100_000)}`;
    for (const [status, options] of [
        ['limit-exceeded', {source: returning(nested)}],
        ['limit-exceeded', {fileName: 'a', files: {a: '#include "a"'}}],
        ['limit-exceeded', {source: macroBomb(40), arguments: ['--max-memory', '8']}],
        ['cancelled', {source: TINT, timeLimit: 0}],
    ]) {
        assert.equal(toHlsl(options).status, status);
        assertStillWorks();
    }
    assert.ok(toHlsl({source: TINT, timeLimit: 1e9}).ok);
});

test('memory is given back', () => {
    const large = toHlsl({source: `${TINT}/*${' '.repeat(150 << 20)}*/`});
    assert.ok(large.ok, large.messages);
    assertStillWorks();
    const size = compiler.memorySize;
    assert.ok(size > 0 && size < 16 << 20, `${size} bytes`);
    for (let i = 0; i < 300; i++)
        toHlsl({source: `#include "a"\n${TINT}${' '.repeat(1e4)}`, include: () => ' '.repeat(1e4)});
    assert.ok(compiler.memorySize < size + (2 << 20), `${compiler.memorySize} bytes`);
});

test('it survives an overflow of either stack', async () => {
    const deep = depth => ({
        source: returning(`${'('.repeat(depth)}1${')'.repeat(depth)}`),
        arguments: ['--max-nesting', '0'],
    });
    assert.equal(toHlsl(deep(100_000)).status, 'crashed');
    assertStillWorks();

    // Lowers the first value of the module's stack pointer from 1 MiB to 32 KiB.
    const wasm = fs.readFileSync(path.join(installed, 'refract.wasm'));
    const global = wasm.indexOf(Buffer.from('7f01418080c0000b', 'hex'));
    assert.ok(global > 0);
    wasm[global + 5] = 0x82;
    const cramped = await createCompiler({wasm});
    const {ok, status, messages} = toHlsl(deep(1200), cramped);
    assert.deepEqual([ok, status], [false, 'crashed']);
    assert.match(messages, /out of bounds/);
    assertStillWorks(cramped);
});

test('the types describe real results, and refuse mistakes', () => {
    const reflections = [
        compiler.compile({fileName: path.join(PROJECT, 'examples/mesh.hlsl'), profile: 'ps_5_0',
                          entryPoint: 'pixel_main', target: 'wgsl', reflect: true}),
        compiler.mix({effect: 'Ball', includeFolders: [MATERIAL], target: 'spirv', reflect: true}),
    ].map(result => result.reflection);
    assert.ok(reflections.every(Boolean));
    fs.writeFileSync(path.join(folder, 'use.mts'), `
        import {createCompiler, type Reflection, type Target} from 'refract-compiler';
        const reflections: Reflection[] = ${JSON.stringify(reflections, null, 1)};
        const targets: Target[] = ${JSON.stringify(TARGETS)};
        const compiler = await createCompiler();
        const code: Uint8Array | undefined = compiler.mix({classes: 'A'}).stages.pixel?.code;
        // @ts-expect-error
        compiler.compile({target: 'glsl451'});
        // @ts-expect-error
        compiler.compile({source: ''}).text.length;`);
    const tsc = path.join(PROJECT, 'node_modules/.bin/tsc');
    const flags = ['--noEmit', '--strict', '--module', 'nodenext', '--skipDefaultLibCheck'];
    assert.deepEqual(run(tsc, [...flags, 'use.mts'], folder), {status: 0, stdout: '', stderr: ''});
});

test("the manual's programs run", () => {
    const pages = readProjectFile('docs/web.md') + readProjectFile('web/package/README.md');
    const programs = [...pages.matchAll(/^```js\n([^]*?)^```/gm)].map(block => block[1]);
    assert.ok(programs.length >= 3);
    const start = programs[0].slice(0, programs[0].indexOf('const result'));
    for (const program of programs) {
        fs.writeFileSync(path.join(folder, 'a.mjs'),
                         `${program.includes('import ') ? '' : start}${program}
                          if (!result.ok) throw new Error(result.messages);`);
        const {status, stderr} = run(process.execPath, [path.join(folder, 'a.mjs')], PROJECT);
        assert.equal(status, 0, stderr);
    }
});
