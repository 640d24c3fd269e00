// Uses the playground in Chromium, as `make playground` serves it. Screenshots are left in
// BUILD/web/screenshots.
import assert from 'node:assert/strict';
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import {createInterface} from 'node:readline';
import {after, test} from 'node:test';
import {deflateSync} from 'node:zlib';
import {chromium} from 'playwright-core';
import {BUILD, NATIVE, PROJECT, TARGETS, makeFolder, run} from './support.js';

const WIDE = {width: 1280, height: 720};
const NARROW = {width: 360, height: 740};
const FLAT = `float gain = 0.2; // 0..1
float3 tint = float3(0, 0, 1);
float4 main(float2 uv : TEXCOORD) : SV_Target
{
    return float4(uv.y < 0.5 ? gain : 0, tint.gb, 1);
}`;

const server = spawn(
    'make', ['--silent', '--assume-old=web', 'playground', `BUILD=${BUILD}`, 'PORT=0'],
    {cwd: PROJECT, detached: true, stdio: ['ignore', 'pipe', 'ignore']});
const stopServer = () => process.kill(-server.pid);
process.once('exit', stopServer);
const [greeting] = await once(createInterface({input: server.stdout}), 'line');
const address = greeting.match(/http:\S+\//)[0];
server.unref();
server.stdout.destroy();

const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? run('sh', ['-c', 'command -v chromium']).stdout.trim(),
    args: ['--disable-gpu', '--enable-unsafe-swiftshader', '--disable-quic',
           '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
});
after(() => browser.close());

const linkTo = project => `#1.${deflateSync(JSON.stringify(project)).toString('base64url')}`;

// The clock stands still in a page that asks for reduced motion. Any error of the page, and any
// request to another site, fails the test.
function pageTest(name, fragment, body) {
    test(name, async () => {
        const context = await browser.newContext({
            viewport: WIDE,
            reducedMotion: 'reduce',
            permissions: ['clipboard-read', 'clipboard-write'],
        });
        const faults = [];
        context.on('weberror', error => faults.push(error.error().stack));
        context.on('console', message => message.type() === 'error' && faults.push(message.text()));
        context.on('request', request => request.url().startsWith(address) ||
            request.url().startsWith('blob:') || faults.push(request.url()));
        try {
            await body(await visit(context, address + fragment));
            assert.deepEqual(faults, []);
        } finally {
            await context.close();
        }
    });
}

async function visit(context, link) {
    const page = await context.newPage();
    await page.goto(link);
    await page.waitForSelector('#status:is([data-state=ok], [data-state=failed])');
    return page;
}

const reach = (page, state) => page.waitForSelector(`#status[data-state=${state}]`);
const textOf = (page, selector) => page.locator(selector).innerText();
const photograph = (page, name) =>
    page.screenshot({path: path.join(BUILD, 'web/screenshots', `${name}.png`), fullPage: true});

async function replaceSource(page, source) {
    await page.getByRole('textbox', {name: 'Source'}).click();
    await page.keyboard.press('Control+A');
    await page.keyboard.insertText(source);
}

// The colours of the next frame on a grid, row by row from the top.
function pixels(page, columns = 1, rows = 2) {
    return page.evaluate(async ([columns, rows]) => {
        await new Promise(requestAnimationFrame);
        const brush = new OffscreenCanvas(columns, rows).getContext('2d');
        brush.imageSmoothingEnabled = false;
        brush.drawImage(document.querySelector('canvas'), 0, 0, columns, rows);
        const {data} = brush.getImageData(0, 0, columns, rows);
        return Array.from({length: columns * rows}, (_, i) => data.slice(4 * i, 4 * i + 3).join());
    }, [columns, rows]);
}

