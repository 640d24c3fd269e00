// Keeps the worker busy with the newest request, and replaces a worker that takes too long.

/** @import {Answer, Request} from './worker.js' */

const TIME_LIMIT_SECONDS = 5;

export class CompileQueue {
    /** @type {Worker | undefined} */
    #worker;
    #isIdle = false;
    /** @type {Request | undefined} */
    #waiting;
    /** @type {ReturnType<typeof setTimeout> | undefined} */
    #watchdog;
    #onAnswer;
    #onFailure;

    /**
     * Neither is called for a request that a newer one has outdated.
     * @param {(answer: Answer) => void} onAnswer
     * @param {(message: string) => void} onFailure
     */
    constructor(onAnswer, onFailure) {
        this.#onAnswer = onAnswer;
        this.#onFailure = onFailure;
    }

    /** @param {Request} request */
    submit(request) {
        this.#waiting = request;
        this.#worker ??= this.#startWorker();
        this.#sendWaiting();
    }

    #startWorker() {
        const worker = new Worker(new URL('./worker.js', import.meta.url), {type: 'module'});
        worker.onmessage = ({data}) => {
            clearTimeout(this.#watchdog);
            this.#isIdle = true;
            if (this.#waiting)
                this.#sendWaiting();
            else if (data !== 'ready')
                this.#onAnswer(data);
        };
        worker.onerror = ({message}) => {
            this.#endWorker();
            this.#onFailure(`the compiler cannot run: ${message ?? 'its script did not load'}`);
        };
        return worker;
    }

    #endWorker() {
        clearTimeout(this.#watchdog);
        this.#worker?.terminate();
        this.#worker = undefined;
        this.#isIdle = false;
    }

    #sendWaiting() {
        if (!this.#isIdle)
            return;
        this.#worker?.postMessage(this.#waiting);
        this.#waiting = undefined;
        this.#isIdle = false;
        this.#watchdog = setTimeout(() => {
            this.#endWorker();
            if (this.#waiting)
                this.submit(this.#waiting);
            else
                this.#onFailure(`the compile was stopped after ${TIME_LIMIT_SECONDS} seconds`);
        }, 1000 * TIME_LIMIT_SECONDS);
    }
}
