/** In seconds. Loud for this long is speech and no click, and quiet for this long is its end. */
const ONSET = 0.15;
const PAUSE = 0.9;
/** What is kept from before the onset, where words begin softly. */
const LEAD = 0.5;
const LONGEST = 60;

/** As the root mean square of samples. */
const QUIETEST_SPEECH = 0.012;
const ABOVE_NOISE = 3;
/** The seconds in which a lasting sound comes to count as noise. */
const HABITUATION = 15;

export const loudness = (samples: Float32Array) =>
  Math.sqrt(samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length);

/** Finds where speech begins and ends in a microphone's sound, by its loudness above the room's. */
export class Utterances {
  /** While the agent is heard, some of its voice comes back in, so speech must be louder. */
  wary = false;
  private readonly frames: Float32Array[] = [];
  private noise = 0;
  private loudFor = 0;
  /** Undefined until speech has begun. */
  private quietFor: number | undefined;

  constructor(private readonly rate: number) {}

  /** Takes frames of one length. It says when speech begins, and at its end gives its frames. */
  push(frame: Float32Array): 'began' | Float32Array[] | undefined {
    const seconds = frame.length / this.rate;
    const level = loudness(frame);
    const least = Math.max(QUIETEST_SPEECH, this.noise * ABOVE_NOISE);
    this.noise = Math.min(level, this.noise + ((level - this.noise) * seconds) / HABITUATION);
    this.frames.push(frame);
    const kept = this.frames.length * seconds;

    if (this.quietFor === undefined) {
      if (kept > LEAD + ONSET) this.frames.shift();
      const isLoud = level > least * (this.wary ? 2.5 : 1);
      this.loudFor = Math.max(0, this.loudFor + (isLoud ? seconds : -seconds));
      if (this.loudFor < ONSET) return;
      this.quietFor = 0;
      return 'began';
    }
    this.quietFor = level > least ? 0 : this.quietFor + seconds;
    if (this.quietFor < PAUSE && kept < LONGEST) return;
    [this.loudFor, this.quietFor] = [0, undefined];
    return this.frames.splice(0);
  }
}
