import { expect, test } from 'vitest';
import { Utterances } from './utterances';

const RATE = 1000;
const FRAME = 20;

/** Plays stretches of [seconds, loudness], and gives the length of each utterance in seconds. */
function heard(stretches: [number, number][], wary = false): number[] {
  const utterances = Object.assign(new Utterances(RATE), { wary });
  return stretches
    .flatMap(([seconds, level]) => Array<number>(Math.round((seconds * RATE) / FRAME)).fill(level))
    .map((level) => utterances.push(new Float32Array(FRAME).fill(level)))
    .filter((frames) => Array.isArray(frames))
    .map((frames) => Math.round((frames.length * FRAME) / RATE));
}

const quiet = (seconds: number): [number, number] => [seconds, 0.001];
const loud = (seconds: number): [number, number] => [seconds, 0.1];

test('a breath does not end an utterance, and a pause does', () => {
  expect(heard([quiet(5), loud(1), quiet(0.5), loud(1), quiet(3), loud(1), quiet(2)])).toEqual([
    4, 2,
  ]);
});

test('a click is no speech', () => {
  expect(heard([quiet(1), loud(0.06), quiet(1), loud(0.06), quiet(2)])).toEqual([]);
});

test('a fan comes to be ignored, and speech is still heard over it', () => {
  const fan = (seconds: number): [number, number] => [seconds, 0.02];
  const [, ...later] = heard([fan(40), [1, 0.2], fan(10)]);
  expect(later).toEqual([2]);
});

test('the agent’s own echo is no speech', () => {
  expect(heard([quiet(1), [2, 0.02], quiet(2)], true)).toEqual([]);
  expect(heard([quiet(1), loud(2), quiet(2)], true)).toEqual([3]);
});
