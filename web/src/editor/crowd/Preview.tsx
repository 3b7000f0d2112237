import type { Schemas } from "../../api/client";
import { BasicInstructions } from "../dialogs/Instructions";
import { Rates } from "./Rates";

/** What a market's worker sees before accepting. */
export function Preview({ preview: { instructions, labels, rates } }: { preview: Schemas["Preview"] }) {
  return (
    <main class="preview card">
      <h1>Put boxes on the objects in a short video</h1>
      {instructions && <p class="user-text">{instructions}</p>}
      <ul>
        <BasicInstructions labels={labels} checked />
      </ul>
      <Rates labels={labels} rates={rates} />
      <p>
        <b>Accept the task to begin.</b>
      </p>
    </main>
  );
}
