// Binds the symbols of a Work's shaders as a host would, and records its draw or dispatch.
import {Lack, formatOf} from './storage.mjs';

// The enumerations of refract_reflect.h and targets/state.h.
const KINDS = ['uniform', 'uniform array', 'storage', 'counter', 'texture', 'image', 'attribute',
               'colour', 'sampler', 'varying'];
const COMPARISONS = ['never', 'less', 'equal', 'less-equal', 'greater', 'not-equal',
                     'greater-equal', 'always'];
const ADDRESS_MODES = ['clamp-to-edge', 'repeat', 'mirror-repeat'];
const TOPOLOGIES = ['triangle-list', 'triangle-strip', 'line-list', 'point-list'];
const REGISTER_SIZE = 16;
const KEPT_PIPELINES = 16;

const symbolsOf = (shader, kind) => shader?.symbols.filter(s => KINDS[s.kind] === kind) ?? [];
const haveOneSemantic = (a, b) => a.semantic.toUpperCase() === b.semantic.toUpperCase();

function createSampler(device, {sampler, type}) {
    const [minFilter, magFilter, mipmapFilter] =
        sampler.filters.map(isLinear => isLinear ? 'linear' : 'nearest');
    const modes = sampler.address.map(mode => ADDRESS_MODES[mode]);
    if (modes.includes(undefined))
        throw new Lack('WebGPU has no border colours');
    const [addressModeU, addressModeV, addressModeW] = modes;
    const compare = type === 'sampler_comparison' ? COMPARISONS[sampler.comparison] : undefined;
    return device.createSampler(
        {minFilter, magFilter, mipmapFilter, addressModeU, addressModeV, addressModeW, compare});
}

// An element of three components takes four.
function elementWidth(type) {
    const width = Number(type.match(/vec(\d)/)?.[1] ?? 1);
    return width === 3 ? 4 : width;
}

function bindingResource(storage, symbol) {
    const kind = KINDS[symbol.kind];
    const resource = storage.resources[symbol.resource];
    if (kind === 'sampler')
        return createSampler(storage.device, symbol);
    if (kind === 'uniform') {
        // Direct3D reads zeros past the end of a constant buffer.
        const size = Math.ceil(symbol.size / REGISTER_SIZE) * REGISTER_SIZE;
        return {buffer: storage.upload(resource?.data ?? Buffer.alloc(0), size)};
    }
    if (!resource)
        throw new Lack('WebGPU needs every resource to be bound');
    resource.isWritten ||= symbol.isWritable;
    if (kind === 'storage' || kind === 'counter') {
        if (symbol.isTyped && symbol.type.match(/f16|vec\dh/))
            throw new Lack('WebGPU does not convert the elements of a buffer');
        return {buffer: storage.buffer(resource, symbol.isTyped && elementWidth(symbol.type))};
    }
    if (symbol.type.includes('multisampled'))
        throw new Lack('the WebGPU device has no multisampled textures');
    const usage = kind === 'image' ? GPUTextureUsage.STORAGE_BINDING : 0;
    const dimension = symbol.type.match(/(2d|3d|cube)(_array)?/)[0].replace('_', '-');
    return storage.texture(resource, usage, symbol.type.startsWith('texture_depth'))
        .createView({dimension});
}

// Returns what sets them on a pass.
function createBindGroups(storage, pipeline, shaders) {
    const groups = [];
    for (const symbol of shaders.flatMap(shader => shader?.symbols ?? [])) {
        // The stages of a program may share a binding.
        const isBound = groups[symbol.group]?.some(entry => entry.binding === symbol.binding);
        if ('group' in symbol && !isBound)
            (groups[symbol.group] ??= [])
                .push({binding: symbol.binding, resource: bindingResource(storage, symbol)});
    }
    return pass => groups.forEach((entries, group) => {
        const layout = pipeline.getBindGroupLayout(group);
        pass.setBindGroup(group, storage.device.createBindGroup({layout, entries}));
    });
}

// The tests do not say vk::image_format, so each storage texture gets the format of its resource.
function codeFor(storage, shader) {
    let code = shader.code;
    for (const {name, type, resource} of symbolsOf(shader, 'image')) {
        if (storage.resources[resource])
            code = code.replace(` ${name}: ${type}`, ` ${name}: ` +
                                type.replace(/<\w+/, `<${formatOf(storage.resources[resource])}`));
    }
    return code;
}

// A test draws many times with one pipeline, and compiling it takes far longer than a draw.
const pipelines = new Map();

// The descriptor's stages have code in place of modules.
function createPipeline(device, descriptor) {
    const key = JSON.stringify(descriptor);
    if (!pipelines.has(key)) {
        if (pipelines.size === KEPT_PIPELINES)
            pipelines.clear();
        const {vertex, fragment, compute} = descriptor;
        for (const stage of [vertex, fragment, compute].filter(Boolean))
            stage.module = device.createShaderModule({code: stage.code});
        pipelines.set(key, descriptor.compute ? device.createComputePipeline(descriptor) :
                                                device.createRenderPipeline(descriptor));
    }
    return pipelines.get(key);
}

