// Draws a compiled pixel shader over a whole canvas, with WebGL 2.
import {storeUniform, uniformsOf} from './uniforms.js';

/**
 * @import {Reflection} from '../package/index.js'
 * @import {Uniform} from './uniforms.js'
 */

const VARYING = /^((?:\w+ )*)in (\w+) (\w+);$/gm;
const PATTERN_SIZE = 512;
const PATTERN_TILES = 8;
const REGISTER_SIZE = 16;

/**
 * One triangle covers the canvas. A texture coordinate runs from 0 to 1 over it, a colour is
 * white, a normal faces the viewer, and any other input is zero.
 * @param {string} pixelShader
 */
function vertexShaderFor(pixelShader) {
    const varyings = [...pixelShader.matchAll(VARYING)];
    /** @param {string} name */
    const valueOf = name => ({TEXCOORD: 'uv, 0, 1', COLOR: '1', NORMAL: '0, 0, 1, 0'})[
        name.replace(/^v_|\d+$/g, '')] ?? '0';
    return [
        '#version 300 es',
        ...varyings.map(([, qualifiers, type, name]) => `${qualifiers}out ${type} ${name};`),
        'void main() {',
        'vec2 uv = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0;',
        'gl_Position = vec4(uv * 2.0 - 1.0, 0, 1);',
        ...varyings.map(([, , type, name]) => `${name} = ${type}(${valueOf(name)});`),
        '}',
    ].join('\n');
}

function paintPattern() {
    const canvas = new OffscreenCanvas(PATTERN_SIZE, PATTERN_SIZE);
    const brush = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext('2d'));
    const size = PATTERN_SIZE / PATTERN_TILES;
    brush.fillStyle = '#101828';
    brush.fillRect(0, 0, PATTERN_SIZE, PATTERN_SIZE);
    for (let row = 0; row < PATTERN_TILES; row++) {
        for (let column = 0; column < PATTERN_TILES; column++) {
            const hue = 250 + 70 * Math.sin(2 * Math.PI * (row + column) / PATTERN_TILES);
            brush.fillStyle = `hsl(${hue} 80% ${(row + column) % 2 ? 62 : 76}%)`;
            brush.beginPath();
            brush.roundRect(column * size + 2, row * size + 2, size - 4, size - 4, 6);
            brush.fill();
        }
    }
    return brush.getImageData(0, 0, PATTERN_SIZE, PATTERN_SIZE);
}

export class Renderer {
    #gl;
    #pattern;
    // The shader draws here first, so that the picture can be turned over.
    #framebuffer;
    #pixels;
    #size = [0, 0];
    /** @type {WebGLProgram | null} */
    #program = null;
    /** @type {Map<string, {buffer: WebGLBuffer, bytes: DataView}>} */
    #buffers = new Map();
    /** @type {Uniform[]} */
    uniforms = [];

    /** @param {WebGL2RenderingContext} gl */
    constructor(gl) {
        this.#gl = gl;
        this.#pattern = gl.createTexture();
        gl.bindTexture(gl.TEXTURE_2D, this.#pattern);
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA, gl.RGBA, gl.UNSIGNED_BYTE, paintPattern());
        gl.generateMipmap(gl.TEXTURE_2D);
        gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
        this.#framebuffer = gl.createFramebuffer();
        this.#pixels = gl.createRenderbuffer();
    }

