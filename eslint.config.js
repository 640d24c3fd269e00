// The rules for all JavaScript and TypeScript. Types and unknown names are left to tsc.
import js from '@eslint/js';
import stylistic from '@stylistic/eslint-plugin';
import typescript from 'typescript-eslint';

export default [
    js.configs.recommended,
    ...typescript.configs.recommended,
    {
        plugins: {stylistic},
        rules: {
            'eqeqeq': 'error',
            'no-eval': 'error',
            'no-undef': 'off',
            'no-var': 'error',
            'prefer-const': 'error',
            'no-restricted-properties': [
                'error',
                ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map(property => (
                    {property, message: 'Text must never be read as markup.'})),
            ],
            'stylistic/eol-last': 'error',
            'stylistic/max-len': ['error', {code: 100}],
            'stylistic/no-tabs': 'error',
            'stylistic/no-trailing-spaces': 'error',
            'stylistic/quotes': ['error', 'single', {avoidEscape: true}],
            'stylistic/semi': 'error',
            '@typescript-eslint/no-require-imports': 'off',
        },
    },
];
