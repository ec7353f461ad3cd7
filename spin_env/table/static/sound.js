// The mix as sound: one voice for each card in play, through a bus that clips above volume 10.
// Works with any BaseAudioContext, so it can also be rendered offline.

const STEPS = 16; // in a bar, as in a clave
const STEP_SECONDS = 60 / 122 / 4;
const ROOT_HZ = { bass: 55, tenor: 220, alto: 660, soprano: 2640 };
const LEVELS = [0.018, 0.05, 0.09, 0.14]; // ambient, background, supportive, focal
const SCALE = [0, 3, 5, 7, 10]; // minor pentatonic, so any cards sound well together
const WAVES = { grey: "sawtooth", brown: "triangle", cyan: "square", chartreuse: "triangle", scarlet: "sawtooth" };
const RIFFS = ["x..x..x...x..x..", "x.x...x.x...x.x.", "..x...x...x...xx", "x.....x.x.....x."];

function hash(text) {
  return [...text].reduce((sum, letter) => (Math.imul(sum, 31) + letter.codePointAt(0)) >>> 0, 7);
}

function clippingCurve() {
  return Float32Array.from({ length: 1025 }, (_, i) => Math.tanh((i / 512 - 1) * 6));
}

function noiseBuffer(context) {
  const buffer = context.createBuffer(1, context.sampleRate / 2, context.sampleRate);
  const samples = buffer.getChannelData(0);
  let word = 1;
  for (let i = 0; i < samples.length; i++) {
    word = (Math.imul(word, 1664525) + 1013904223) | 0;
    samples[i] = word / 2 ** 31;
  }
  return buffer;
}

export class Mix {
  constructor(context, destination = context.destination) {
    this.context = context;
    this.voices = [];
    this.step = 0;
    this.nextTime = 0;
    this.noise = noiseBuffer(context);
    this.bus = new GainNode(context);
    this.clean = new GainNode(context);
    this.drive = new GainNode(context);
    this.dirty = new GainNode(context, { gain: 0 });
    const clipper = new WaveShaperNode(context, { curve: clippingCurve(), oversample: "2x" });
    const limiter = new DynamicsCompressorNode(context, { threshold: -8, knee: 6, ratio: 16 });
    this.bus.connect(this.clean).connect(limiter);
    this.bus.connect(this.drive).connect(clipper).connect(this.dirty).connect(limiter);
    limiter.connect(destination);
  }

  // `voices` are cards: {id, kind, bands, volume, colors, clave}. `excess` is the volume above the limit.
  set(voices, excess) {
    this.voices = voices;
    const glide = (node, value) => node.gain.setTargetAtTime(value, this.context.currentTime, 0.03);
    glide(this.clean, excess > 0 ? 0 : 1);
    glide(this.dirty, excess > 0 ? 0.2 : 0);
    glide(this.drive, 1 + 1.5 * Math.min(excess, 6));
  }

  // Schedule every step that starts before `time`.
  playUntil(time) {
    this.nextTime = Math.max(this.nextTime, this.context.currentTime);
    for (; this.nextTime < time; this.nextTime += STEP_SECONDS, this.step++) {
      for (const voice of this.voices) this.#sound(voice, this.step, this.nextTime);
    }
  }

  #sound(voice, step, time) {
    const level = LEVELS[Math.min(voice.volume, LEVELS.length - 1)];
    const mark = hash(voice.id);
    const beat = step % STEPS;
    for (const band of voice.bands) {
      if (voice.kind === "sample") {
        if ((voice.clave || RIFFS[0])[beat] === "x") this.#drum(band, mark, level, time);
      } else if (voice.kind === "synth") {
        if (RIFFS[mark % RIFFS.length][beat] === "x") {
          const degree = SCALE[(mark + ((step % 32) * 3 >> 2)) % SCALE.length];
          this.#note(ROOT_HZ[band] * 2 ** (degree / 12), WAVES[voice.colors[0]] ?? "sine", level, time, 0.34);
        }
      } else if (beat % 8 === 0) {
        this.#note(ROOT_HZ[band], "sine", level, time, 10 * STEP_SECONDS, 0.3);
      }
    }
    if (voice.bands.length > 0) return;
    // With no band of its own, a card is a wash of noise: wide if it brings volume, else a faint swell.
    if (voice.volume > 0 && beat % 4 === 2) this.#hiss(1500, 0.3, level, time, 0.3);
    if (voice.volume === 0 && beat === mark % STEPS) this.#hiss(900 + (mark % 2000), 3, 2 * level, time, 0.45, 0.3);
  }

  #drum(band, mark, level, time) {
    const hertz = ROOT_HZ[band] * 2 ** (SCALE[mark % 3] / 12);
    if (band === "soprano") return this.#hiss(3 * hertz, 1.2, 3 * level, time, 0.07 + (mark % 4) * 0.04);
    const low = band !== "alto";
    const tone = this.#note(hertz, low ? "sine" : "square", (low ? 2.6 : 1.2) * level, time, low ? 0.26 : 0.14);
    if (low) {
      tone.frequency.setValueAtTime(hertz * (band === "bass" ? 2.6 : 1.4), time);
      tone.frequency.exponentialRampToValueAtTime(hertz, time + 0.06);
    }
    if (band !== "bass") this.#hiss(1.5 * hertz, 2, 3 * level, time, 0.12);
  }

  #note(hertz, type, level, time, length, attack) {
    const tone = new OscillatorNode(this.context, { type, frequency: hertz });
    const filter = new BiquadFilterNode(this.context, { type: "lowpass", frequency: Math.min(3 * hertz, 12000) });
    this.#shape(tone, filter, level, time, length, attack);
    return tone;
  }

  #hiss(hertz, narrowness, level, time, length, attack) {
    const source = new AudioBufferSourceNode(this.context, { buffer: this.noise, loop: true });
    const filter = new BiquadFilterNode(this.context, { type: "bandpass", frequency: hertz, Q: narrowness });
    this.#shape(source, filter, level, time, length, attack);
  }

  #shape(source, filter, level, time, length, attack = 0.004) {
    const envelope = new GainNode(this.context, { gain: 0 });
    envelope.gain.setValueAtTime(0, time);
    envelope.gain.linearRampToValueAtTime(level, time + attack);
    envelope.gain.exponentialRampToValueAtTime(level / 40, time + length);
    source.connect(filter).connect(envelope).connect(this.bus);
    source.onended = () => envelope.disconnect();
    source.start(time);
    source.stop(time + length);
  }
}

// The page's loudspeaker. It makes no audio context until it is first switched on.
export class Speaker {
  on = false;
  #mix = null;
  #timer = 0;
  #latest = [[], 0];

  set(voices, excess) {
    this.#latest = [voices, excess];
    this.#mix?.set(voices, excess);
  }

  toggle() {
    this.#mix ??= new Mix(new AudioContext());
    const { context } = this.#mix;
    this.on = !this.on;
    clearInterval(this.#timer);
    if (this.on) {
      this.#mix.set(...this.#latest);
      context.resume();
      // After a reload, a browser stays silent until the page is touched.
      for (const touch of ["click", "keydown"]) addEventListener(touch, () => this.on && context.resume(), { once: true });
      // A hidden tab's timers fire only once a second.
      this.#timer = setInterval(() => this.#mix.playUntil(context.currentTime + (document.hidden ? 1.3 : 0.25)), 60);
    } else {
      context.suspend();
    }
  }
}
