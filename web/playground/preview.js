// The live picture: its clock, its pointer and its controls.
import {createControls, valueOf} from './controls.js';
import {byId} from './dom.js';
import {Renderer} from './renderer.js';

/**
 * @import {Project} from './project.js'
 * @import {AnyResult} from './worker.js'
 */

const MAX_PIXEL_RATIO = 2;
// After a longer gap, as in a hidden tab, the clock goes on where it was.
const MAX_FRAME_SECONDS = 0.25;

export class Preview {
    #canvas = /** @type {HTMLCanvasElement} */ (byId('picture'));
    /** @type {Renderer | undefined} */
    #renderer;
    /** @type {Project | undefined} What the renderer has loaded. */
    #shown;
    #onChange;
    #isPlaying = false;
    #seconds = 0;
    /** @type {number | undefined} */
    #lastFrame;
    #isFrameRequested = false;
    /** As fractions of the canvas, from its top left. */
    #pointer = [0.5, 0.5];

    /** @param {() => void} onChange Called when a control has changed the project's values. */
    constructor(onChange) {
        this.#onChange = onChange;
        const canvas = this.#canvas;
        const gl = canvas.getContext(
            'webgl2', {alpha: false, antialias: false, depth: false, preserveDrawingBuffer: true});
        this.#renderer = gl ? new Renderer(gl) : undefined;
        canvas.addEventListener('webglcontextlost', event => {
            event.preventDefault();
            this.#renderer = undefined;
            this.#note('The browser has stopped WebGL, perhaps because a shader took too long.');
        });
        canvas.addEventListener('webglcontextrestored', () => {
            // The shader is not loaded again, since it may have been the cause.
            this.#renderer = gl ? new Renderer(gl) : undefined;
            this.#shown = undefined;
        });
        canvas.onpointermove = ({offsetX, offsetY}) => {
            this.#pointer = [offsetX / canvas.clientWidth, offsetY / canvas.clientHeight];
            if (this.#reads('mouse'))
                this.#requestFrame();
        };
        new ResizeObserver(() => this.#requestFrame()).observe(canvas);
        byId('play').onclick = () => this.#setPlaying(!this.#isPlaying);
        this.#setPlaying(!matchMedia('(prefers-reduced-motion: reduce)').matches);
    }

    /**
     * @param {Project} project
     * @param {AnyResult | undefined} result Of its compile for WebGL, if its stage has a picture.
     * @param {boolean} hasErrors Whether the list of problems already explains a failure.
     */
    show(project, result, hasErrors) {
        if (result && !result.ok && hasErrors && this.#shown?.values === project.values)
            return;
        const failure = this.#load(result);
        this.#note(failure);
        this.#shown = failure ? undefined : {...project};
        const uniforms = this.#shown ? this.#renderer?.uniforms ?? [] : [];
        byId('controls').replaceChildren(...createControls(uniforms, project, () => {
            this.#requestFrame();
            this.#onChange();
        }));
        byId('preview-panel').hidden = !result;
        this.#canvas.hidden = !this.#shown;
        byId('play').hidden = !this.#reads('time');
        this.#requestFrame();
    }

    /**
     * Returns why there is no picture, or nothing.
     * @param {AnyResult | undefined} result
     */
    #load(result) {
        const text = result?.stages ? result.stages.pixel?.text : result?.text;
        const error = result?.diagnostics.find(({severity}) => severity === 'error');
        if (error)
            return `There is no picture: ${error.message}.`;
        if (!text || !result?.reflection?.entry_points.some(({stage}) => stage === 'pixel'))
            return 'Only a pixel shader has a picture.';
        if (!this.#renderer)
            return 'The picture needs WebGL 2, which this browser does not offer.';
        try {
            this.#renderer.load(text, result.reflection);
            return '';
        } catch (refusal) {
            return `WebGL refuses this shader: ${/** @type {Error} */ (refusal).message}`;
        }
    }

    /** @param {string} text */
    #note(text) {
        Object.assign(byId('picture-note'), {textContent: text, hidden: !text});
    }

    /** @param {string} role */
    #reads(role) {
        return Boolean(this.#shown && this.#renderer?.uniforms.some(each => each.role === role));
    }

    /** @param {boolean} isPlaying */
    #setPlaying(isPlaying) {
        this.#isPlaying = isPlaying;
        byId('play').textContent = isPlaying ? 'Pause' : 'Play';
        this.#requestFrame();
    }

    #requestFrame() {
        if (this.#isFrameRequested)
            return;
        this.#isFrameRequested = true;
        requestAnimationFrame(now => {
            this.#isFrameRequested = false;
            const isMoving = this.#isPlaying && this.#reads('time');
            if (isMoving) {
                const seconds = (now - (this.#lastFrame ?? now)) / 1000;
                this.#seconds += Math.min(seconds, MAX_FRAME_SECONDS);
                this.#requestFrame();
            }
            this.#lastFrame = isMoving ? now : undefined;
            this.#draw();
        });
    }

    #draw() {
        if (!this.#shown)
            return;
        const canvas = this.#canvas;
        const ratio = Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
        const [width, height] = [canvas.clientWidth, canvas.clientHeight].map(
            size => Math.max(Math.round(size * ratio), 1));
        if (canvas.width !== width || canvas.height !== height)
            Object.assign(canvas, {width, height});
        const {language, values} = this.#shown;
        const startsAtTop = language !== 'glsl';
        const [x, y] = this.#pointer;
        /** @type {Record<string, number[]>} */
        const roles = {
            time: [this.#seconds],
            resolution: [width, height, 1],
            mouse: [x * width, (startsAtTop ? y : 1 - y) * height],
        };
        this.#renderer?.draw(
            uniform => uniform.role ? roles[uniform.role] : valueOf(uniform, values), startsAtTop);
    }
}
