// Opens a device of Dawn, which tools/install.sh puts in build/dawn, and has it judge WGSL.

const dawn = await import(
    new URL('../../../build/dawn/node_modules/webgpu/index.js', import.meta.url).href);
Object.assign(globalThis, dawn.globals);

// An instance that is collected takes its devices with it.
const instances = [];

// The null back end needs no driver, and runs nothing. Returns null if there is no adapter.
export async function openDevice(backend) {
    const instance = dawn.create([`backend=${backend}`]);
    instances.push(instance);
    const adapter = await instance.requestAdapter().catch(() => null);
    if (!adapter)
        return null;
    const requiredLimits = {};
    for (const name in adapter.limits) {
        if (name.startsWith('max'))
            requiredLimits[name] = adapter.limits[name];
    }
    return adapter.requestDevice({requiredFeatures: [...adapter.features], requiredLimits});
}

export function oneLine(text) {
    return text.trim().replace(/\s+/g, ' ');
}

// Returns the error, or '' if there is none.
export async function judge(device, code) {
    device.pushErrorScope('validation');
    device.createShaderModule({code});
    return oneLine((await device.popErrorScope())?.message ?? '');
}
