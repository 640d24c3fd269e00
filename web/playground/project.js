// All that a link carries, and the compile that it stands for.
import {targets} from 'refract:tables';

/**
 * @typedef {object} Project
 * @property {string} language
 * @property {string} stage
 * @property {string} model
 * @property {string} entry
 * @property {string} mix
 * @property {string} flags
 * @property {string} target
 * @property {string} source
 * @property {Record<string, number[]>} values Of the uniforms whose controls were moved.
 *
 * @typedef {{isMix: boolean, options: CompileOptions & MixOptions}} Job
 * @import {CompileOptions, MixOptions} from '../package/index.js'
 */

/** @type {Project} */
export const BLANK = {
    language: 'hlsl',
    stage: 'ps',
    model: 'auto',
    entry: 'main',
    mix: '',
    flags: '',
    target: 'wgsl',
    source: '',
    values: {},
};

/** @type {Record<string, {label: string, glsl?: string, model?: string}>} */
const STAGES = {
    ps: {label: 'Pixel', glsl: 'frag'},
    vs: {label: 'Vertex', glsl: 'vert'},
    cs: {label: 'Compute', glsl: 'comp'},
    gs: {label: 'Geometry', glsl: 'geom'},
    hs: {label: 'Hull', glsl: 'tesc'},
    ds: {label: 'Domain', glsl: 'tese'},
    ms: {label: 'Mesh', glsl: 'mesh', model: '6_5'},
    as: {label: 'Task', glsl: 'task', model: '6_5'},
    lib: {label: 'Library', model: '6_5'},
    fx: {label: 'Effect', model: '5_0'},
};

const MODELS = [
    '2_0', '3_0', '4_0', '4_1', '5_0', '5_1',
    '6_0', '6_1', '6_2', '6_3', '6_4', '6_5', '6_6', '6_7', '6_8',
];

/** @type {Record<string, {label: string, ending: string, model?: string}>} */
const TARGETS = {
    'spirv': {label: 'SPIR-V (Vulkan)', ending: 'spv'},
    'dxil': {label: 'DXIL (Direct3D 12)', ending: 'dxil'},
    'dxbc': {label: 'DXBC (Direct3D 11)', ending: 'dxbc', model: '5_0'},
    'd3d9': {label: 'Direct3D 9', ending: 'd3d9', model: '3_0'},
    'wgsl': {label: 'WGSL (WebGPU)', ending: 'wgsl'},
    'msl': {label: 'MSL (Metal)', ending: 'metal'},
    'hlsl': {label: 'HLSL', ending: 'hlsl'},
    'glsl-vulkan': {label: 'GLSL for Vulkan', ending: 'glsl'},
    'cpu': {label: 'CPU module', ending: 'cpu'},
    'cpu-vulkan': {label: 'CPU, as Vulkan', ending: 'cpu'},
    'llvm': {label: 'LLVM IR', ending: 'll'},
    'llvm-vulkan': {label: 'LLVM IR, as Vulkan', ending: 'll'},
};

/** @param {string} target */
export function describeTarget(target) {
    const [, family, major, minor] = target.match(/^(glsl|essl)(\d)(\d\d)$/) ?? [];
    if (family)
        return {label: `GLSL ${family === 'essl' ? 'ES ' : ''}${major}.${minor}`, ending: 'glsl'};
    return TARGETS[target] ?? {label: target, ending: target};
}

/** The values of each field that is a choice, with their labels. */
export const CHOICES = {
    language: [['hlsl', 'HLSL'], ['glsl', 'GLSL'], ['sdsl', 'SDSL']],
    stage: Object.entries(STAGES).map(([stage, {label}]) => [stage, label]),
    model: [['auto', 'Auto'], ...MODELS.map(model => [model, model.replace('_', '.')])],
    target: targets.map(target => [target, describeTarget(target).label]),
};

/** @param {Project} project */
export const fileNameOf = project => `shader.${project.language}`;

/** @param {Project} project */
function profileOf({language, stage, model, target}) {
    if (language === 'sdsl')
        return model === 'auto' ? undefined : `ps_${model}`;
    if (model !== 'auto')
        return `${stage}_${model}`;
    if (stage === 'fx' && target === 'd3d9')
        return 'fx_2_0';
    // GLSL's own default serves every other target.
    if (language === 'glsl' && target !== 'd3d9')
        return undefined;
    return `${stage}_${STAGES[stage].model ?? TARGETS[target]?.model ?? '6_0'}`;
}

/**
 * Double quotes keep a word with spaces together.
 * @param {string} flags
 */
const splitFlags = flags =>
    (flags.match(/(?:"[^"]*"|\S)+/g) ?? []).map(word => word.replaceAll('"', ''));

/**
 * The arguments of the `refract` command.
 * @param {Project} project
 */
function wordsOf(project) {
    const {language, stage, entry} = project;
    const profile = profileOf(project);
    const words = profile ? ['-T', profile] : [];
    if (language === 'sdsl')
        words.push('-I', fileNameOf(project));
    else if (language === 'glsl')
        words.push('--stage', STAGES[stage].glsl ?? stage);
    else if (entry && entry !== 'main' && STAGES[stage].glsl)
        words.push('-E', entry);
    return [...words, '--target', project.target, ...splitFlags(project.flags)];
}

/** @param {Project} project */
export function commandOf(project) {
    const words = project.language === 'sdsl' ? ['mix', project.mix, ...wordsOf(project)] :
                                                [...wordsOf(project), fileNameOf(project)];
    /** @param {string} word */
    const quote = word => /^[\w.=/-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
    return ['refract', ...words.map(quote)].join(' ');
}

/**
 * @param {Project} project
 * @param {string[]} more Arguments that override the project's.
 * @returns {Job}
 */
function jobOf(project, ...more) {
    const fileName = fileNameOf(project);
    const isMix = project.language === 'sdsl';
    return {
        isMix,
        options: {
            ...isMix ? {classes: project.mix, includeFolders: []} : {fileName},
            files: {[fileName]: project.source},
            arguments: [...wordsOf(project), ...more],
            reflect: true,
        },
    };
}

/** @param {Project} project */
export function outputJobOf(project) {
    const job = jobOf(project);
    job.options.listing = !project.target.startsWith('cpu');
    return job;
}

/**
 * The same shader for WebGL 2, if it can have a picture.
 * @param {Project} project
 */
export function pictureJobOf(project) {
    const canDraw = project.language === 'sdsl' || project.stage === 'ps';
    return canDraw ? jobOf(project, '--target', 'essl300') : undefined;
}