pageTest('typing, an error, a target, a control and a shared link', '', async page => {
    await replaceSource(page, FLAT);
    await reach(page, 'ok');
    assert.deepEqual(await pixels(page), ['51,0,255', '0,0,255']);

    await page.keyboard.press('ArrowUp');
    await page.keyboard.press('Home');
    await page.keyboard.type('/* é😀 */ oops; ');
    await reach(page, 'failed');
    assert.match(await textOf(page, '#problems'), /^error\s+5:15\s+.*'oops'$/);
    assert.equal(await textOf(page, '.cm-lintRange-error'), 'oops');
    assert.deepEqual(await pixels(page), ['51,0,255', '0,0,255']);
    await photograph(page, 'error');
    await page.locator('#problems button').click();
    for (let i = 0; i < 'oops;'.length; i++)
        await page.keyboard.press('Delete');
    await reach(page, 'ok');
    assert.equal(await page.locator('#problems li, .cm-lintRange').count(), 0);

    assert.match(await textOf(page, '#code'), /@fragment/);
    await page.getByLabel('Target').selectOption('spirv');
    await reach(page, 'ok');
    assert.match(await textOf(page, '#code'), /OpEntryPoint Fragment/);
    await page.getByRole('tab', {name: 'Reflection'}).click();
    assert.deepEqual(await page.locator('tr', {hasText: 'tint'}).locator('td').allInnerTexts(),
                     ['tint', 'float3', '', '4', '12', '0, 0, 1', '']);

    const slider = page.getByRole('slider', {name: 'gain'});
    await slider.hover();
    await page.mouse.down();
    await page.mouse.move(WIDE.width - 1, (await slider.boundingBox()).y);
    await page.mouse.up();
    await page.getByLabel('tint').fill('#008040');
    assert.deepEqual(await pixels(page), ['255,128,64', '0,128,64']);

    await page.getByRole('button', {name: 'Share'}).click();
    await page.getByText('The link is copied').waitFor();
    const link = await page.evaluate('navigator.clipboard.readText()');
    const other = await visit(page.context(), link);
    assert.match(await textOf(other, '#editor'), /\/\* é😀 \*\/ +return/);
    assert.equal(await other.getByLabel('Target').inputValue(), 'spirv');
    assert.deepEqual(await pixels(other), ['255,128,64', '0,128,64']);
});

pageTest('each example draws, and fits a narrow screen', '', async page => {
    const examples = await page.locator('#examples button').all();
    assert.equal(examples.length, 5);
    for (const example of examples) {
        const [name] = (await example.innerText()).split(/\s/);
        await example.click();
        await reach(page, 'ok');
        assert.equal(await textOf(page, '#problems'), '', name);
        assert.equal(await page.locator('canvas').isVisible(), name !== 'Particles');
        if (name !== 'Particles')
            assert.ok(new Set(await pixels(page, 16, 16)).size > 50, name);
        await photograph(page, name);
    }
    await page.setViewportSize(NARROW);
    await page.getByRole('button', {name: 'Material'}).click();
    await reach(page, 'ok');
    const parts = page.locator('main :is(select, input, button, canvas):visible');
    const outside = await parts.evaluateAll(
        all => all.filter(each => each.getBoundingClientRect().right > innerWidth).length);
    assert.equal(outside, 0);
    assert.equal(await page.evaluate('document.documentElement.scrollWidth'), NARROW.width);
    await photograph(page, 'narrow');
});

pageTest('every target gives what the command shown gives', linkTo({source: FLAT}), async page => {
    const folder = makeFolder({'shader.hlsl': FLAT});
    assert.equal(await page.locator('#target option').count(), TARGETS.length);
    for (const target of TARGETS.filter(name => !/sl\d/.test(name) || name === 'essl100')) {
        await page.getByLabel('Target').selectOption(target);
        await reach(page, 'ok');
        assert.ok((await textOf(page, '#code .cm-content')).length > 100, target);
        const [download] = await Promise.all(
            [page.waitForEvent('download'), page.getByRole('button', {name: 'Download'}).click()]);
        const words = (await textOf(page, '#command')).split(' ').slice(1);
        assert.equal(fs.readFileSync(await download.path(), 'latin1'),
                     run(NATIVE, [...words, '-Fo', '-'], folder).stdout, target);
        // Chromium drops downloads that come faster than ten in a second.
        await page.waitForTimeout(100);
    }
});

const KINDS = `struct Light { int count; bool on; };
cbuffer First { Light light; float weights[2]; };
cbuffer Second { float3x3 turn = {0, 1, 0, 0, 0, 1, 1, 0, 0}; float2x2 same; float2 resolution; };
float4 main(float4 pixel : SV_Position, nointerpolation uint id : ID) : SV_Target
{
    float3 colour = float3(light.count / 255.0 + id, light.on, weights[1] * same[1][1]);
    return float4(pixel.y < resolution.y / 2 ? colour : mul(turn, colour), 1);
}`;

pageTest('uniforms of every kind reach the picture', linkTo({source: KINDS}), async page => {
    await page.getByLabel('light.count as a number').fill('100');
    await page.getByRole('checkbox', {name: 'light.on'}).check();
    await page.getByLabel('weights[1] as a number').fill('0.2');
    assert.deepEqual(await pixels(page), ['100,255,51', '255,51,100']);
});

