import { batch, effect, signal, untracked } from "@preact/signals";
import type { Guide } from "../guide/guide";
import { withPlacedKey } from "../model/edits";
import { pickSecond } from "../commands/tracks";
import type { Workspace } from "../workspace";
import { idle } from "./idle";
import type { Pointer, PointerContext } from "./state";

/** Feeds pointer events to the current state. */
export class PointerMachine {
  readonly preview: PointerContext["preview"] = signal(null);
  /** Null while the pointer is off the stage. */
  readonly position = signal<Pointer | null>(null);
  readonly state;
  private context: PointerContext;

  constructor(work: Workspace, guide: Guide) {
    this.context = {
      work,
      preview: this.preview,
      clicked: (track) =>
        track && work.picksObject
          ? pickSecond(work, track)
          : guide.clicked(track, work.view.toSource(this.position.value!)),
      drawn: (box) => guide.drawn(box),
      drawsFor: () => guide.drawsFor(),
      idle: (pointer) => idle(this.context, pointer),
      placed: (track, box) =>
        work.edit(() => {
          work.put(withPlacedKey(track, work.job, work.frame, box));
          work.set({ selected: track.id });
        }),
    };
    this.state = signal(idle(this.context));
    // A change of frame or tool cancels the gesture.
    effect(() => {
      void [work.frame, work.tool.value];
      untracked(() => this.cancel());
    });
    // Update the hover and the cursor when boxes change under a pointer that is not moving.
    effect(() => {
      void [work.state.value, work.paths.received.value];
      untracked(() => this.busy || this.cancel());
    });
  }

  get busy(): boolean {
    return !this.state.value.down;
  }

  send(event: "down" | "move" | "up", pointer: Pointer): void {
    batch(() => {
      this.position.value = pointer;
      this.state.value = this.state.value[event]?.(pointer) ?? this.state.value;
    });
  }

  leave(): void {
    this.position.value = null;
    if (!this.busy) this.cancel();
  }

  cancel(): void {
    batch(() => {
      this.preview.value = null;
      this.state.value = idle(this.context, this.position.value ?? undefined);
    });
  }
}
