// Starts `refract lsp`, dims the inactive lines, and shows the compiled code beside its source.
const fs = require('node:fs');
const vscode = require('vscode');
const {LanguageClient} = require('vscode-languageclient/node');

const LANGUAGES = ['hlsl', 'glsl', 'sdsl'];
const LISTING_SCHEME = 'refract-listing';
const TARGETS = ['spirv', 'dxil', 'dxbc', 'glsl450', 'essl300', 'hlsl', 'msl', 'wgsl'];

/** @type {LanguageClient | undefined} */
let client;
const dimmed = vscode.window.createTextEditorDecorationType({opacity: '0.45'});
/** @type {vscode.EventEmitter<vscode.Uri>} */
const listingChanged = new vscode.EventEmitter();

/**
 * @param {string} method
 * @param {string} uri
 * @param {object} [more]
 * @returns {Promise<any>}
 */
async function ask(method, uri, more) {
    if (!client) {
        throw new Error('The Refract server is not running.');
    }
    return client.sendRequest(method, {textDocument: {uri}, ...more});
}

/** @param {vscode.TextEditor} editor */
async function dimInactiveLines(editor) {
    if (!client?.isRunning() || !LANGUAGES.includes(editor.document.languageId)) {
        return;
    }
    const {uri, version} = editor.document;
    /** @type {import('vscode-languageclient').Range[]} */
    const ranges = await ask('refract/inactiveRegions', uri.toString()).catch(() => []);
    if (editor.document.version === version) {
        editor.setDecorations(dimmed, ranges.map(({start, end}) => (
            new vscode.Range(start.line, start.character, end.line, end.character))));
    }
}

/**
 * The server checks a file again whenever anything that it depends on has changed.
 * @param {vscode.Uri} source
 */
function refreshViews(source) {
    vscode.window.visibleTextEditors
        .filter(editor => editor.document.uri.toString() === source.toString())
        .forEach(dimInactiveLines);
    for (const {uri} of vscode.workspace.textDocuments) {
        if (uri.scheme === LISTING_SCHEME && JSON.parse(uri.query).uri === source.toString()) {
            listingChanged.fire(uri);
        }
    }
}

/** @param {vscode.Uri} listing Its query holds the source's address and the added flags. */
async function provideTextDocumentContent(listing) {
    const {uri, flags} = JSON.parse(listing.query);
    const {code, messages} = await ask('refract/listing', uri, {arguments: flags});
    return code || messages;
}

/**
 * @param {vscode.TextEditor} editor
 * @param {string[]} flags
 */
async function showCode(editor, flags) {
    const source = editor.document.uri;
    const document = await vscode.workspace.openTextDocument(vscode.Uri.from({
        scheme: LISTING_SCHEME,
        path: `${source.path} (${flags.at(-1) ?? 'compiled'})`,
        query: JSON.stringify({uri: source.toString(), flags}),
    }));
    await vscode.languages.setTextDocumentLanguage(document, LISTING_SCHEME);
    await vscode.window.showTextDocument(
        document, {viewColumn: vscode.ViewColumn.Beside, preserveFocus: true});
}

/** @param {vscode.TextEditor} editor */
async function showCodeForTarget(editor) {
    const other = 'Other flags...';
    const choice = await vscode.window.showQuickPick([...TARGETS, other], {title: 'Target'});
    const flags = choice === other
        ? await vscode.window.showInputBox({title: 'Flags to add', value: '-T ps_6_0 -E main'})
        : choice && `--target ${choice}`;
    if (flags) {
        await showCode(editor, flags.trim().split(/\s+/));
    }
}

/** @param {vscode.TextEditor} editor */
async function chooseJob(editor) {
    const uri = editor.document.uri.toString();
    const {current, jobs} = await ask('refract/jobs', uri);
    const automatic = 'Let Refract choose';
    const job = await vscode.window.showQuickPick([...jobs, automatic], {placeHolder: current});
    if (job) {
        await ask('refract/chooseJob', uri, job === automatic ? {} : {job});
    }
}

/** @param {vscode.ExtensionContext} context */
function findCommand(context) {
    const own = context.asAbsolutePath(process.platform === 'win32' ? 'refract.exe' : 'refract');
    return vscode.workspace.getConfiguration('refract').get('path')
        || (fs.existsSync(own) ? own : 'refract');
}

/**
 * @param {vscode.ExtensionContext} context
 * @param {vscode.FileSystemWatcher} fileEvents
 */
async function start(context, fileEvents) {
    await deactivate();
    client = new LanguageClient('refract', 'Refract', {
        command: String(findCommand(context)),
        args: ['lsp'],
    }, {
        documentSelector: LANGUAGES.flatMap(language => (
            ['file', 'untitled'].map(scheme => ({language, scheme})))),
        initializationOptions: {
            batchFiles: vscode.workspace.getConfiguration('refract').get('batchFiles'),
            dimsInactiveLines: true,
        },
        synchronize: {fileEvents},
        middleware: {
            handleDiagnostics(uri, diagnostics, next) {
                next(uri, diagnostics);
                refreshViews(uri);
            },
        },
    });
    await client.start();
}

/** @param {vscode.ExtensionContext} context */
async function activate(context) {
    const watcher = vscode.workspace.createFileSystemWatcher(
        '**/{shadertoolsconfig.json,*.{batch,h,inc,hlsl,hlsli,fx,fxh,usf,ush,cginc,glsl,sdsl}}');
    const restart = () => start(context, watcher);
    /**
     * @param {string} name
     * @param {(editor: vscode.TextEditor) => Promise<void>} action
     */
    const command = (name, action) => vscode.commands.registerCommand(name, () => (
        vscode.window.activeTextEditor && action(vscode.window.activeTextEditor)));
    context.subscriptions.push(
        watcher,
        dimmed,
        command('refract.showCode', editor => showCode(editor, [])),
        command('refract.showCodeFor', showCodeForTarget),
        command('refract.chooseJob', chooseJob),
        vscode.commands.registerCommand('refract.restart', restart),
        vscode.workspace.registerTextDocumentContentProvider(
            LISTING_SCHEME, {onDidChange: listingChanged.event, provideTextDocumentContent}),
        vscode.workspace.onDidChangeConfiguration(change => (
            change.affectsConfiguration('refract') && restart())),
        vscode.window.onDidChangeVisibleTextEditors(editors => editors.forEach(dimInactiveLines)),
    );
    await restart();
}

async function deactivate() {
    if (client?.isRunning()) {
        await client.stop();
    }
    client = undefined;
}

module.exports = {activate, deactivate};
