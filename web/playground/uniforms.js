// Takes the constant buffers of a reflection apart into scalars and vectors, and fills them.

/**
 * @import {Member, Reflection, Type} from '../package/index.js'
 *
 * @typedef {object} Uniform A scalar, a vector, or one row of a matrix.
 * @property {string} key Its path, as `lights[1].colour`.
 * @property {string} label The same, but without the path of a mix's slot.
 * @property {string} name The last name in that, as it stands in the source.
 * @property {string} buffer
 * @property {number[]} offsets Of each component.
 * @property {string} scalar As it is stored.
 * @property {boolean} isBoolean
 * @property {boolean} isColour
 * @property {boolean} isMatrix
 * @property {number[]} defaults
 * @property {string} [role] What the page sets it to, in place of a control.
 *
 * @typedef {Pick<Uniform, 'key' | 'name' | 'buffer' | 'isColour'> &
 *           {offset: number, slotPath: string}} Place
 */

const COMPONENT_SIZE = 4;
const ROLE = /^(?:i|u_?|g_?)?(time|resolution|mouse)$/i;
const COLOUR = /colou?r|tint|albedo/i;

/**
 * @param {Type} type
 * @param {Place} place
 * @param {number[]} defaults The values that are left of a member's default. Takes its own off.
 * @returns {Uniform[]}
 */
function flatten(type, place, defaults) {
    if (type.kind === 'struct') {
        return type.members.flatMap(
            member => flattenMember(member, {...place, key: `${place.key}.`}, defaults));
    }
    if (type.kind === 'array') {
        return Array.from({length: type.count}, (_, index) => flatten(
            type.element,
            {...place, key: `${place.key}[${index}]`, offset: place.offset + index * type.stride},
            defaults)).flat();
    }
    const isMatrix = type.kind === 'matrix';
    const rowStep = isMatrix && type.row_major ? type.stride : COMPONENT_SIZE;
    const columnStep = isMatrix && !type.row_major ? type.stride : COMPONENT_SIZE;
    const columns = Array.from({length: type.columns}, (_, column) => column);
    const isColour = place.isColour && type.kind === 'vector' && type.columns >= 3;
    /** @type {(row: number, column: number) => number} */
    const fallback = (row, column) => Number(isMatrix ? row === column : isColour);
    return Array.from({length: type.rows}, (_, row) => ({
        ...place,
        label: place.key.replace(place.slotPath, ''),
        offsets: columns.map(column => place.offset + row * rowStep + column * columnStep),
        scalar: type.scalar,
        isBoolean: type.name.startsWith('bool'),
        isColour,
        isMatrix,
        defaults: columns.map(column => defaults.shift() ?? fallback(row, column)),
        role: isMatrix ? undefined : place.name.match(ROLE)?.[1].toLowerCase(),
    }));
}

/**
 * @param {Member} member
 * @param {Place} parent
 * @param {number[]} inherited
 */
function flattenMember(member, parent, inherited) {
    if (member.offset === undefined || member.used === false)
        return [];
    // A mix's key is Class.Member, and then the path of its slot.
    const mixKey = member.annotations?.Key?.toString();
    const name = mixKey?.split('.')[1] ?? member.name;
    const place = {
        key: parent.key + (mixKey ?? name),
        name,
        slotPath: mixKey?.replace(/^[^.]*\.?[^.]*/, '') ?? parent.slotPath,
        buffer: parent.buffer,
        offset: parent.offset + member.offset,
        isColour: member.annotations?.Color === 'true' || COLOUR.test(name),
    };
    const own = Array.isArray(member.default) && member.default.map(value => Number(value) || 0);
    return flatten(member.type, place, own || inherited);
}

/** @param {Reflection} reflection */
export function uniformsOf(reflection) {
    return reflection.resources.flatMap(({name: buffer, used, type}) => {
        const root = {key: '', name: '', slotPath: '', buffer, offset: 0, isColour: false};
        return used && type?.kind === 'struct' ?
            type.members.flatMap(member => flattenMember(member, root, [])) : [];
    });
}

/**
 * @param {DataView} bytes Of the uniform's buffer.
 * @param {Uniform} uniform
 * @param {number[]} numbers
 */
export function storeUniform(bytes, {offsets, scalar}, numbers) {
    const isInteger = /int|bool/.test(scalar);
    for (const [index, offset] of offsets.entries()) {
        // Below model 4 a buffer ends where the code stops reading it.
        if (offset + COMPONENT_SIZE <= bytes.byteLength)
            bytes[isInteger ? 'setInt32' : 'setFloat32'](offset, numbers[index] ?? 0, true);
    }
}
