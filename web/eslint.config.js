import js from '@eslint/js';
import a11y from 'eslint-plugin-jsx-a11y';
import hooks from 'eslint-plugin-react-hooks';
import { defineConfig, globalIgnores } from 'eslint/config';
import ts from 'typescript-eslint';

/** Each layer may use only those before it. A feature may not use another feature. */
const LAYERS = ['lib', 'api', 'ui', 'shared', 'features', 'app'];

const boundaries = LAYERS.map((layer, index) => ({
  files: [`src/${layer}/**`],
  rules: {
    'no-restricted-imports': [
      'error',
      {
        patterns: [
          {
            group: LAYERS.slice(index).map((later) => `@/${later}/**`),
            message: `Imports point one way: ${LAYERS.join(' ← ')}. Features never use each other.`,
          },
          { regex: '\\.\\./', message: 'Use "./" within a folder and "@/" for an earlier layer.' },
        ],
      },
    ],
  },
}));

export default defineConfig(
  globalIgnores(['dist', 'test-results', 'playwright-report', '**/*.gen.ts']),
  js.configs.recommended,
  {
    files: ['**/*.{ts,tsx}'],
    extends: [ts.configs.strictTypeChecked, ts.configs.stylisticTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  {
    files: ['src/**'],
    extends: [hooks.configs.flat.recommended, a11y.flatConfigs.strict],
    rules: {
      // A box that scrolls must be reachable by keyboard.
      'jsx-a11y/no-noninteractive-tabindex': ['error', { roles: ['group'] }],
      'jsx-a11y/no-autofocus': ['error', { ignoreNonDOM: true }],
      // It only concerns the React Compiler, which this app does not use.
      'react-hooks/incompatible-library': 'off',
    },
  },
  boundaries,
);
