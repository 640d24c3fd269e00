// The reflection as tables.
import {element} from './dom.js';

/**
 * @import {EntryPoint, Reflection, Resource, Type, Value} from '../package/index.js'
 * @typedef {{cells: unknown[], isUsed?: boolean, isMember?: boolean}} Row
 */

/**
 * @param {Type} type
 * @returns {string}
 */
function nameOf(type) {
    if (type.kind === 'array')
        return `${nameOf(type.element)}[${type.count || ''}]`;
    return type.name ?? 'struct';
}

/** @param {Value | undefined} value */
const show = value => Array.isArray(value) ? value.join(', ') : value;

/**
 * @param {string} caption
 * @param {string[]} headings
 * @param {Row[]} rows
 */
function table(caption, headings, rows) {
    if (!rows.length)
        return [];
    const lines = rows.map(({cells, isUsed = true, isMember}) => {
        const line = element('tr', {}, ...headings.map((_, column) =>
            element('td', {}, String(cells[column] ?? ''))));
        line.append(element('td', {}, isUsed ? '' : 'unused'));
        line.classList.toggle('unused', !isUsed);
        line.classList.toggle('member', Boolean(isMember));
        return line;
    });
    const head = element('tr', {}, ...[...headings, ''].map(text => element('th', {}, text)));
    return element('table', {}, element('caption', {}, caption), element('thead', {}, head),
                   element('tbody', {}, ...lines));
}

/**
 * @param {Type | undefined} type
 * @returns {Row[]}
 */
function memberRows(type, prefix = '', base = 0, isUsed = true) {
    if (type?.kind !== 'struct')
        return [];
    return type.members.flatMap(member => {
        const name = prefix + (member.annotations?.Key ?? member.name);
        const offset = member.offset === undefined ? undefined : base + member.offset;
        const used = isUsed && member.used !== false;
        const {size} = member.type;
        const cells = [name, nameOf(member.type), '', offset, size, show(member.default)];
        return [
            {cells, isUsed: used, isMember: true},
            ...memberRows(member.type, `${name}.`, offset, used),
        ];
    });
}

/**
 * @param {Resource} resource
 * @param {string} target
 */
function resourceRows(resource, target) {
    const {name, kind, dimension, writable, binding, space, count, type, size, used} = resource;
    const words = [writable && 'writable', dimension, kind.replaceAll('_', ' ')].filter(Boolean);
    const hasRegisters = ['dxbc', 'dxil', 'hlsl'].includes(target);
    const slot = `${hasRegisters ? resource.class : ''}${binding}`;
    const group = space ? `, ${hasRegisters ? 'space' : 'set'} ${space}` : '';
    const place = binding === undefined ? '' : slot + group;
    const fullName = count === 1 ? name : `${name}[${count || ''}]`;
    return [
        {cells: [fullName, words.join(' '), place, '', size], isUsed: used},
        ...memberRows(type, '', 0, used),
    ];
}

/** @param {EntryPoint} entry */
function entryTable(entry) {
    const rows = /** @type {const} */ (['inputs', 'outputs']).flatMap(list => entry[list].map(
        ({name, type, semantic, index, location, used}) => ({
            cells: [name, nameOf(type), list.slice(0, -1), semantic + (index || ''), location],
            isUsed: used,
        })));
    const threads = entry.group_size ? `, ${entry.group_size.join(' × ')} threads` : '';
    return table(`${entry.name}: ${entry.stage} shader${threads}`,
                 ['Name', 'Type', 'Direction', 'Semantic', 'Location'], rows);
}

/** @param {Reflection | undefined} reflection */
export function reflectionTables(reflection) {
    const {resources = [], entry_points = [], specializations = [], effect} = reflection ?? {};
    const tables = [
        table('Resources', ['Name', 'Type', 'Binding', 'Offset', 'Size', 'Default'],
              resources.flatMap(resource => resourceRows(resource, reflection?.target ?? ''))),
        ...entry_points.map(entryTable),
        table('Specialisation constants', ['Name', 'Type', 'Id', 'Default'],
              specializations.map(({name, type, id, default: value, used}) =>
                  ({cells: [name, nameOf(type), id, show(value)], isUsed: used}))),
        table('Parameters', ['Name', 'Type', 'Semantic'], (effect?.parameters ?? []).map(
            ({name, type, semantic}) => ({cells: [name, type, semantic]}))),
    ].flat();
    return tables.length ? tables : [element('p', {}, 'There is nothing to bind.')];
}
