/** Loads the WebAssembly module. One compiler serves any number of compiles. */
export function createCompiler(options?: CompilerOptions): Promise<Compiler>;

export interface CompilerOptions {
    /** `refract.wasm`, or where it is. By default it is the file in this package. */
    wasm?: string | URL | ArrayBuffer | Uint8Array | object;
}

/** Both methods block their thread. A mistake in a shader is a result, and never an exception. */
export interface Compiler {
    readonly version: string;
    /** The bytes of WebAssembly memory that it keeps between compiles. */
    readonly memorySize: number;
    compile(options: CompileOptions): CompileResult;
    /** Builds a program from SDSL classes, as `refract mix` does. */
    mix(options: MixOptions): MixResult;
}

export type Target =
    | 'spirv' | 'dxbc' | 'dxil' | 'd3d9' | 'hlsl' | 'wgsl' | 'msl' | 'glsl-vulkan'
    | `glsl${120 | 130 | 140 | 150 | 330 | 400 | 410 | 420 | 430 | 440 | 450 | 460}`
    | `essl${100 | 300 | 310 | 320}`
    | 'cpu' | 'cpu-vulkan' | 'llvm' | 'llvm-vulkan';

/** A string is read as UTF-8. Bytes may have any encoding that a source file may have. */
export type Contents = string | Uint8Array;

export interface CommonOptions {
    /** As `-T`, such as `ps_5_0`. */
    profile?: string;
    /** As `--target`. By default the profile chooses, and GLSL becomes SPIR-V. */
    target?: Target;
    /** As `-D`. */
    defines?: Record<string, string | number>;
    /** As `-I`. */
    includeFolders?: readonly string[];
    /** Any arguments of the `refract` command. They override the other options. */
    arguments?: readonly string[];
    /**
     * All the files that there are, by path. Without this option Node reads the disk, and a browser
     * has no files.
     */
    files?: Record<string, Contents>;
    /** Also makes the reflection. */
    reflect?: boolean;
    /** Also makes a listing of the code, as `-Fc` does. */
    listing?: boolean;
    /** Milliseconds after which the compile ends with the status `cancelled`. */
    timeLimit?: number;
}

export interface CompileOptions extends CommonOptions {
    /** Without it, the file `fileName` is read. */
    source?: Contents;
    /** The source's name in messages. An ending such as `.frag` chooses GLSL and its stage. */
    fileName?: string;
    /** As `-E`. The default is `main`. */
    entryPoint?: string;
    /** Replaces the search for includes. It returns nothing if there is no such file. */
    include?: (request: IncludeRequest) => Contents | IncludedFile | null | undefined;
}

export interface IncludeRequest {
    /** As written between the quotes or angle brackets. */
    name: string;
    /** The name of the file that holds the directive. */
    includer: string;
    /** True for angle brackets. */
    isSystem: boolean;
}

export interface IncludedFile {
    /** Its name in messages, and as an `includer`. */
    name: string;
    contents: Contents;
}

export interface MixOptions extends CommonOptions {
    /** The mix, such as `Sphere{layers=[Paint<float3(1,0,0), 0.5>]}`. */
    classes?: string;
    /** An effect that builds the mix instead. */
    effect?: string;
    /** The effect's parameters. */
    parameters?: Record<string, string | number | boolean>;
}

/** `crashed` stands for a trap in WebAssembly, such as an overflow of its stack. */
export type Status =
    | 'ok' | 'compile-error' | 'invalid-argument' | 'out-of-memory' | 'limit-exceeded'
    | 'internal-error' | 'cancelled' | 'crashed';

export interface Result {
    ok: boolean;
    status: Status;
    diagnostics: Diagnostic[];
    /** All diagnostics as the command prints them. */
    messages: string;
    reflection?: Reflection;
    /** The names of the files that were read, the main one first. */
    sources: string[];
    /** Everything that was made, also what `arguments` asked for. No file is ever written. */
    outputs: Output[];
}

export interface Shader {
    /** The compiled shader, or with `-P` the preprocessed source. */
    code?: Uint8Array<ArrayBuffer>;
    /** The same as a string, if it is text. */
    text?: string;
    listing?: string;
}

export interface CompileResult extends Result, Shader {}

/** The target `hlsl` has one text for all stages, which is the result's own. */
export interface MixResult extends Result, Shader {
    stages: Partial<Record<MixStage, Shader>>;
}

export type MixStage = 'vertex' | 'hull' | 'domain' | 'geometry' | 'pixel' | 'compute';

