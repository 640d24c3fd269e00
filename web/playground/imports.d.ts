// What bundle.js lets the page import besides code.

declare module '*.hlsl' {
    const text: string;
    export default text;
}
declare module '*.frag' {
    const text: string;
    export default text;
}
declare module '*.sdsl' {
    const text: string;
    export default text;
}

/** Names from the compiler's own tables. */
declare module 'refract:tables' {
    export const targets: string[];
    export const words: Record<'hlsl' | 'glsl', Record<'keywords' | 'types' | 'builtin', string[]>>;
}
