// The device's copies of buffers and textures, and the transfers to and from them.

// What the test asks for and WebGPU does not have.
export class Lack extends Error {}

const WORD = 4;
const ROW_ALIGNMENT = 256;
const NUMBER_KINDS = ['float', 'sint', 'uint', 'depth'];
const SHAPE_3D = 3;

const roundUp = (size, step) => Math.ceil(size / step) * step;

export function formatOf(resource) {
    const kind = NUMBER_KINDS[resource.kind];
    if (resource.channelBytes !== WORD || resource.channels === 3)
        throw new Lack('the WebGPU device lacks this format');
    return kind === 'depth' ? 'depth32float' : `${'rgba'.slice(0, resource.channels)}32${kind}`;
}

function levelExtent(resource, level) {
    const [width, height, depth] =
        [resource.width, resource.height, resource.depth].map(size => Math.max(size >> level, 1));
    return [width, height, depth * resource.layers];
}

// Copies `count` elements between layouts of different widths in words.
function restride(from, fromWidth, to, toWidth, count) {
    for (let i = 0; i < count; i++)
        from.copy(to, i * toWidth * WORD, i * fromWidth * WORD,
                  (i * fromWidth + Math.min(fromWidth, toWidth)) * WORD);
}

const DEPTH_FILLER = `
    @group(0) @binding(0) var source: texture_2d<f32>;
    @vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
    }
    @fragment fn fill(@builtin(position) p: vec4f) -> @builtin(frag_depth) f32 {
        return textureLoad(source, vec2i(p.xy), 0).x;
    }`;
let depthPipeline;

// The copies of one Work's resources. They last as long as it runs.
export class Storage {
    constructor(device, resources) {
        this.device = device;
        this.encoder = device.createCommandEncoder();
        this.resources =
            resources.map(given => ({...given, data: Buffer.from(given.data, 'base64')}));
        this.objects = [];
    }

    createBuffer(size, usage) {
        this.objects.push(this.device.createBuffer({size: roundUp(size, WORD), usage}));
        return this.objects.at(-1);
    }

    upload(data, size = data.length) {
        const {COPY_DST, COPY_SRC, STORAGE, UNIFORM, VERTEX} = GPUBufferUsage;
        const buffer = this.createBuffer(size, COPY_DST | COPY_SRC | STORAGE | UNIFORM | VERTEX);
        this.device.queue.writeBuffer(buffer, 0, Buffer.concat([data], buffer.size));
        return buffer;
    }

    // `width` is the words in an element as the shader declares it, if the buffer is typed.
    buffer(resource, width) {
        if (!resource.buffer && width && width !== resource.channels) {
            const count = resource.data.length / WORD / resource.channels;
            const elements = Buffer.alloc(count * width * WORD);
            restride(resource.data, resource.channels, elements, width, count);
            Object.assign(resource, {buffer: this.upload(elements), declaredWidth: width});
        }
        return resource.buffer ??= this.upload(resource.data);
    }

    createTexture(resource, format, usage) {
        this.objects.push(this.device.createTexture({
            size: levelExtent(resource, 0),
            dimension: resource.shape === SHAPE_3D ? '3d' : '2d',
            mipLevelCount: resource.levels,
            format,
            usage: usage | GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_SRC |
                GPUTextureUsage.COPY_DST,
        }));
        return this.objects.at(-1);
    }

    colourTexture(resource, usage) {
        if (resource.samples > 1)
            throw new Lack('the WebGPU device has no multisampled textures');
        const texture = this.createTexture(resource, formatOf(resource), usage);
        let offset = 0;
        for (let mipLevel = 0; mipLevel < resource.levels; mipLevel++) {
            const extent = levelExtent(resource, mipLevel);
            const bytesPerRow = extent[0] * resource.channels * WORD;
            this.device.queue.writeTexture({texture, mipLevel}, resource.data,
                                           {offset, bytesPerRow, rowsPerImage: extent[1]}, extent);
            offset += bytesPerRow * extent[1] * extent[2];
        }
        return texture;
    }

    // Nothing can be copied into a depth texture, so it is drawn.
    depthTexture(resource) {
        const source = this.colourTexture({...resource, kind: NUMBER_KINDS.indexOf('float')}, 0);
        const texture =
            this.createTexture(resource, 'depth32float', GPUTextureUsage.RENDER_ATTACHMENT);
        const module = this.device.createShaderModule({code: DEPTH_FILLER});
        depthPipeline ??= this.device.createRenderPipeline({
            layout: 'auto',
            vertex: {module},
            fragment: {module, targets: []},
            depthStencil: {format: 'depth32float', depthWriteEnabled: true, depthCompare: 'always'},
        });
        for (let baseMipLevel = 0; baseMipLevel < resource.levels; baseMipLevel++) {
            for (let baseArrayLayer = 0; baseArrayLayer < resource.layers; baseArrayLayer++) {
                const part = {dimension: '2d', baseMipLevel, mipLevelCount: 1, baseArrayLayer};
                this.fillDepth(source.createView(part), texture.createView(part));
            }
        }
        return texture;
    }

    fillDepth(source, view) {
        const pass = this.encoder.beginRenderPass({
            colorAttachments: [],
            depthStencilAttachment: {view, depthLoadOp: 'load', depthStoreOp: 'store'},
        });
        pass.setPipeline(depthPipeline);
        pass.setBindGroup(0, this.device.createBindGroup({
            layout: depthPipeline.getBindGroupLayout(0),
            entries: [{binding: 0, resource: source}],
        }));
        pass.draw(3);
        pass.end();
    }

    texture(resource, usage, isDepth) {
        return resource.texture ??=
            isDepth ? this.depthTexture(resource) : this.colourTexture(resource, usage);
    }

    createReadable(size) {
        return this.createBuffer(size, GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ);
    }

    // Each of these two records a copy, and returns what finishes it after the submission.
    readBuffer(resource) {
        const {buffer, data, declaredWidth, channels} = resource;
        const copy = this.createReadable(buffer.size);
        this.encoder.copyBufferToBuffer(buffer, 0, copy, 0, buffer.size);
        return async () => {
            await copy.mapAsync(GPUMapMode.READ);
            const bytes = Buffer.from(copy.getMappedRange());
            if (declaredWidth)
                restride(bytes, declaredWidth, data, channels, data.length / WORD / channels);
            else
                bytes.copy(data);
        };
    }

    readTexture(resource) {
        const extent = levelExtent(resource, 0);
        const rowWords = extent[0] * resource.channels;
        const bytesPerRow = roundUp(rowWords * WORD, ROW_ALIGNMENT);
        const rows = extent[1] * extent[2];
        const buffer = this.createReadable(bytesPerRow * rows);
        this.encoder.copyTextureToBuffer({texture: resource.texture},
                                         {buffer, bytesPerRow, rowsPerImage: extent[1]}, extent);
        return async () => {
            await buffer.mapAsync(GPUMapMode.READ);
            restride(Buffer.from(buffer.getMappedRange()), bytesPerRow / WORD, resource.data,
                     rowWords, rows);
        };
    }

    // Runs all that was recorded, and brings back the resources that are marked as written.
    async submit() {
        const reads = this.resources.filter(resource => resource.isWritten)
            .map(one => one.texture ? this.readTexture(one) : this.readBuffer(one));
        this.device.queue.submit([this.encoder.finish()]);
        for (const read of reads)
            await read();
    }

    destroy() {
        this.objects.forEach(object => object.destroy());
    }
}
