// Joins the parts of the page. Every change to the project is compiled, and kept in the address.
import {CompileQueue} from './compile_queue.js';
import {byId, element, fieldById} from './dom.js';
import {Editor} from './editor.js';
import {EXAMPLES} from './examples.js';
import {decodeLink, encodeLink} from './link.js';
import {OutputPanel} from './output.js';
import {Preview} from './preview.js';
import {BLANK, CHOICES, commandOf, fileNameOf, outputJobOf, pictureJobOf} from './project.js';

/**
 * @import {Diagnostic} from '../package/index.js'
 * @import {Project} from './project.js'
 */

const FIELDS =
    /** @type {const} */ (['language', 'stage', 'model', 'entry', 'mix', 'flags', 'target']);
const TYPING_MILLISECONDS = 80;
// Browsers limit how often a page may change its address.
const ADDRESS_MILLISECONDS = 500;
const NOTICE_MILLISECONDS = 5000;

/**
 * Returns a function that runs the action once it has not been called for a while.
 * @param {number} milliseconds
 * @param {() => void} action
 */
function afterPause(milliseconds, action) {
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    let timer;
    return () => {
        clearTimeout(timer);
        timer = setTimeout(action, milliseconds);
    };
}

let project = BLANK;
// An answer is dropped if the project has changed since its request.
let isRequestCurrent = false;

const compileSoon = afterPause(TYPING_MILLISECONDS, compile);
const keepInAddressSoon = afterPause(ADDRESS_MILLISECONDS, keepInAddress);
const clearNoticeSoon = afterPause(NOTICE_MILLISECONDS, () => byId('notice').replaceChildren());

const editor = new Editor(byId('editor'), byId('problems'), source => {
    if (source !== project.source)
        change({source});
});
const output = new OutputPanel();
const preview = new Preview(keepInAddressSoon);
const queue = new CompileQueue(showAnswer, message => {
    showVerdict([{severity: 'error', id: 'playground', message}], undefined);
});

/** @param {string} text */
function notify(text) {
    byId('notice').textContent = text;
    clearNoticeSoon();
}

async function keepInAddress() {
    history.replaceState(null, '', await encodeLink(project));
}

async function share() {
    await keepInAddress();
    try {
        await navigator.clipboard.writeText(location.href);
        notify('The link is copied. It holds the source and the settings.');
    } catch {
        notify('The address of this page now holds the source and the settings. Copy it to share.');
    }
}

function compile() {
    isRequestCurrent = true;
    queue.submit({output: outputJobOf(project), picture: pictureJobOf(project)});
}

/**
 * @param {Diagnostic[]} diagnostics
 * @param {string | undefined} success
 */
function showVerdict(diagnostics, success) {
    const errors = diagnostics.filter(({severity}) => severity === 'error').length;
    editor.showProblems(diagnostics, fileNameOf(project));
    byId('status').textContent = success ?? (errors === 1 ? '1 error' : `${errors} errors`);
    byId('status').dataset.state = success ? 'ok' : 'failed';
    if (!success)
        output.markStale();
}

/** @param {import('./worker.js').Answer} answer */
function showAnswer({output: result, picture, milliseconds}) {
    if (!isRequestCurrent)
        return;
    if (result.ok)
        output.show(result, project.target);
    const success = `Compiled to ${output.size.toLocaleString('en')} bytes in ` +
        `${milliseconds.toFixed(1)} ms`;
    showVerdict(result.diagnostics, result.ok ? success : undefined);
    preview.show(project, picture, !result.ok);
}

/** Brings the page up to date with the project, but for the compile. */
function showSettings() {
    const {language, source} = project;
    const isMix = language === 'sdsl';
    const isHidden = {stage: isMix, entry: language !== 'hlsl', mix: !isMix};
    for (const [name, hidden] of Object.entries(isHidden))
        Object.assign(byId(name).parentElement ?? {}, {hidden});
    for (const [index, example] of Object.values(EXAMPLES).entries())
        byId('examples').children[index].ariaCurrent = String(example.source === source);
    byId('notice').replaceChildren();
    byId('command').textContent = commandOf(project);
    byId('status').dataset.state = 'busy';
    isRequestCurrent = false;
}

/** @param {Partial<Project>} fields */
function change(fields) {
    project = {...project, ...fields};
    if (fields.language)
        editor.setLanguage(fields.language);
    showSettings();
    compileSoon();
    keepInAddressSoon();
}

/** @param {Project} opened */
function open(opened) {
    project = structuredClone(opened);
    for (const name of FIELDS)
        fieldById(name).value = project[name];
    editor.setLanguage(project.language);
    editor.setSource(project.source);
    showSettings();
    compile();
}

async function openAddress() {
    const [first] = Object.values(EXAMPLES);
    try {
        open(location.hash ? await decodeLink(location.hash) : first);
    } catch {
        open(first);
        // It stays until something changes.
        byId('notice').textContent = 'This link is damaged or cut short, so here is an example.';
    }
}

for (const [name, choices] of Object.entries(CHOICES))
    byId(name).append(...choices.map(([value, label]) => element('option', {value}, label)));
for (const name of FIELDS)
    byId(name).oninput = () => change({[name]: fieldById(name).value});
for (const [name, example] of Object.entries(EXAMPLES)) {
    const onclick = () => {
        open(example);
        keepInAddressSoon();
    };
    const language = element('small', {}, example.language.toUpperCase());
    byId('examples').append(element('button', {type: 'button', onclick}, name, ' ', language));
}
byId('share').onclick = share;
addEventListener('keydown', event => {
    if (event.key === 's' && (event.ctrlKey || event.metaKey)) {
        event.preventDefault();
        share();
    }
});
addEventListener('hashchange', openAddress);
openAddress();