export type OutputKind =
    | 'object' | 'header' | 'listing' | 'preprocessed' | 'dependencies' | 'reflection' | 'debug'
    | 'log' | 'messages' | 'dxil-reflection' | 'root-signature' | 'hash' | 'private-data';

export interface Output {
    kind: OutputKind;
    data: Uint8Array<ArrayBuffer>;
    /** Where the arguments asked for it. */
    path?: string;
    stage?: MixStage;
}

export interface Diagnostic {
    /** A note belongs to the warning or error before it. */
    severity: 'note' | 'warning' | 'error';
    /** Stable, and the name that `-Wno-ID` takes. */
    id: string;
    message: string;
    /** These three are left out if the message has no place in the source. */
    file?: string;
    /** From 1. */
    line?: number;
    /** From 1, in UTF-16 units, as JavaScript counts. `messages` counts bytes. */
    column?: number;
}

/** Version 1 of the reflection's JSON, which `docs/reflection.md` explains. */
export interface Reflection {
    version: 1;
    target: string;
    profile: string;
    entry_points: EntryPoint[];
    resources: Resource[];
    specializations: Specialization[];
    symbols?: BoundSymbol[];
    classes?: MixClass[];
    effect?: Record<'buffers' | 'parameters' | 'groups' | 'techniques', Record<string, unknown>[]>;
}

type Flags<Name extends string> = Partial<Record<Name, true>>;

/** Text, or numbers with matrices row by row. */
export type Value = string | (number | 'inf' | '-inf' | 'nan')[];

export interface EntryPoint {
    name: string;
    stage: string;
    group_size?: [number, number, number];
    input_vertices?: number;
    output_vertices?: number;
    output_primitives?: number;
    inputs: Varying[];
    outputs: Varying[];
}

export interface Varying extends Flags<
    'flat' | 'no_perspective' | 'centroid' | 'sample' | 'arrayed' | 'per_patch' | 'per_primitive'
> {
    name: string;
    semantic: string;
    index: number;
    type: Type;
    system_value?: string;
    used: boolean;
    location?: number;
    component?: number;
    stream?: number;
}

export interface Resource extends Flags<
    | 'writable' | 'layered' | 'multisampled' | 'rasterizer_ordered' | 'comparison' | 'append'
    | 'consume' | 'has_counter' | 'coherent' | 'heap' | 'feedback'
> {
    name: string;
    kind:
        | 'constant_buffer' | 'texture_buffer' | 'structured_buffer' | 'raw_buffer' | 'texture'
        | 'combined_texture' | 'sampler' | 'acceleration_structure' | 'push_constants'
        | 'shader_record';
    dimension?: '1d' | '2d' | '3d' | 'cube' | 'buffer' | 'subpass';
    used: boolean;
    class: 'b' | 's' | 't' | 'u';
    binding?: number;
    space?: number;
    register?: number;
    count: number;
    counter_binding?: number;
    attachment_index?: number;
    sampler?: string;
    type?: Type;
    size?: number;
    annotations?: Record<string, Value>;
}

export interface Specialization {
    name: string;
    id: number;
    used: boolean;
    type: Type;
    default: Value;
}

/** What the host must bind, under its name in the written code. */
export interface BoundSymbol {
    name: string;
    kind: string;
    binding?: number;
    resource?: string;
    semantic?: string;
    index?: number;
    sampler?: string;
    sampler_element?: number;
    element?: number;
    type?: string;
}

export type Type = NumberType | MatrixType | ArrayType | StructType;

export interface NumberType {
    kind: 'scalar' | 'vector';
    name: string;
    scalar: string;
    rows: number;
    columns: number;
    size: number;
}

export interface MatrixType extends Omit<NumberType, 'kind'> {
    kind: 'matrix';
    row_major: boolean;
    stride: number;
}

export interface ArrayType {
    kind: 'array';
    count: number;
    stride: number;
    element: Type;
    size: number;
}

export interface StructType {
    kind: 'struct';
    name?: string;
    members: Member[];
    size: number;
}

export interface Member {
    name: string;
    type: Type;
    offset?: number;
    semantic?: string;
    default?: Value;
    annotations?: Record<string, Value>;
    used?: boolean;
}

export interface MixClass {
    name: string;
    path?: string;
    attributes: MixAttribute[];
    members: MixMember[];
}

export interface MixMember {
    name: string;
    kind: 'variable' | 'type' | 'method' | 'stream' | 'slot';
    key?: string;
    value?: string;
    attributes: MixAttribute[];
}

export interface MixAttribute {
    name: string;
    arguments: (number | boolean | string)[];
}
