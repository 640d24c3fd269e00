// Reads and writes the module's memory.

const decoder = new TextDecoder('utf-8', {ignoreBOM: true});

/** @param {Uint8Array} bytes */
export const decode = bytes => decoder.decode(bytes);

/** Any call of the module may grow the memory, which empties older views. So keep none. */
export class Memory {
    #memory;
    #bytes = new Uint8Array();
    #fields = new DataView(new ArrayBuffer(0));

    /** @param {WebAssembly.Memory} memory */
    constructor(memory) {
        this.#memory = memory;
    }

    #renewViews() {
        if (!this.#bytes.length) {
            this.#bytes = new Uint8Array(this.#memory.buffer);
            this.#fields = new DataView(this.#memory.buffer);
        }
    }

    get bytes() {
        this.#renewViews();
        return this.#bytes;
    }

    get fields() {
        this.#renewViews();
        return this.#fields;
    }

    /**
     * Without a size, it ends before the next zero byte.
     * @param {number} address
     */
    at(address, size = this.bytes.indexOf(0, address) - address) {
        return this.bytes.subarray(address, address + size);
    }

    /**
     * @param {number} address
     * @param {number} [size]
     */
    text(address, size) {
        return decode(this.at(address, size));
    }

    /** @param {number} address */
    word(address) {
        return this.fields.getUint32(address, true);
    }

    /**
     * @param {number} address
     * @param {number} value
     */
    setWord(address, value) {
        this.fields.setUint32(address, value, true);
    }

    /**
     * @param {number} address
     * @param {bigint} value
     */
    setLong(address, value) {
        this.fields.setBigUint64(address, value, true);
    }
}
