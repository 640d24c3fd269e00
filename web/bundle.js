// Writes the playground's scripts, and the licences of what they contain: node bundle.js FOLDER
import {readFileSync, writeFileSync} from 'node:fs';
import {join, resolve} from 'node:path';
import {fileURLToPath} from 'node:url';
import {build} from 'esbuild';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

/**
 * The first group of each match in a file of src/.
 * @param {string} path
 * @param {RegExp} row
 */
function column(path, row) {
    const matches = [...readFileSync(join(ROOT, 'src', path), 'utf8').matchAll(row)];
    if (!matches.length)
        throw new Error(`nothing in src/${path} matches ${row}`);
    return [...new Set(matches.map(match => match[1]))];
}

const scalars = column('front/ast/scalars.def', /^SCALAR\(\w+, *"(\w+)"/gm);
const tables = {
    targets: column('api/targets.def', /^TARGET\("([^"]+)"/gm),
    words: {
        hlsl: {
            keywords: column('front/hlsl/keywords.def', /^KEYWORD\(\w+, *"(\w+)"/gm),
            types: [...scalars, ...column('front/ast/object_names.c', /^ *\w+\("(\w+)"/gm)],
            builtin: column('front/builtins/intrinsics.def', /^INTRINSIC\((\w+)/gm),
        },
        glsl: {
            keywords: column('front/glsl/keywords.def', /^KEYWORD\(\w+, *"(\w+)"/gm),
            types: scalars,
            builtin: column('front/glsl/functions.def', /^FUNCTION\((\w+)/gm),
        },
    },
};

const folder = resolve(process.argv[2]);
const {metafile} = await build({
    absWorkingDir: ROOT,
    entryPoints: ['web/playground/main.js', 'web/playground/worker.js'],
    outdir: folder,
    bundle: true,
    minify: true,
    format: 'esm',
    metafile: true,
    loader: {'.hlsl': 'text', '.frag': 'text', '.sdsl': 'text'},
    banner: {js: '// For the licences, see licenses.txt.'},
    plugins: [{
        name: 'tables',
        setup(bundler) {
            const filter = /^refract:tables$/;
            bundler.onResolve({filter}, ({path}) => ({path, namespace: 'tables'}));
            bundler.onLoad({filter}, () => ({contents: JSON.stringify(tables), loader: 'json'}));
        },
    }],
});

const packages = new Set(Object.keys(metafile.inputs).flatMap(
    input => input.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
const licences = ['.', ...packages].map(path => {
    const name = path === '.' ? 'Refract' : path.replace(/.*node_modules\//, '');
    return `${name}\n\n${readFileSync(join(ROOT, path, 'LICENSE'), 'utf8')}`;
});
writeFileSync(join(folder, 'licenses.txt'), licences.join('\n\n'));
