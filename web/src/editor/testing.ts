import { batch, signal } from "@preact/signals";
import fc from "fast-check";
import { Guide } from "./guide/guide";
import { displayPathOf } from "./model/displayPath";
import { newTrack } from "./model/edits";
import type { Box, Job, Path, Track } from "./model/types";
import type { Playhead } from "./video/playhead";
import { Workspace } from "./workspace";

fc.configureGlobal({ seed: 1 });

export const BOX: Box = [100, 100, 200, 160];

export const JOB: Job = {
  ...{ id: "job", state: "leased", revision: 0, pay: null, uncounted: [], place: null },
  ...{ frames: 100, width: 1000, height: 500, pixel_aspect: 1, rate: 30, media_url: "" },
  ...{ gop_frames: 15, crop_spacing: 30 },
  ...{
    advice: null,
    thanks: null,
    charity: null,
    rates: null,
    has_practice: false,
    answer: null,
    finish: null,
  },
  labels: [{ id: "car", name: "Car", attributes: [] }],
  instructions: "",
  examples: [],
  schedule: { mode: "fixed", interval: 30 },
  scope: { ignore_regions: [], least_box: 0 },
  tracks: [],
  carry_over: [],
  proposal: null,
  conflicts: [],
  shared: { before: 0, after: 0 },
};

export function trackWith(id: string, frames: number[], rest: Partial<Track> = {}): Track {
  return { ...newTrack(id, "car", 0, BOX), keys: frames.map((frame) => ({ frame, box: BOX })), ...rest };
}

/** Seeks at once, and plays until `arrive` is called. */
class FakePlayhead implements Playhead {
  frame = signal(0);
  destination = signal(0);
  playing = signal(false);

  seek(frame: number) {
    this.play(frame, frame);
  }

  play(to: number, from = this.frame.value) {
    batch(() => {
      this.frame.value = from;
      this.destination.value = to;
      this.playing.value = to !== from;
    });
  }

  pause() {
    this.seek(this.frame.value);
  }

  arrive() {
    while (this.playing.value && this.frame.value < this.destination.value) this.frame.value++;
    this.seek(this.destination.value);
  }
}

/** An editor with no page and no server. A stage pixel is a source pixel. */
export function testEditor(job: Partial<Job> = {}) {
  const playhead = new FakePlayhead();
  const work = new Workspace({ ...JOB, ...job }, playhead);
  const submissions: (readonly Track[])[] = [];
  const guide = new Guide(work, () => submissions.push(work.tracks.value));
  work.view.stage.value = { width: JOB.width, height: JOB.height };
  return {
    ...{ work, guide, playhead, submissions },
    /** Waits for the video to stop, answers, and waits again. */
    press(...keys: string[]) {
      for (const key of keys) {
        playhead.arrive();
        const answer = guide.prompt.value!.answers.find((answer) => answer.key === key);
        if (!answer) throw new Error(`${key} is no answer to "${guide.prompt.value!.title}"`);
        guide.answer(answer);
      }
      playhead.arrive();
    },
    /** Delivers a complete path for every track: straight lines, with a confidence of 0.9. */
    deliver(change: Record<string, Partial<Path>> = {}) {
      const tracks = work.tracks.value;
      const paths = tracks.map((track): Path => {
        const boxes = Array.from(displayPathOf(track, work.job.frames), (shown) =>
          shown ? ([...shown.box, 0.9] as [...Box, number]) : null,
        );
        return {
          track: track.id,
          version: track.id,
          complete: true,
          boxes,
          suggestions: [],
          absences: [],
          ...change[track.id],
        };
      });
      work.paths.receive(paths, tracks);
    },
  };
}
