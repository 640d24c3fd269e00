// The projects that the header offers. The first is shown when there is no link.
import material from './examples/material.sdsl';
import particles from './examples/particles.hlsl';
import prism from './examples/prism.hlsl';
import ripples from './examples/ripples.hlsl';
import silk from './examples/silk.frag';
import {BLANK} from './project.js';

/** @type {Record<string, import('./project.js').Project>} */
export const EXAMPLES = {
    Prism: {...BLANK, source: prism},
    Ripples: {...BLANK, source: ripples, target: 'dxbc'},
    Silk: {...BLANK, source: silk, language: 'glsl', target: 'msl'},
    Material: {
        ...BLANK,
        source: material,
        language: 'sdsl',
        mix: 'Ball{layers=[Paint, Stripes<12>, Rust]}',
        target: 'hlsl',
    },
    Particles: {...BLANK, source: particles, stage: 'cs', target: 'spirv'},
};