    /**
     * Throws with WebGL's message if that refuses the shader. The last one then stays.
     * @param {string} text In GLSL ES 3.00.
     * @param {Reflection} reflection
     */
    load(text, reflection) {
        const gl = this.#gl;
        const program = this.#link(text);
        gl.deleteProgram(this.#program);
        gl.useProgram(this.#program = program);
        this.#buffers.forEach(({buffer}) => gl.deleteBuffer(buffer));
        this.#buffers.clear();
        for (const {kind, name, binding = 0, resource = ''} of reflection.symbols ?? []) {
            if (kind === 'uniform_block')
                this.#createBuffer(program, name, resource);
            if (kind === 'texture_unit') {
                gl.activeTexture(gl.TEXTURE0 + binding);
                gl.bindTexture(gl.TEXTURE_2D, this.#pattern);
                gl.uniform1i(gl.getUniformLocation(program, name), binding);
            }
        }
        this.uniforms = uniformsOf(reflection);
    }

    /** @param {string} text */
    #link(text) {
        const gl = this.#gl;
        const program = gl.createProgram();
        const sources = {[gl.VERTEX_SHADER]: vertexShaderFor(text), [gl.FRAGMENT_SHADER]: text};
        let log = '';
        for (const [type, source] of Object.entries(sources)) {
            const shader = /** @type {WebGLShader} */ (gl.createShader(Number(type)));
            gl.shaderSource(shader, source);
            gl.compileShader(shader);
            log += gl.getShaderInfoLog(shader);
            gl.attachShader(program, shader);
            gl.deleteShader(shader);
        }
        gl.linkProgram(program);
        if (gl.getProgramParameter(program, gl.LINK_STATUS))
            return program;
        log ||= gl.getProgramInfoLog(program) ?? '';
        gl.deleteProgram(program);
        throw new Error(log);
    }

    /**
     * @param {WebGLProgram} program
     * @param {string} name Of the block in the text.
     * @param {string} resource
     */
    #createBuffer(program, name, resource) {
        const gl = this.#gl;
        const block = gl.getUniformBlockIndex(program, name);
        if (block === gl.INVALID_INDEX)
            return;
        const size = gl.getActiveUniformBlockParameter(program, block, gl.UNIFORM_BLOCK_DATA_SIZE);
        const registers = Math.ceil(size / REGISTER_SIZE);
        const bytes = new DataView(new ArrayBuffer(registers * REGISTER_SIZE));
        const buffer = gl.createBuffer();
        gl.uniformBlockBinding(program, block, this.#buffers.size);
        gl.bindBufferBase(gl.UNIFORM_BUFFER, this.#buffers.size, buffer);
        this.#buffers.set(resource, {buffer, bytes});
    }

    /** @param {(uniform: Uniform) => number[]} valueOf */
    #fillBuffers(valueOf) {
        const gl = this.#gl;
        for (const uniform of this.uniforms) {
            const bytes = this.#buffers.get(uniform.buffer)?.bytes;
            if (bytes)
                storeUniform(bytes, uniform, valueOf(uniform));
        }
        for (const {buffer, bytes} of this.#buffers.values()) {
            gl.bindBuffer(gl.UNIFORM_BUFFER, buffer);
            gl.bufferData(gl.UNIFORM_BUFFER, bytes, gl.DYNAMIC_DRAW);
        }
    }

    #fitCanvas() {
        const gl = this.#gl;
        const {width, height} = gl.canvas;
        gl.bindFramebuffer(gl.FRAMEBUFFER, this.#framebuffer);
        if (this.#size[0] === width && this.#size[1] === height)
            return;
        this.#size = [width, height];
        gl.bindRenderbuffer(gl.RENDERBUFFER, this.#pixels);
        gl.renderbufferStorage(gl.RENDERBUFFER, gl.RGB8, width, height);
        gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER,
                                   this.#pixels);
        gl.viewport(0, 0, width, height);
    }

    /**
     * @param {(uniform: Uniform) => number[]} valueOf
     * @param {boolean} startsAtTop Whether row 0 is the top one, as in Direct3D.
     */
    draw(valueOf, startsAtTop) {
        const gl = this.#gl;
        this.#fillBuffers(valueOf);
        this.#fitCanvas();
        gl.clear(gl.COLOR_BUFFER_BIT);
        gl.drawArrays(gl.TRIANGLES, 0, 3);
        const [width, height] = this.#size;
        const [first, last] = startsAtTop ? [height, 0] : [0, height];
        gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, null);
        gl.blitFramebuffer(0, 0, width, height, 0, first, width, last, gl.COLOR_BUFFER_BIT,
                           gl.NEAREST);
    }
}