const MOVING = `#version 300 es
precision highp float;
uniform float iTime;
uniform vec2 iMouse;
out vec4 colour;
void main() { colour = vec4(iTime > 0.0, gl_FragCoord.y < iMouse.y, 0, 1); }`;

pageTest('the clock, the pointer, and the rows of GLSL',
         linkTo({language: 'glsl', source: MOVING}), async page => {
    assert.deepEqual(await pixels(page), ['0,0,0', '0,255,0']);
    await page.locator('canvas').hover({position: {x: 50, y: 5}});
    assert.deepEqual(await pixels(page), ['0,255,0', '0,255,0']);
    await page.getByRole('button', {name: 'Play'}).press('Enter');
    await pixels(page);
    await pixels(page);
    assert.deepEqual(await pixels(page), ['255,255,0', '255,255,0']);
});

pageTest('the keyboard reaches everything', linkTo({source: FLAT}), async page => {
    const focused = () => page.evaluate(
        () => document.activeElement.ariaLabel ?? document.activeElement.id);
    const visited = [];
    while (visited.length < 30 && visited.at(-1) !== 'Compiled code') {
        if (visited.at(-1) === 'Source')
            await page.keyboard.press('Escape');
        await page.keyboard.press('Tab');
        visited.push(await focused());
        if (visited.at(-1) === 'gain')
            await page.keyboard.press('End');
    }
    assert.deepEqual(visited.filter(Boolean), [
        'share', 'language', 'stage', 'model', 'entry', 'flags', 'Source', 'gain as a number',
        'gain', 'tint', 'code-tab', 'Target', 'download', 'Compiled code',
    ]);
    assert.deepEqual(await pixels(page), ['255,0,255', '0,0,255']);
    await page.getByRole('tab', {name: 'Code'}).press('ArrowRight');
    assert.ok(await page.getByRole('table', {name: 'Resources'}).isVisible());
});

const MARKUP = '<b class=marked>bold</b>';

pageTest('source text stays text', linkTo({
    source: `#warning ${MARKUP}\n${FLAT} // ${MARKUP}`,
    flags: `"-DUNUSED=${MARKUP}"`,
}), async page => {
    for (const part of ['#editor', '#problems', '#command'])
        assert.ok((await textOf(page, part)).includes(MARKUP), part);
    await page.locator('.cm-lintRange').hover();
    assert.ok((await textOf(page, '.cm-tooltip-lint')).includes(MARKUP));
    assert.equal(await page.locator('.marked').count(), 0);

    await page.getByLabel('Language').selectOption('sdsl');
    await page.getByLabel('Mix').fill('A');
    await replaceSource(page, `shader A { stream float4 C : SV_Target; [Link("${MARKUP}")] float x;
                                          void PSMain() { streams.C = x; } }`);
    await reach(page, 'ok');
    await page.getByRole('tab', {name: 'Reflection'}).click();
    for (const part of ['#reflection', '#controls'])
        assert.ok((await textOf(page, part)).includes(MARKUP), part);
    assert.equal(await page.locator('.marked').count(), 0);
});

pageTest('a damaged link', linkTo({source: FLAT}).slice(0, -9), async page => {
    assert.match(await textOf(page, '#notice'), /damaged/);
    assert.match(await textOf(page, '#editor'), /prism/);

    await page.goto(address + linkTo({source: FLAT, target: 5, stage: 'no', values: {gain: 'x'}}));
    await page.getByRole('slider', {name: 'gain'}).waitFor();
    assert.deepEqual(await pixels(page), ['51,0,255', '0,0,255']);
});

pageTest('a shader that WebGL cannot draw still compiles', linkTo({
    source: 'RWTexture2D<float4> t; float4 main() : SV_Target { return t[int2(0, 0)]; }',
    target: 'dxil',
}), async page => {
    await reach(page, 'ok');
    assert.match(await textOf(page, '#picture-note'), /no picture: the target essl300 lacks/);
});

pageTest('a compile without end is stopped', linkTo({source: FLAT}), async page => {
    const twice = '#include "shader.hlsl"\n'.repeat(2);
    const levels = Array.from({length: 60}, (_, level) =>
        `#elif !defined(L${level})\n#define L${level}\n${twice}#undef L${level}\n`);
    await page.clock.install();
    await page.getByLabel('Flags').fill('--max-tokens 0');
    await replaceSource(page, `#if 0\n${levels.join('')}#endif`);
    while (!await page.locator('#status[data-state=failed]').count())
        await page.clock.fastForward(1000);
    assert.match(await textOf(page, '#problems'), /stopped after 5 seconds/);
    await replaceSource(page, FLAT);
    await reach(page, 'ok');
});
