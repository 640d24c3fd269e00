// The panel with the compiled code and the reflection.
import {byId, element} from './dom.js';
import {CodeView} from './editor.js';
import {describeTarget} from './project.js';
import {reflectionTables} from './reflection.js';

/** @import {Shader} from '../package/index.js' */

const BYTES_PER_LINE = 16;

/** @param {Uint8Array} bytes */
function hexOf(bytes) {
    const digits = Array.from(bytes, (byte, index) =>
        `0x${byte.toString(16).padStart(2, '0')}${(index + 1) % BYTES_PER_LINE ? ' ' : '\n'}`);
    return digits.join('');
}

/** @param {Shader} shader */
const textOf = ({text, listing, code}) => text ?? listing ?? hexOf(code ?? new Uint8Array());

/** @param {HTMLElement[]} tabs */
function connectTabs(tabs) {
    /** @param {HTMLElement} chosen */
    function select(chosen) {
        for (const tab of tabs) {
            tab.ariaSelected = String(tab === chosen);
            tab.tabIndex = tab === chosen ? 0 : -1;
            byId(tab.getAttribute('aria-controls') ?? '').hidden = tab !== chosen;
        }
        chosen.focus();
    }
    for (const [index, tab] of tabs.entries()) {
        tab.onclick = () => select(tab);
        tab.onkeydown = ({key}) => {
            const step = {ArrowRight: 1, ArrowLeft: tabs.length - 1}[key];
            if (step)
                select(tabs[(index + step) % tabs.length]);
        };
    }
}

export class OutputPanel {
    #code = new CodeView(byId('code'));
    #download = /** @type {HTMLButtonElement} */ (byId('download'));
    /** @type {File[]} */
    #files = [];

    constructor() {
        connectTabs([byId('code-tab'), byId('reflection-tab')]);
        this.#download.onclick = () => {
            for (const file of this.#files) {
                const href = URL.createObjectURL(file);
                element('a', {href, download: file.name}).click();
                URL.revokeObjectURL(href);
            }
        };
    }

    /** The size of the code in bytes. */
    get size() {
        return this.#files.reduce((sum, file) => sum + file.size, 0);
    }

    /** What is shown stays, but no longer belongs to the source. */
    markStale() {
        byId('output-panel').classList.add('stale');
        this.#download.disabled = true;
    }

    /**
     * @param {import('./worker.js').AnyResult} result
     * @param {string} target
     */
    show(result, target) {
        const stages = Object.entries(result.stages ?? {});
        /** @type {[string, Shader][]} */
        const shaders = stages.length ? stages : [['shader', result]];
        const {ending} = describeTarget(target);
        this.#files = shaders.flatMap(
            ([name, {code}]) => code ? new File([code], `${name}.${ending}`) : []);
        // Flags such as --dump-after and --help write a log.
        const texts = result.outputs.filter(({kind}) => kind === 'log')
            .map(({data}) => new TextDecoder().decode(data));
        for (const [name, shader] of shaders)
            texts.push((shaders.length > 1 ? `// The ${name} shader\n` : '') + textOf(shader));
        this.#code.show(texts.join('\n'), target);
        byId('reflection').replaceChildren(...reflectionTables(result.reflection));
        byId('output-panel').classList.remove('stale');
        this.#download.disabled = !this.#files.length;
    }
}
