// A slider, a colour well or a check box for each uniform.
import {element} from './dom.js';

/** @import {Uniform} from './uniforms.js' */

const MAX_UNIFORMS = 64;
const SLIDER_STEPS = 100;
const COMMENTED_RANGE =
    /(\w+)\s*(?:[=:[][^;\n]*)?;[ \t]*\/\/.*?(-?\d+(?:\.\d+)?)\.\.(-?\d+(?:\.\d+)?)/;

/**
 * The ranges that comments give, as in `float gain = 1; // 0..4`.
 * @param {string} source
 */
function rangesIn(source) {
    const lines = source.split('\n').filter(line => line.length < 500 && line.includes('..'));
    const matches = lines.flatMap(line => [line.match(COMMENTED_RANGE) ?? []]);
    return new Map(matches.map(([, name, low, high]) => [name, [Number(low), Number(high)]]));
}

/** @param {Uniform} uniform */
function guessRange({defaults, scalar}) {
    const largest = Math.max(...defaults.map(Math.abs));
    const high = Math.max(largest > 1 ? 2 * largest : 1, scalar.includes('int') ? 16 : 0);
    return [defaults.some(value => value < 0) ? -high : 0, high];
}

/** @type {(label: string, ...inputs: HTMLElement[]) => HTMLElement} */
const control = (label, ...inputs) =>
    element('div', {className: 'control'}, element('span', {}, label), ...inputs);

/**
 * @param {string} label
 * @param {number} value
 * @param {number[]} range
 * @param {boolean} isWhole
 * @param {(value: number) => void} set
 */
function slider(label, value, [low, high], isWhole, set) {
    const step = isWhole ? 1 : 10 ** Math.floor(Math.log10((high - low) / SLIDER_STEPS));
    const range = element('input', {
        type: 'range', ariaLabel: label, min: `${low}`, max: `${high}`, step: `${step}`,
        value: `${value}`,
    });
    const number = element('input', {
        type: 'number', ariaLabel: `${label} as a number`, step: 'any', value: `${value}`,
    });
    const fill = () =>
        range.style.setProperty('--filled', `${100 * (range.valueAsNumber - low) / (high - low)}%`);
    fill();
    for (const [changed, other] of [[range, number], [number, range]]) {
        changed.oninput = () => {
            if (Number.isFinite(changed.valueAsNumber)) {
                other.value = changed.value;
                fill();
                set(changed.valueAsNumber);
            }
        };
    }
    return control(label, number, range);
}

/**
 * @param {string} label
 * @param {number[]} channels
 * @param {(channels: number[]) => void} set
 */
function colourWell(label, channels, set) {
    const bytes = channels.map(channel => Math.round(255 * Math.min(Math.max(channel, 0), 1)));
    const value = `#${bytes.map(byte => byte.toString(16).padStart(2, '0')).join('')}`;
    const input = element('input', {type: 'color', ariaLabel: label, value});
    input.oninput =
        () => set([1, 3, 5].map(at => parseInt(input.value.slice(at, at + 2), 16) / 255));
    return control(label, input);
}

/**
 * @param {string} label
 * @param {number} value
 * @param {(value: number) => void} set
 */
function checkBox(label, value, set) {
    const input = element('input', {type: 'checkbox', ariaLabel: label, checked: Boolean(value)});
    input.oninput = () => set(Number(input.checked));
    return control(label, input);
}

/**
 * @param {Uniform} uniform
 * @param {number[]} range
 * @param {Record<string, number[]>} values
 * @param {() => void} onChange
 */
function controlsOf(uniform, range, values, onChange) {
    const current = [...valueOf(uniform, values)];
    /** @type {(first: number, ...numbers: number[]) => void} */
    const set = (first, ...numbers) => {
        current.splice(first, numbers.length, ...numbers);
        values[uniform.key] = current;
        onChange();
    };
    const {label: name} = uniform;
    const controls = current.map((value, index) => {
        const label = current.length > 1 ? `${name}.${'xyzw'[index]}` : name;
        /** @param {number} number */
        const setOne = number => set(index, number);
        return uniform.isBoolean ? checkBox(label, value, setOne) :
            slider(label, value, range, uniform.scalar.includes('int'), setOne);
    });
    if (uniform.isColour)
        controls.splice(0, 3, colourWell(name, current.slice(0, 3), rgb => set(0, ...rgb)));
    return controls;
}

/**
 * @param {Uniform} uniform
 * @param {Record<string, number[]>} values
 */
export function valueOf({key, defaults, isMatrix}, values) {
    const isSet = !isMatrix && Object.hasOwn(values, key) && values[key].length === defaults.length;
    return isSet ? values[key] : defaults;
}

/**
 * @param {Uniform[]} uniforms
 * @param {import('./project.js').Project} project The controls change its `values`.
 * @param {() => void} onChange
 */
export function createControls(uniforms, {source, values}, onChange) {
    const ranges = rangesIn(source);
    const chosen = uniforms.filter(({role, isMatrix}) => !role && !isMatrix);
    const controls = chosen.slice(0, MAX_UNIFORMS).flatMap(uniform =>
        controlsOf(uniform, ranges.get(uniform.name) ?? guessRange(uniform), values, onChange));
    if (chosen.length > MAX_UNIFORMS)
        controls.push(control(`${chosen.length - MAX_UNIFORMS} more keep their defaults`));
    return controls;
}
