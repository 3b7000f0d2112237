import { Dialog } from "../../ui/Dialog";
import { type Command, OBJECTS, VIDEO, VIEW } from "../commands/shortcuts";

type Line = Pick<Command, "name" | "keys">;

const GROUPS: Record<string, Line[]> = {
  Video: Object.values(VIDEO),
  Objects: [
    ...Object.values(OBJECTS),
    { name: "Next object", keys: ["Tab"] },
    { name: "Nudge (with Shift, by ten)", keys: ["Arrows"] },
    { name: "Resize", keys: ["Ctrl+Arrows"] },
    { name: "Mark rows", keys: ["Ctrl+Click", "Shift+Click"] },
    { name: "Draw over a box", keys: ["Shift+Drag"] },
  ],
  View: [
    { name: "Zoom", keys: ["Wheel"] },
    { name: "Pan", keys: ["Right drag", "Alt+Arrows"] },
    ...Object.values(VIEW),
  ],
};

export function Help({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Shortcuts" wide onClose={onClose}>
      <div class="shortcuts">
        {Object.entries(GROUPS).map(([group, lines]) => (
          <section>
            <h3>{group}</h3>
            <dl>
              {lines.map(({ name, keys }) => (
                <div>
                  <dt>{name}</dt>
                  <dd>
                    {keys.map((key) => (
                      <kbd>{key}</kbd>
                    ))}
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
      <p class="muted">
        The keys beside the guide's answers come first. A dashed box is provisional, a crossed one is
        occluded, and ◆ marks a key frame.
      </p>
      <footer>
        <button onClick={onClose}>Close</button>
      </footer>
    </Dialog>
  );
}