// The tests link stages by semantic, and let the pixel shader alone choose the interpolation.
function link(vertex, pixel) {
    const attributes =
        name => new RegExp(`@location\\(\\d+\\)( @interpolate\\(.*\\))?(?= ${name}:)`);
    for (const input of symbolsOf(pixel, 'varying')) {
        const output = symbolsOf(vertex, 'varying').find(other => haveOneSemantic(other, input));
        if (output?.type !== input.type)
            throw new Lack('WebGPU needs an output of the same type for each input');
        const interpolation = pixel.code.match(attributes(input.name))[1] ?? '';
        const linked = `@location(${output.binding})${interpolation}`;
        pixel.code = pixel.code.replace(attributes(input.name), linked);
        vertex.code = vertex.code.replace(attributes(output.name), linked);
    }
}

// One buffer for each attribute, whose bits are read as the type that the shader declares.
function vertexInputs(storage, work) {
    return symbolsOf(work.vertex, 'attribute').map(symbol => {
        const given = work.attributes.find(attribute => haveOneSemantic(attribute, symbol));
        const resource = storage.resources[given?.resource];
        const number = {f: 'float', i: 'sint', u: 'uint'}[symbol.type.replace(/vec\d/, '')[0]];
        const format = `${number}32${given?.channels > 1 ? `x${given.channels}` : ''}`;
        const attributes = [{format, offset: given?.offset ?? 0, shaderLocation: symbol.binding}];
        return {
            layout: {arrayStride: resource ? given.stride : 0, attributes},
            buffer: resource ? storage.buffer(resource) :
                               storage.upload(Buffer.alloc(REGISTER_SIZE)),
        };
    });
}

function createRenderPipeline(storage, work, inputs, colours) {
    const writes = location => symbolsOf(work.pixel, 'colour').some(s => s.binding === location);
    const targets = colours.map((resource, location) => resource ?
        {format: formatOf(resource), writeMask: writes(location) ? GPUColorWrite.ALL : 0} : null);
    const depthCompare = COMPARISONS[work.depthTest];
    const frontFace = work.isFrontClockwise ? 'cw' : 'ccw';
    const depthStencil = work.depthTarget < 0 ? undefined :
        {format: 'depth32float', depthWriteEnabled: true, depthCompare};
    if (!work.isLinked)
        link(work.vertex, work.pixel);
    return createPipeline(storage.device, {
        layout: 'auto',
        vertex: {code: codeFor(storage, work.vertex), buffers: inputs.map(i => i.layout)},
        fragment: work.pixel && {code: codeFor(storage, work.pixel), targets},
        primitive: {topology: TOPOLOGIES[work.topology], frontFace},
        multisample: {mask: work.sampleMask},
        depthStencil,
    });
}

export function draw(storage, work) {
    const colours = work.targets.map(number => storage.resources[number]);
    const depth = storage.resources[work.depthTarget];
    const attach = resource => {
        resource.isWritten = true;
        return storage.texture(resource, GPUTextureUsage.RENDER_ATTACHMENT, resource === depth)
            .createView({dimension: '2d'});
    };
    const inputs = vertexInputs(storage, work);
    const pipeline = createRenderPipeline(storage, work, inputs, colours);
    const bind = createBindGroups(storage, pipeline, [work.vertex, work.pixel]);
    const pass = storage.encoder.beginRenderPass({
        colorAttachments: colours.map(resource =>
            resource ? {view: attach(resource), loadOp: 'load', storeOp: 'store'} : null),
        depthStencilAttachment:
            depth && {view: attach(depth), depthLoadOp: 'load', depthStoreOp: 'store'},
    });
    const whole = depth ?? colours.find(Boolean);
    const [x, y, width, height] = work.viewport ?? [0, 0, whole.width, whole.height];
    const shift = work.hasIntegerCentres ? 0.5 : 0;
    pass.setViewport(x + shift, y + shift, width, height, 0, 1);
    pass.setPipeline(pipeline);
    bind(pass);
    inputs.forEach((input, slot) => pass.setVertexBuffer(slot, input.buffer));
    pass.draw(work.vertices, work.instances);
    pass.end();
}

export function dispatch(storage, work) {
    const pipeline = createPipeline(
        storage.device, {layout: 'auto', compute: {code: codeFor(storage, work.compute)}});
    const bind = createBindGroups(storage, pipeline, [work.compute]);
    const pass = storage.encoder.beginComputePass();
    pass.setPipeline(pipeline);
    bind(pass);
    pass.dispatchWorkgroups(...work.counts);
    pass.end();
}
