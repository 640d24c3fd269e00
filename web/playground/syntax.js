// Colours for the three languages, and for what the compiler writes.
import {HighlightStyle, StreamLanguage, syntaxHighlighting} from '@codemirror/language';
import {clike} from '@codemirror/legacy-modes/mode/clike';
import {tags} from '@lezer/highlight';
import {words} from 'refract:tables';

/** @import {StringStream} from '@codemirror/language' */

// The compiler has no table of these: it reads them by their form, or only in their places.
const GLSL_TYPES =
    /^([biud]|[iuf]\d+)?(vec\d|mat\d(x\d)?|(sampler|image|texture)(\d|Cube|Buffer)\w*)$/;
const WGSL_TYPES = /^([fiu]32|f16|(vec\d|mat\dx\d)[fiuh]?|array|atomic|texture_\w+)$/;
const SDSL_KEYWORDS = 'abstract base clone compose effect foreach mixin override params shader ' +
    'stage stream streams var';
const WRITTEN_KEYWORDS =
    'constant continuing device fn fragment kernel let loop override thread var vertex';

export const colours = syntaxHighlighting(HighlightStyle.define([
    {tag: tags.keyword, class: 'tok-keyword'},
    {tag: tags.typeName, class: 'tok-typeName'},
    {tag: tags.standard(tags.variableName), class: 'tok-builtin'},
    {tag: [tags.number, tags.atom], class: 'tok-number'},
    {tag: tags.string, class: 'tok-string'},
    {tag: tags.meta, class: 'tok-meta'},
    {tag: tags.comment, class: 'tok-comment'},
]));

/** @param {string[]} list */
const setOf = list => Object.fromEntries(list.map(word => [word, true]));

/**
 * @param {(typeof words.hlsl)[]} tables
 * @param {string} moreKeywords
 * @param {RegExp[]} moreTypes
 */
function languageOf(tables, moreKeywords, moreTypes) {
    const types = new Set(['void', ...tables.flatMap(table => table.types)]);
    /** @param {string} word */
    const isType = word => types.has(word) || types.has(word.replace(/[1-4](x[1-4])?$/, '')) ||
        moreTypes.some(pattern => pattern.test(word));
    /** @type {(pattern: RegExp) => (stream: StringStream) => unknown} */
    const asMeta = pattern => stream => stream.match(pattern) && 'meta';
    return StreamLanguage.define(clike({
        name: 'shader',
        keywords: setOf([...tables.flatMap(table => table.keywords), ...moreKeywords.split(' ')]),
        // The mode also takes a function, which its declarations leave out.
        types: /** @type {never} */ (isType),
        builtin: setOf(tables.flatMap(table => table.builtin)),
        atoms: setOf(['true', 'false']),
        blockKeywords: setOf(['do', 'else', 'for', 'foreach', 'if', 'switch', 'while']),
        hooks: {'#': asMeta(/^\s*\w*/), '@': asMeta(/^\w*/)},
    }));
}

/** @type {Record<string, StreamLanguage<unknown>>} */
export const SOURCE_LANGUAGES = {
    hlsl: languageOf([words.hlsl], '', []),
    glsl: languageOf([words.glsl], '', [GLSL_TYPES]),
    sdsl: languageOf([words.hlsl], SDSL_KEYWORDS, []),
};

const WRITTEN_SOURCE =
    languageOf([words.hlsl, words.glsl], WRITTEN_KEYWORDS, [GLSL_TYPES, WGSL_TYPES]);

/** @type {[RegExp, string | null][]} */
const LISTING_TOKENS = [
    [/^(;|\/\/).*/, 'comment'],
    [/^"[^"]*"/, 'string'],
    [/^-?\d[\w.+-]*/, 'number'],
    [/^Op\w+/, 'keyword'],
    [/^@[\w.]+/, 'variableName.standard'],
    [/^(i\d+|float|half|double|void|ptr)\b/, 'typeName'],
    [/^[%!]?[\w.]+/, null],
];

// An instruction's name starts its line, or follows the `=`.
const LISTING = StreamLanguage.define({
    token(stream) {
        if (stream.eatSpace())
            return null;
        if (/^\s*$|= $/.test(stream.string.slice(0, stream.pos)) && stream.match(/^[a-z][\w.]*/))
            return 'keyword';
        const token = LISTING_TOKENS.find(([pattern]) => stream.match(pattern));
        if (!token)
            stream.next();
        return token?.[1] ?? null;
    },
});

/** @param {string} target */
export const languageOfTarget = target => /sl/.test(target) ? WRITTEN_SOURCE : LISTING;
