// The source's editor with its list of problems, and the view of the compiled code.
import {defaultKeymap, history, historyKeymap, indentWithTab} from '@codemirror/commands';
import {bracketMatching, indentOnInput, indentUnit} from '@codemirror/language';
import {nextDiagnostic, setDiagnostics} from '@codemirror/lint';
import {searchKeymap} from '@codemirror/search';
import {Compartment, EditorState} from '@codemirror/state';
import {
    EditorView, highlightActiveLine, highlightActiveLineGutter, highlightSpecialChars, keymap,
    lineNumbers,
} from '@codemirror/view';
import {element} from './dom.js';
import {SOURCE_LANGUAGES, colours, languageOfTarget} from './syntax.js';

/** @import {Diagnostic} from '../package/index.js' */

const MARKS = /** @type {const} */ ({note: 'info', warning: 'warning', error: 'error'});

/** @param {string} label */
function commonExtensions(label) {
    return [
        lineNumbers(),
        highlightSpecialChars(),
        colours,
        keymap.of([...defaultKeymap, ...searchKeymap]),
        EditorView.darkTheme.of(true),
        EditorView.contentAttributes.of({'aria-label': label}),
    ];
}

export class Editor {
    #language = new Compartment();
    #view;
    #list;

    /**
     * @param {HTMLElement} parent
     * @param {HTMLElement} list For the problems.
     * @param {(source: string) => void} onChange
     */
    constructor(parent, list, onChange) {
        this.#list = list;
        this.#view = new EditorView({
            parent,
            extensions: [
                commonExtensions('Source'),
                this.#language.of([]),
                EditorView.lineWrapping,
                history(),
                bracketMatching(),
                indentOnInput(),
                indentUnit.of('    '),
                highlightActiveLine(),
                highlightActiveLineGutter(),
                keymap.of([...historyKeymap, indentWithTab, {key: 'F8', run: nextDiagnostic}]),
                EditorView.updateListener.of(update => {
                    if (update.docChanged)
                        onChange(update.state.doc.toString());
                }),
            ],
        });
    }

    /**
     * This can be undone, so that choosing an example loses no work.
     * @param {string} source
     */
    setSource(source) {
        this.#view.dispatch({
            changes: {from: 0, to: this.#view.state.doc.length, insert: source},
            selection: {anchor: 0},
        });
        this.#view.scrollDOM.scrollTop = 0;
    }

    /** @param {string} language */
    setLanguage(language) {
        this.#view.dispatch({effects: this.#language.reconfigure(SOURCE_LANGUAGES[language])});
    }

    /**
     * @param {Diagnostic[]} diagnostics
     * @param {string} fileName Of the editor's text.
     */
    showProblems(diagnostics, fileName) {
        const problems = diagnostics.map(diagnostic => ({
            ...diagnostic,
            range: diagnostic.file === fileName ? this.#rangeOf(diagnostic) : undefined,
        }));
        const marks = problems.flatMap(({range, severity, message}) =>
            range ? {...range, message, severity: MARKS[severity]} : []);
        this.#view.dispatch(setDiagnostics(this.#view.state, marks));
        this.#list.replaceChildren(...problems.map(({range, severity, message, line, column}) => {
            const button = element(
                'button', {type: 'button', onclick: () => this.#goTo(range?.from)},
                element('span', {className: severity}, severity),
                element('span', {className: 'place', hidden: !range}, `${line}:${column}`),
                element('span', {className: 'message'}, message));
            return element('li', {}, button);
        }));
    }

    /**
     * The word that starts at a message's place, or one character.
     * @param {Diagnostic} diagnostic
     */
    #rangeOf({line = 1, column = 1}) {
        const {doc} = this.#view.state;
        // #line can name any line.
        const row = doc.line(Math.min(Math.max(line, 1), doc.lines));
        const from = Math.min(row.from + Math.max(column, 1) - 1, row.to);
        const word = row.text.slice(from - row.from).match(/^(\w+|.?)/u)?.[0] ?? '';
        return {from, to: from + word.length};
    }

    /** @param {number} [position] */
    #goTo(position) {
        if (position !== undefined) {
            const anchor = Math.min(position, this.#view.state.doc.length);
            this.#view.dispatch({selection: {anchor}, scrollIntoView: true});
        }
        this.#view.focus();
    }
}

export class CodeView {
    #language = new Compartment();
    #view;

    /** @param {HTMLElement} parent */
    constructor(parent) {
        this.#view = new EditorView({
            parent,
            extensions: [
                commonExtensions('Compiled code'),
                this.#language.of([]),
                EditorState.readOnly.of(true),
                EditorView.contentAttributes.of({inputmode: 'none'}),
            ],
        });
    }

    /**
     * @param {string} text
     * @param {string} target
     */
    show(text, target) {
        const {scrollDOM, state} = this.#view;
        const {scrollTop} = scrollDOM;
        this.#view.dispatch({
            changes: {from: 0, to: state.doc.length, insert: text},
            effects: this.#language.reconfigure(languageOfTarget(target)),
        });
        scrollDOM.scrollTop = scrollTop;
    }
}
