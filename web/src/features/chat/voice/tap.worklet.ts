// Runs on the audio thread, and hands the microphone's sound to the page in frames of one length.

declare const AudioWorkletProcessor: new () => { port: MessagePort };
declare function registerProcessor(name: string, processor: unknown): void;

const FRAME_SAMPLES = 1024;

class Tap extends AudioWorkletProcessor {
  private readonly samples: number[] = [];

  process(inputs: Float32Array[][]) {
    this.samples.push(...(inputs[0]?.[0] ?? []));
    if (this.samples.length >= FRAME_SAMPLES) {
      this.port.postMessage(Float32Array.from(this.samples.splice(0, FRAME_SAMPLES)));
    }
    return true;
  }
}

registerProcessor('tap', Tap);

export {};
