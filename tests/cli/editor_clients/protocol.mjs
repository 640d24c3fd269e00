// Drives the server through every request with VS Code's own protocol library.
// usage: node protocol.mjs COMMAND FOLDER, where the folder is a copy of tests/cli/editor.
import assert from 'node:assert/strict';
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {readFileSync} from 'node:fs';
import {pathToFileURL} from 'node:url';
import * as lsp from 'vscode-languageserver-protocol/node';

const [command, folder] = process.argv.slice(2);
const server = spawn(command, ['lsp', '--stdio'], {stdio: ['pipe', 'pipe', 'inherit']});
const connection = lsp.createProtocolConnection(
    new lsp.StreamMessageReader(server.stdout), new lsp.StreamMessageWriter(server.stdin));
connection.listen();

const uri = pathToFileURL(`${folder}/mesh.hlsl`).href;
const headerUri = pathToFileURL(`${folder}/lib/lighting.hlsli`).href;
const text = readFileSync(`${folder}/mesh.hlsl`, 'utf8');
const textDocument = {uri};

// JavaScript counts in UTF-16 units, as the protocol does.
function at(before, after) {
    const lines = text.slice(0, text.indexOf(before + after) + before.length).split('\n');
    return {textDocument, position: {line: lines.length - 1, character: lines.at(-1).length}};
}

function nextDiagnostics() {
    return new Promise(resolve => connection.onNotification(
        lsp.PublishDiagnosticsNotification.type, published => resolve(published.diagnostics)));
}

async function afterNotifying(type, parameters) {
    const diagnostics = nextDiagnostics();
    await connection.sendNotification(type, parameters);
    return diagnostics;
}

const ask = (request, parameters) => connection.sendRequest(request.type ?? request, parameters);

const {capabilities} = /** @type {any} */ (await ask(lsp.InitializeRequest, {
    processId: process.pid,
    capabilities: {},
    workspaceFolders: [{uri: pathToFileURL(folder).href, name: 'project'}],
}));
await connection.sendNotification(lsp.InitializedNotification.type, {});
assert.deepEqual(await afterNotifying(lsp.DidOpenTextDocumentNotification.type,
    {textDocument: {uri, languageId: 'hlsl', version: 1, text}}), []);

const start = at('float total = shade(input.', 'normal').position;
const range = {start, end: {...start, character: start.character + 'normal'.length}};
const change = (version, text) => afterNotifying(lsp.DidChangeTextDocumentNotification.type,
    {textDocument: {uri, version}, contentChanges: [{range, text}]});
const [error] = await change(2, 'nromal');
assert.ok(lsp.Diagnostic.is(error));
assert.deepEqual(error.range, range);
assert.deepEqual(await change(3, 'normal'), []);

/** @type {[any, object, (answer: any) => boolean][]} */
const requests = [
    [lsp.HoverRequest, at('float4(', 'tint'),
        hover => lsp.Hover.is(hover) && JSON.stringify(hover).includes('offset 4 in Lights')],
    [lsp.CompletionRequest, at('input.', 'uv'), list => list.items.length === 3],
    [lsp.SignatureHelpRequest, at('lights[i], ', 'input'), help => help.activeParameter === 1],
    [lsp.DefinitionRequest, at('= ', 'shade(input'),
        to => lsp.Location.is(to) && to.uri === headerUri && to.range.start.line === 24],
    [lsp.ReferencesRequest, {...at('float ', 'total'), context: {includeDeclaration: false}},
        places => places.length === 2 && places.every(lsp.Location.is)],
    [lsp.DocumentHighlightRequest, at('float ', 'total'), places => places.length === 3],
    [lsp.DocumentLinkRequest, {textDocument}, ([link]) => link.target === headerUri],
    [lsp.PrepareRenameRequest, at('float ', 'total'), lsp.Range.is],
    [lsp.RenameRequest, {...at('float4(', 'tint'), newName: 'hue'},
        edit => lsp.WorkspaceEdit.is(edit) && edit.changes[headerUri].every(lsp.TextEdit.is)],
    [lsp.DocumentSymbolRequest, {textDocument},
        symbols => symbols.length === 5 && symbols.every(lsp.DocumentSymbol.is)],
    [lsp.WorkspaceSymbolRequest, {query: 'EXPOS'}, ([symbol]) => symbol.name === 'EXPOSURE'],
    [lsp.SemanticTokensRequest, {textDocument}, tokens => lsp.SemanticTokens.is(tokens)
        && capabilities.semanticTokensProvider.legend.tokenTypes[tokens.data[3]] === 'type'],
    ['refract/inactiveRegions', {textDocument}, ([lines]) => lines.start.line === 15],
    ['refract/jobs', {textDocument}, ({jobs}) => jobs.length === 2],
    ['refract/listing', {textDocument}, ({code}) => code.includes('@pixel_main')],
];
for (const [request, parameters, isRight] of requests) {
    const answer = await ask(request, parameters);
    assert.ok(isRight(answer), `${request.method ?? request}: ${JSON.stringify(answer)}`);
}
const checked = nextDiagnostics();
await assert.rejects(ask('refract/chooseJob', {textDocument, job: 'none'}), /no such job/);
assert.deepEqual(await checked, []);
await assert.rejects(ask(lsp.FoldingRangeRequest, {textDocument}),
    {code: lsp.ErrorCodes.MethodNotFound});

assert.deepEqual(
    await afterNotifying(lsp.DidSaveTextDocumentNotification.type, {textDocument}), []);
const unconfigured = await afterNotifying(lsp.DidChangeConfigurationNotification.type,
    {settings: {refract: {batchFiles: ['none.batch']}}});
assert.match(unconfigured[0].message, /LIGHT_COUNT/);
assert.deepEqual(
    await afterNotifying(lsp.DidCloseTextDocumentNotification.type, {textDocument}), []);

const ending = once(server, 'exit');
await connection.sendRequest(lsp.ShutdownRequest.type);
await connection.sendNotification(lsp.ExitNotification.type);
assert.equal((await ending)[0], 0);
console.log(`${requests.length} requests were answered`);
